"""The layout that reports use, and the SVG and PDF that it becomes."""

import itertools
import math
import re
import zlib
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import TextToPath

from pqboot.charts import fronts
from pqboot.charts.chart import Chart, ChartAxis, Curve, Markers, PointLabel
from pqboot.charts.font import text_width
from pqboot.charts.layout import laid_out
from pqboot.charts.pdf import as_pdf
from pqboot.charts.shapes import Circle, Lettering, Outline
from pqboot.charts.svg import as_svg
from pqboot.charts.ticks import tick_text, ticks
from pqboot.plot.axes import draw

HOSTILE = '_<script>&"$x$ (\\) Жук'


def drawing_of(chart):
    return laid_out(chart, (6.4, 4.2), 9.5)


def of_kind(drawing, kind):
    return [shape for shape in drawing.shapes if isinstance(shape, kind)]


def box_of(words):
    (x, y), width = words.at, text_width(words.text, words.points)
    left = x - width * {"start": 0, "middle": 0.5, "end": 1}[words.anchor]
    return left, y - 0.2 * words.points, left + width, y + 0.75 * words.points


def test_text_is_as_wide_as_matplotlib_finds_it():
    text, font = "Signature, bytes (counted) 2¹⁶", FontProperties(family="DejaVu Sans", size=10)
    width, *_ = TextToPath().get_text_width_height_descent(text, font, ismath=False)
    assert text_width(text, 10) == pytest.approx(width, rel=0.02)


@pytest.mark.parametrize("is_log", [False, True])
def test_a_marker_stands_at_the_ticks_that_name_its_values(is_log):
    axis = ChartAxis("", is_log, low=100, high=1000)
    drawing = drawing_of(Chart(axis, axis, [Markers([(200, 1000)], "#000000")]))
    [(x, y)] = [each.centre for each in of_kind(drawing, Circle)]
    places = {(each.text, each.anchor): each.at for each in of_kind(drawing, Lettering)}
    assert places["200", "middle"][0] == pytest.approx(x)
    assert places["1,000", "end"][1] == pytest.approx(y, abs=4)


@given(st.floats(-9, 18), st.floats(-3, 12), st.booleans(), st.sampled_from("xy"))
def test_any_range_has_ticks_that_lie_in_it_and_differ(decade, spread, is_log, name):
    axis, low = ChartAxis("", is_log), 10**decade
    high = low * (1 + 10**spread)
    values = ticks(axis, name, (low, high), 350, 9.5)
    assert len(values) >= 2
    rounding = 1e-9 * (high - low)
    assert all(low - rounding <= value <= high + rounding for value in values)
    assert len({tick_text(axis, value, high) for value in values}) == len(values)


@pytest.mark.parametrize("inches", [(8.4, 4.5), (3.9, 5.4)])
def test_no_text_overlaps_another_or_leaves_the_page(inches):
    named = [
        {"name": f"LMS256H{h}W{w}", "signature_bytes": 9000 // w + 32 * h, "verify_ms_bound": 2**w}
        for h, w in itertools.product((5, 10, 15), (2, 4, 8))
    ]
    chart = fronts.tradeoff({"Stateful front": named}, named, "LMS256H10W4", 3000, 50)
    drawing = laid_out(chart, inches, 8.5)
    boxes = [box_of(each) for each in of_kind(drawing, Lettering) if not each.reads_upward]
    assert len(boxes) > len(named)
    assert all(
        0 <= x[0] < x[2] <= drawing.width and 0 <= x[1] < x[3] <= drawing.height for x in boxes
    )
    for one, other in itertools.combinations(boxes, 2):
        assert any(a[i + 2] <= b[i] for a, b in ((one, other), (other, one)) for i in (0, 1))


def test_an_unknown_point_breaks_its_line():
    points = [(0, 0), (1, 1), (2, math.nan), (3, 1), (4, 0)]
    drawing = drawing_of(Chart(ChartAxis(""), ChartAxis(""), [Curve(points, "#123456")]))
    pieces = [each for each in of_kind(drawing, Outline) if each.ink.stroke == "#123456"]
    assert [len(each.points) for each in pieces] == [2, 2]


def test_a_users_text_stays_text():
    mark = Markers([(1, 2)], "#000000", label=HOSTILE, tips=[HOSTILE])
    chart = Chart(ChartAxis(HOSTILE), ChartAxis(""), [mark], [PointLabel((1, 2), HOSTILE)])
    texts = list(ElementTree.fromstring(as_svg(drawing_of(chart))).itertext())
    assert texts.count(HOSTILE) == 4
    ax = draw(chart, Figure().subplots())
    ax.figure.draw_without_rendering()
    assert [text.get_text().strip() for text in ax.get_legend().texts] == [HOSTILE]


def test_a_pdf_has_the_shapes_and_its_font_and_is_the_same_each_time():
    chart = Chart(ChartAxis("x"), ChartAxis("y"), [Curve([(0, 0), (1, 3), (2, 1)], "#123456")])
    drawing = drawing_of(chart)
    pdf = as_pdf(drawing)
    assert pdf == as_pdf(drawing_of(chart))
    assert b"/FontFile2" in pdf and b"Helvetica" not in pdf
    streams = re.findall(rb"stream\n(.*?)endstream", pdf, re.DOTALL)
    [content] = [x for each in streams if " l S" in (x := zlib.decompress(each).decode("latin-1"))]
    [line] = [each for each in of_kind(drawing, Outline) if each.ink.stroke == "#123456"]
    assert "{:.2f} {:.2f} l S".format(*line.points[-1]) in content
