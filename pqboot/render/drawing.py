"""A chart as the files and the markup that a report needs."""

from dataclasses import dataclass, field
from functools import cached_property

from markupsafe import Markup

from pqboot.charts.chart import Chart
from pqboot.charts.layout import laid_out
from pqboot.charts.pdf import as_pdf
from pqboot.charts.shapes import Drawing
from pqboot.charts.style import SIZE_INCHES
from pqboot.charts.svg import as_svg

# Across a printed page, a wide figure's smallest text, of 8 points, is still over 6.5.
_WIDE_INCHES = (8, 4.4)
# It is over 10 px high on a phone of 390 px, and 7 points across half of a printed page.
_NARROW_INCHES, _TALL_NARROW_INCHES = (3.9, 3.8), (3.9, 5.4)
_POINTS, _NARROW_POINTS = 9.5, 8.5


@dataclass(frozen=True)
class Figure:
    """A chart with its caption. It is laid out only when a file or a page needs it."""

    name: str
    caption: str
    chart: Chart = field(repr=False)
    wide: bool = False

    @property
    def files(self) -> tuple[str, str]:
        return f"figures/{self.name}.svg", f"figures/{self.name}.pdf"

    @cached_property
    def _drawing(self) -> Drawing:
        return laid_out(self.chart, _WIDE_INCHES if self.wide else SIZE_INCHES, _POINTS)

    @cached_property
    def svg(self) -> Markup:
        return Markup(as_svg(self._drawing))

    @cached_property
    def pdf(self) -> bytes:
        return as_pdf(self._drawing)

    @cached_property
    def narrow_svg(self) -> Markup:
        """Return the chart laid out again, since one that is scaled down cannot be read."""
        inches = _TALL_NARROW_INCHES if self.wide else _NARROW_INCHES
        return Markup(as_svg(laid_out(self.chart, inches, _NARROW_POINTS)))
