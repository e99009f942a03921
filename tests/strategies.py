"""Small random parameter sets of every scheme."""

from dataclasses import replace

from hypothesis import strategies as st

from pqboot.model.bgs import Bgs
from pqboot.model.coverage import SumCode
from pqboot.model.fors import Fors
from pqboot.model.fors_c import ForsC
from pqboot.model.lms import Lms
from pqboot.model.pors import Pors
from pqboot.model.slh_dsa import SlhDsa
from pqboot.model.uneven_winternitz_c import UnevenWinternitzC
from pqboot.model.winternitz import Winternitz
from pqboot.model.winternitz_c import WinternitzC
from pqboot.model.xmss import Xmss
from pqboot.model.xmss_c import XmssC

usual_n = st.sampled_from([16, 24, 32])
lg_w = st.integers(1, 8)


def slh_dsa(hash_name, n, h, d, a, k, lg_w, version="fips205", robust=False):
    prefix = "slh-dsa" if version == "fips205" else "sphincs+"
    return SlhDsa(hash_name, n, h, d, Fors(a, k), Winternitz(n, lg_w), version, robust, prefix)


@st.composite
def slh_sets(draw, hash_name, version="fips205"):
    d, hp = draw(st.integers(1, 3)), draw(st.integers(1, 3))
    a, k = draw(st.integers(1, 7)), draw(st.integers(1, 12))
    robust = version != "fips205" and draw(st.booleans())
    return slh_dsa(hash_name, draw(usual_n), d * hp, d, a, k, draw(lg_w), version, robust)


@st.composite
def compact_sets(draw, hash_name, pors):
    """None takes more than a few thousand tries."""
    n, d, hp = draw(usual_n), draw(st.integers(1, 3)), draw(st.integers(1, 3))
    a, k, usual = (
        draw(st.integers(1, 7)),
        draw(st.integers(1, 20)),
        WinternitzC.usual(n, draw(lg_w)),
    )
    zeros, fewer = draw(st.integers(0, usual.wots_zero_bits)), draw(st.integers(-2, 4))
    one_time = WinternitzC(n, usual.lg_w, zeros, usual.fixed_steps - fewer)
    few_time = ForsC(a, k, draw(st.integers(0, 10)))
    if pors:
        keys = (Pors(a, k, nodes) for nodes in range(k * a, 0, -1))
        few_time = draw(st.sampled_from([each for each in keys if each.mean_tries < 300]))
    return SlhDsa(hash_name, n, d * hp, d, few_time, one_time, "3.1", prefix="sphincs+c")


@st.composite
def bgs_sets(draw, hash_name):
    n, d, hp = draw(usual_n), draw(st.integers(1, 2)), draw(st.integers(1, 3))
    c = tuple(draw(st.lists(st.integers(0, 5), min_size=2, max_size=6)))
    code, outer = SumCode(c, draw(st.integers(0, sum(c)))), st.integers(0, 5)
    key = Bgs.of(code, draw(st.integers(2, 5)), draw(outer) // 2, draw(outer), draw(outer))
    one_time = WinternitzC.usual(n, draw(st.integers(1, 5)))
    return SlhDsa(hash_name, n, d * hp, d, key, one_time, "3.1", prefix="bgs-cc")


@st.composite
def xmss_c_sets(draw, hash_name):
    n, d, hp = draw(usual_n), draw(st.integers(1, 3)), draw(st.integers(1, 3))
    bits = 8 * n - draw(st.integers(0, 3))
    chains = draw(st.integers(bits // 10, bits // 6) | st.integers(bits // 6, bits))
    key = UnevenWinternitzC.cheapest(n, chains, bits)
    key = replace(key, fixed_steps=key.fixed_steps - draw(st.integers(-2, 4)))
    return XmssC(hash_name, n, d * hp, d, key)


@st.composite
def lms_sets(draw, hash_name):
    levels = draw(st.lists(st.tuples(st.integers(1, 3), lg_w), min_size=1, max_size=3))
    heights, widths = zip(*levels, strict=True)
    return Lms(hash_name, draw(usual_n), heights, widths, len(levels) > 1 or draw(st.booleans()))


@st.composite
def xmss_sets(draw, hash_name):
    d, hp, robust = draw(st.integers(1, 2)), draw(st.integers(1, 3)), draw(st.booleans())
    wide = robust and hash_name in ("sha512", "shake256")
    n = draw(st.sampled_from([16, 24, 32] + [64] * wide))
    return Xmss(hash_name, n, d * hp, d, draw(lg_w), robust, draw(st.booleans()))
