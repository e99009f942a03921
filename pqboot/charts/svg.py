"""A drawing as SVG. Its text stays text, and it has no ids, so that a page can hold many."""

from html import escape
from itertools import groupby

from pqboot.charts import style
from pqboot.charts.shapes import Circle, Drawing, Ink, Lettering, Outline


def _look(ink: Ink) -> str:
    look = f'fill="{ink.fill or "none"}"'
    if ink.stroke:
        look += f' stroke="{ink.stroke}" stroke-width="{ink.width}"'
    if lengths := ink.dash_lengths:
        look += f' stroke-dasharray="{" ".join(map(str, lengths))}"'
    return look if ink.opacity == 1 else f'{look} fill-opacity="{ink.opacity}"'


def _text(words: Lettering, height: float) -> str:
    x, y = f"{words.at[0]:.2f}", f"{height - words.at[1]:.2f}"
    turn = f' transform="rotate(-90 {x} {y})"' * words.reads_upward
    look = f'font-size="{words.points}" text-anchor="{words.anchor}"{turn}'
    return f'<text x="{x}" y="{y}" {look}>{escape(words.text)}</text>'


def _figure(shape: Outline | Circle, height: float) -> str:
    if isinstance(shape, Circle):
        x, y = shape.centre
        element = f'<circle cx="{x:.2f}" cy="{height - y:.2f}" r="{shape.radius:g}"/>'
    else:
        corners = " ".join(f"{x:.2f},{height - y:.2f}" for x, y in shape.points)
        element = f'<path d="M{corners}{"z" * shape.is_closed}"/>'
    if shape.tip:
        return f'<g class="point"><title>{escape(shape.tip)}</title>{element}</g>'
    return element


def as_svg(drawing: Drawing) -> str:
    width, height, shapes = drawing
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}pt" height="{height:g}pt" '
        f'viewBox="0 0 {width:g} {height:g}" font-family="\'DejaVu Sans\', Verdana, sans-serif" '
        f'fill="{style.INK}" stroke-linejoin="round">'
    ]
    for ink, run in groupby(
        shapes, lambda shape: None if isinstance(shape, Lettering) else shape.ink
    ):
        elements = [
            _text(x, height) if isinstance(x, Lettering) else _figure(x, height) for x in run
        ]
        lines.append(f"<g {_look(ink)}>{''.join(elements)}</g>" if ink else "\n".join(elements))
    return "\n".join([*lines, "</svg>", ""])
