"""Figures. Each function draws on the Axes that it is given, or on new ones, and returns them.

They load on first use, so that `import pqboot` does not wait for matplotlib.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
