"""The generated parts of the manual, and where each goes."""

import re
from functools import partial

from manual import long_runs, tables
from manual.headlines import headlines
from pqboot.devices import registers

_HOST_TABLES = ("reference", "signing", "many-sets", "commands", "scaling", "reports")
# For each page, the function that makes each of its marked blocks.
PAGES = {
    "README.md": {"results": headlines},
    "docs/accuracy.md": {
        "accuracy": tables.accuracy_table,
        "simulator": tables.simulator_table,
        "flash": long_runs.flash_table,
        "ranges": long_runs.range_table,
    },
    "docs/boards.md": {"boards": long_runs.board_table},
    "docs/boot-rom.md": {"options": tables.option_table, "peripheral": tables.peripheral_table},
    "docs/cost-model.md": {"fields": tables.field_list},
    "docs/hardware.md": {
        "registers": lambda: "\n".join(registers.markdown_tables()),
        "area": long_runs.area_table,
        "lms-verifier": long_runs.lms_verifier_table,
    },
    "docs/performance.md": {name: partial(long_runs.host_table, name) for name in _HOST_TABLES},
    "docs/rom.md": {
        "processors": tables.processor_table,
        "kernels": tables.kernel_table,
        "peers": tables.peer_table,
        "ibex": tables.ibex_table,
    },
    "docs/uefi.md": {"first-stage": long_runs.first_stage_table},
}
BLOCK = re.compile(r"(<!-- begin generated: (\S+) -->\n).*?(?=<!-- end generated -->)", re.DOTALL)


def updated(name, page):
    """Return the text of the page of that name, with each of its blocks made again."""
    return BLOCK.sub(lambda block: f"{block[1]}\n{PAGES[name][block[2]]()}\n", page)
