"""Legends and labels, where room is short."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.text import Text

import pqboot
from pqboot.charts.chart import Chart, ChartAxis, PointLabel
from pqboot.plot.axes import draw


def test_a_legend_is_no_wider_than_its_own_panel():
    figure = Figure((7, 3.5), layout="constrained")
    left, _ = figure.subplots(1, 2)
    found = pqboot.cost("LMS256H10W4", "LMS256H10W8")
    pqboot.plot.front({f"A family with a long name, {x}": found for x in "abc"}, ax=left)
    figure.draw_without_rendering()
    assert left.get_legend().get_window_extent().width <= left.bbox.width
    assert left.bbox.width > 0.35 * figure.bbox.width


def test_a_label_is_nearest_to_its_own_marker_or_has_a_line_to_it():
    places = np.random.default_rng(0).uniform(0.35, 0.65, (9, 2))
    labels = [PointLabel((x, y), f"Set number {i}") for i, (x, y) in enumerate(places)]
    unit = ChartAxis("", low=0, high=1)
    ax = draw(Chart(unit, unit, labels=labels), Figure((4, 4)).subplots())
    ax.figure.draw_without_rendering()
    markers = ax.transData.transform(places)
    boxes = [Text.get_window_extent(label) for label in ax.texts]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * len(places)
    for own, (label, box) in enumerate(zip(ax.texts, boxes, strict=True)):
        gaps = np.hypot(*(markers - markers.clip(box.min, box.max)).T)
        assert label.arrow_patch or gaps.argmin() == own


BGS = "bgs-cc:hash=sha2,n=16,h=2,d=1,lg_w=2,l=3,r=4,b=2,u=1,c=1+2+2+3,e=3,zero_bits=12"


def test_every_plot_of_a_preprints_set_says_so_and_a_later_plot_keeps_that():
    for plot, arguments in (
        (pqboot.plot.breakdown, ["cortex-m4"]),
        (pqboot.plot.winternitz, ["cortex-m4"]),
        (pqboot.plot.distribution, []),
        (pqboot.plot.overuse, []),
    ):
        ax = plot(BGS, *arguments, ax=Figure().subplots())
        assert "unreviewed preprint" in ax.get_xlabel()
        assert plot("LMS256H10W4", *arguments, ax=ax).get_xlabel().count("preprint") == 1


def test_axes_that_hold_two_units_name_both():
    ax = pqboot.plot.distribution("LMS256H10W4", ax=Figure().subplots())
    first = ax.get_ylabel()
    both = pqboot.plot.overuse("LMS256H10W4", ax=ax).get_ylabel().splitlines()
    assert len(both) == 2 and first in both


def test_a_second_chart_keeps_the_rows_and_the_range_of_the_first():
    ax = pqboot.plot.breakdown("SLH-DSA-SHA2-128s", "cortex-m4", Figure().subplots())
    rows, longest = [x.get_text() for x in ax.get_yticklabels()], ax.dataLim.x1
    pqboot.plot.breakdown("LMS256H5W1", "cortex-m4", ax)
    assert [x.get_text() for x in ax.get_yticklabels()] == rows
    assert ax.get_xlim()[1] >= longest and ax.yaxis_inverted()
