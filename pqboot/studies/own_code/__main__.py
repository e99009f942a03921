import sys

from pqboot.base import bundled
from pqboot.base.errors import one_of
from pqboot.base.outputs import write_file
from pqboot.devices.profile import forget_bundled, load_device
from pqboot.studies.own_code.profiles import REFERENCES, profile_file

if __name__ == "__main__":
    own = [name for name in bundled.names("devices") if load_device(name).own_code]
    names = list(dict.fromkeys([*REFERENCES, *own]))
    for name in [one_of("profile", each, names) for each in sys.argv[1:]] or names:
        write_file(bundled.folder("devices") / f"{name}.toml", profile_file(name))
        forget_bundled()  # Later profiles are derived from this one.
