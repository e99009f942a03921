"""The Python functions offer every option of the code that they call, and no other."""

import inspect

import pytest

import pqboot
from pqboot import rom
from pqboot.api.costs import CostOptions
from pqboot.api.exploring import SearchOptions
from pqboot.api.studies import RecommendOptions
from pqboot.costs.costing import Workload
from pqboot.explore import Search
from pqboot.rom.design import Design, DesignOptions
from pqboot.studies.recommendations import recommendations


@pytest.mark.parametrize(
    ("taker", "positional", "record"),
    [
        (Search, {"scheme", "top"}, SearchOptions),
        (Design.parse, {"chosen", "cpu"}, DesignOptions),
        (recommendations, set(), RecommendOptions),
        (Workload.parse, set(), CostOptions),
    ],
)
def test_a_record_lists_every_option(taker, positional, record):
    assert set(inspect.signature(taker).parameters) == positional | set(record.__annotations__)


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (pqboot.search, ["lms"]),
        (pqboot.sweep, ["security_bits=128,192"]),
        (pqboot.cost, ["LMS256H5W4"]),
        (pqboot.recommend, []),
        (pqboot.sign, ["rom.key", b"image"]),
        (rom.footprint, ["LMS256H5W4"]),
        (rom.measure, ["LMS256H5W4"]),
        (rom.profile, ["LMS256H5W4"]),
        (rom.faults, ["LMS256H5W4"]),
        (rom.export, ["LMS256H5W4", "verifier"]),
    ],
)
def test_a_misspelt_option_is_named(function, arguments):
    with pytest.raises(TypeError, match="unexpected keyword argument 'devise'"):
        function(*arguments, devise="opentitan")
