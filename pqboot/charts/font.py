"""DejaVu Sans, which comes with matplotlib, so that a report's figures match a notebook's."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont


@cache
def font() -> TTFont:
    package = find_spec("matplotlib")  # which finds it without the wait for its import
    assert package and package.origin
    path = Path(package.origin).parent / "mpl-data/fonts/ttf/DejaVuSans.ttf"
    loaded = TTFont("pqboot-DejaVuSans", str(path), asciiReadable=False)
    registerFont(loaded)
    return loaded


def text_width(text: str, points: float) -> float:
    return float(font().stringWidth(text, points))
