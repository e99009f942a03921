"""A drawing as PDF, with its font embedded as TrueType, which publishers ask for."""

from itertools import groupby

from reportlab import rl_config
from reportlab.lib.colors import HexColor
from reportlab.pdfgen.canvas import Canvas

from pqboot.charts import style
from pqboot.charts.font import font, text_width
from pqboot.charts.shapes import Circle, Drawing, Ink, Lettering, Outline

rl_config.useA85 = False  # Spelling the streams in ASCII would only make them slow and long.

_BEFORE_THE_ANCHOR = {"start": 0, "middle": 0.5, "end": 1}  # as a share of the text's width


def _use(canvas: Canvas, ink: Ink) -> None:
    if ink.fill:
        canvas.setFillColor(HexColor(ink.fill), ink.opacity)
    if ink.stroke:
        canvas.setStrokeColor(HexColor(ink.stroke))
        canvas.setLineWidth(ink.width)
        canvas.setDash(ink.dash_lengths)


def _write(canvas: Canvas, words: Lettering) -> None:
    before = _BEFORE_THE_ANCHOR[words.anchor] * text_width(words.text, words.points)
    text, (x, y) = canvas.beginText(), words.at
    text.setFont(font().fontName, words.points)
    if words.reads_upward:
        text.setTextTransform(0, 1, -1, 0, x, y - before)
    else:
        text.setTextOrigin(x - before, y)
    text.textOut(words.text)
    canvas.drawText(text)


def _draw(canvas: Canvas, shape: Outline | Circle) -> None:
    """The operators are those of ISO 32000-1, tables 59 and 60. ReportLab's paths are slower."""
    if isinstance(shape, Circle):
        canvas.circle(*shape.centre, shape.radius, bool(shape.ink.stroke), bool(shape.ink.fill))
        return
    first, *rest = (f"{x:.2f} {y:.2f}" for x, y in shape.points)
    paint = "f" if shape.ink.fill else "s" if shape.is_closed else "S"
    canvas.addLiteral(" ".join([f"{first} m", *(f"{each} l" for each in rest), paint]))


def as_pdf(drawing: Drawing) -> bytes:
    """Nothing in the file changes from one run to the next."""
    size = drawing.width, drawing.height
    canvas = Canvas("", size, invariant=True, initialFontName=font().fontName)
    canvas.setLineJoin(1)  # round
    inks = groupby(drawing.shapes, lambda x: Ink(style.INK) if isinstance(x, Lettering) else x.ink)
    for ink, shapes in inks:
        _use(canvas, ink)
        for shape in shapes:
            if isinstance(shape, Lettering):
                _write(canvas, shape)
            else:
                _draw(canvas, shape)
    return bytes(canvas.getpdfdata())
