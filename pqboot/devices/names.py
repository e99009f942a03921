"""Names that tell devices apart where results are listed by name."""

import itertools
from collections.abc import Iterable

from pqboot.devices.profile import Device


def distinct(devices: Iterable[Device]) -> list[Device]:
    """Return each device once, in order, with a number after any name that is taken.

    >>> from pqboot import load_device
    >>> device = load_device("opentitan")
    >>> [each.name for each in distinct([device, device.changed(clock_mhz=50), device])]
    ['opentitan', 'opentitan (2)']
    """
    given = list(devices)
    taken, named = {each.name for each in given}, dict[str, Device]()
    for place, device in enumerate(given):
        if device in given[:place]:
            continue
        name = device.name
        if name in named:
            numbered = (f"{device.name} ({number})" for number in itertools.count(2))
            name = next(each for each in numbered if each not in taken and each not in named)
        named[name] = device.model_copy(update={"name": name})
    return list(named.values())
