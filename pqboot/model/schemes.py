"""Every scheme, by the prefix of its spelled-out names."""

from pqboot.model.classical import Classical, Ed25519
from pqboot.model.lms import Lms
from pqboot.model.ml_dsa import MlDsa
from pqboot.model.parameter_set import ParameterSet
from pqboot.model.slh_dsa import SlhDsa
from pqboot.model.xmss import Xmss
from pqboot.model.xmss_c import XmssC

_CLASSES: tuple[type[ParameterSet], ...] = (SlhDsa, Lms, Xmss, XmssC, MlDsa, Classical, Ed25519)
SCHEMES = {prefix: scheme for scheme in _CLASSES for prefix in scheme.prefixes}
BUNDLED_SCHEMES = tuple(SCHEMES)  # A user may add others.
