"""This computer's locks, syncs and private files. `posix` says what each function promises."""

import sys

if sys.platform == "win32":
    from pqboot.keys import windows as system
else:
    from pqboot.keys import posix as system

__all__ = ["system"]
