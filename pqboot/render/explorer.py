"""One offline page on which to explore what a search found."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from markupsafe import Markup

from pqboot.base.figures import cell, count_text
from pqboot.base.outputs import check_replaceable, write_file
from pqboot.devices.profile import Device
from pqboot.explore import Search
from pqboot.explore.limits import Limit
from pqboot.render import wording
from pqboot.render.explorer_data import Exploration, page_data
from pqboot.render.templating import templates

_NAME = "explorer.html"
_MARKER = "<!doctype html>\n<!-- pqboot explorer -->\n"


def _is_explorer(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_MARKER)) == _MARKER.encode()


def check_output(folder: Path) -> None:
    """Refuse, before the work, a folder in which the page would replace anything else."""
    check_replaceable(folder / _NAME, _is_explorer)


def _described(device: Device) -> str:
    about = f" ({device.description})" if device.description else ""
    return f"{device.name} at {device.clock_mhz:g} MHz{about}"


def searched(search: Search, limits: Iterable[Limit]) -> Iterator[tuple[str, str]]:
    """Yield a label and some text for each setting of a search."""
    needed, workload = search.requirements, search.workload
    yield "Schemes", ", ".join(search.schemes) + (", with variants" if search.variants else "")
    yield "Hashes", ", ".join(search.hashes)
    yield "Level", f"{needed.security_bits:g} bits"
    yield "Signatures", count_text(needed.signatures)
    if overused := workload.overuse_signatures:
        left = f", leaving {needed.overuse[0]:g} bits" if needed.overuse else ""
        yield "Overuse", f"{count_text(overused)} signatures{left}"
    prehash = f", pre-hashed with {search.prehash}" if search.prehash else ""
    yield "Image", f"{cell(workload.message_bytes)} bytes{prehash}"
    if workload.trials > 1:
        yield "Trials", f"{count_text(workload.trials)}, each of a {workload.rapid}"
    build = f", optimized for {search.optimize}" if search.optimize else ""
    yield "Device", _described(workload.device) + build if workload.device else "none"
    if workload.device:
        yield "Code", wording.whose_code(workload.device)
        yield (
            "Passes",
            f"{workload.boot_passes} in check_ms and any deadline, and 1 in a verify time",
        )
    if workload.signer:
        yield "Signer", _described(workload.signer)
    if workload.cache_bytes:
        yield "Cache", f"{cell(workload.cache_bytes)} bytes"
    if weights := search.goal.weights:
        yield "Score", " × ".join(f"{field}^{weight:.3g}" for field, weight in weights.items())
    stated = dict.fromkeys(wording.limit(each) for each in limits if not each.is_security)
    yield "Limits", "; ".join(stated) or "none"


def _script_json(data: object) -> Markup:
    """Return JSON with no `<`, so that nothing in it can end its script or open a comment."""
    return Markup(json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", r"\u003c"))


def write(explored: Exploration, folder: Path) -> Path:
    template = templates().get_template(_NAME)
    page = template.render(
        searched=list(searched(explored.search, explored.limits)),
        axes=explored.axes,
        notes=wording.search_notes(explored.outcome),
        cautions=wording.cautions(explored.search.schemes),
        data=_script_json(page_data(explored)),
    )
    check_output(folder)
    write_file(folder / _NAME, _MARKER + page)
    return folder / _NAME
