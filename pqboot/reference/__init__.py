"""The C reference: the ground truth that the model is checked against.

This package alone imports the extension module. It takes a set through the protocols of `sets`, so
it cannot read a size or a cost from the model. Its names load on first use, so that the planner can
do without the extension.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
