"""How many cores there are to use."""

import os


def cores() -> int:
    # A container or a taskset may allow fewer cores than the machine has.
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
