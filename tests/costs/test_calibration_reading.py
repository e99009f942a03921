"""Tables and logs of timings, in the forms in which they are published."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pqboot
from pqboot import InputError
from pqboot.costs.calibration.reading import Hints, read_timings
from pqboot.costs.calibration.reading.units import parse_unit

MIB = 2**20
PIECES = [
    *(",", ",", ",", "|", "|", "\n", "\n", " ", "  ", ";", "/", ".", "(", ")", "---", '"', "^"),
    *("set", "ms", "ops/s", "MiB/s", "cycles", "k", "verify", "bytes", "SHA-256", "ML-DSA-44"),
    *("0", "1", "64", "2.5", "1e9", "10^3", "x1000", "-", "²", "type", "verify/s"),
]


@pytest.fixture
def read(tmp_path):
    def rows(text, clock_mhz=100, **hints):
        (tmp_path / "timings.txt").write_text(text)
        return read_timings(tmp_path / "timings.txt", clock_mhz, Hints(**hints))

    return rows


def jobs(rows):
    return [(x.name, x.operation, x.message_bytes, round(x.cycles)) for x in rows.timings]


def lines_left_out(rows):
    return sorted(row.line for row in rows.left_out)


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("cycles", "2000000"),
        ("kcycles", "2000"),
        ("Verify [kCycles]", "2 000"),
        ("Mcycles", "2.0"),
        ("Cycles (×10³)", "2000"),
        ("Verify (10^6 cycles)", "2"),
        ("Cycles (x1000)", "2000"),
        ("Millions of cycles", "2"),
        ("cycles/op", "2M"),
        ("CPU cycles: mean", "2000k"),
        ("ns", "2e7"),
        ("time_us", "20000"),
        ("Time (µs)", "20000"),
        ("Time (μs): mean", "20000"),
        ("Time per op (ms)", "20"),
        ("Verification on a Cortex-M4 at 100 MHz (ms)", "20"),
        ("Cortex-M cycles", "2000000"),
        ("seconds", "0.02"),
        ("ops/sec", "50"),
        ("verify/s", "50"),
        ("Verifications per second", "50"),
        ("k ops/s", "0.05"),
        ("Verify", "20 ms"),
        ("Time", "0.02s"),
        ("Time", "**20 ± 0.3 ms**"),
        ("ms", "20000 µs"),
        ("Verify [cycles]", "AVG: 2,000,000 <br /> MIN: 1,900,000 <br /> MAX: 2,100,000"),
        ("Time (us)", "20000 (~0.02 s)"),
    ],
)
def test_every_unit_gives_the_same_time(read, heading, cell):
    rows = read(f"| Scheme | {heading} |\n|---|--:|\n| `ML-DSA 44` | {cell} |\n")
    assert jobs(rows) == [("ML-DSA-44", "verify", 32, 2_000_000)]


@pytest.mark.parametrize(
    ("heading", "cell", "cycles_per_byte"),
    [
        ("KiB/s", "1024", 1e8 / MIB),
        ("Throughput (MiB/s)", "2", 0.5e8 / MIB),
        ("MB/s", "2", 50),
        ("Mbps", "16", 50),
        ("Mb/s", "16", 50),
        ("Cycles per byte", "50", 50),
        ("cpb", "50", 50),
        ("Time per byte (ns)", "500", 50),
        ("Speed", "2000000 bytes/s", 50),
    ],
)
def test_a_rate_with_no_size_is_that_of_a_long_message(read, heading, cell, cycles_per_byte):
    rows = read(f"Hash,{heading}\nSHA-256,{cell}\n")
    assert jobs(rows) == [("SHA2-256", "hash", MIB, round(cycles_per_byte * MIB))]
    assert bool(rows.notes) == (heading == "MB/s")
    sized = read(f"Hash,Message size (KiB),{heading}\nSHA-256,2,{cell}\n")
    assert jobs(sized) == [("SHA2-256", "hash", 2048, round(cycles_per_byte * 2048))]


@pytest.mark.parametrize(
    "heading",
    [
        *("Time for 100 runs (ms)", "Total time (s)", "cycles/block", "Verify [bytes]"),
        *("Sign (ms)", "Verify max (ms)", "Cycles / 1000", "Verify [%]"),
    ],
)
def test_a_column_that_may_not_be_one_verification_is_not_read(read, heading):
    rows = read(f"set,{heading}\nLMS256H10W4,20\n")
    assert (rows.timings, lines_left_out(rows)) == ([], [1])


def test_a_unit_from_a_column_a_caption_or_the_user(read):
    expected = [("ML-DSA-44", "verify", 32, 4_397_700)]
    assert jobs(read("set,value,unit\nML-DSA-44,43977,us\n")) == expected
    assert jobs(read("All times are in us\nset,verify\nML-DSA-44,43977\n")) == expected
    assert jobs(read("set,us,unit\nML-DSA-44,43977,board 3\n")) == expected
    bare = "set,verify\nML-DSA-44,43977\n"
    assert jobs(read(bare, unit=parse_unit("unit", "us"))) == expected
    assert "give --unit" in read(bare).left_out[0].reason


@pytest.mark.parametrize(
    "text",
    [
        "set,message_bytes,Time\n,(bytes),(ms)\nML-DSA-44,32,20\n",
        "# set,ms\n# name, and time\nML-DSA-44,20\n",
        "set,cycles\n,×1000\nML-DSA-44,2000\n",
        "set,Sign,,Verify,\n,runs,ms,max,ms\nML-DSA-44,9,77.0,25.0,20.0\n",
        "```csv\nset,ms\n\x1b[32m<b>ML-DSA-\uff14\uff14</b>\x1b[0m,20\n```\n",
    ],
)
def test_a_header_of_two_rows_and_the_marks_that_copying_leaves(read, text):
    rows = read(text)
    assert (jobs(rows), rows.left_out) == ([("ML-DSA-44", "verify", 32, 2_000_000)], [])


@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_any_text_gives_timings_or_an_input_error(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    for header in ("", "set,ms", "set,message_bytes,Time\n", "| Bytes | SHA-256 (cycles) |\n"):
        path.write_text(header + "".join(pieces))
        try:
            assert all(
                1 <= each.cycles <= 1e15 for each in read_timings(path, 100, Hints()).timings
            )
        except InputError as error:
            assert str(error).startswith(str(path))


def test_columns_that_disagree_need_a_choice(read):
    boards = "set,Board A (ms),Board B (ms)\nML-DSA-44,20.5,40.5\n"
    assert "choose one with --column" in read(boards).left_out[0].reason
    assert jobs(read(boards, column="board b (ms)"))[0][-1] == 4_050_000
    assert jobs(read("set,Flash (ms),ms\nML-DSA-44,20.5,40.5\n"))[0][-1] == 4_050_000


def test_each_unusable_row_is_named_with_its_own_reason(read):
    rows = read(
        "set,operation,ms\nFalcon-512,verify,4\nML-DSA-44,verify,n/a\nML-DSA-65,Key gen,3\n"
        ",Verify,2.5\nML-DSA-87,verify,\nDilithium2,verify,2\n"
    )
    assert jobs(rows) == [("ML-DSA-65", "verify", 32, 250_000)]
    reasons = ["no set or hash", "must be a number", "only verification", "no time", "ML-DSA-44"]
    assert lines_left_out(rows) == [2, 3, 4, 6, 7]
    assert all(words in row.reason for words, row in zip(reasons, rows.left_out, strict=True))


# The cycles are from pqm4's benchmarks.
PQM4 = """\
Speed Evaluation,,,,,,
Key Encapsulation Schemes,,,,,,
Scheme,Implementation,Key Generation [cycles] (mean),Encapsulation [cycles] (mean),,,
kyber512 (100 executions),clean,649678,884848,,,
Signature Schemes,,,,,,
Scheme,Implementation,Sign [cycles] (mean),Verify [cycles] (mean),Verify [cycles] (min),Verify [cycles] (max),
sphincs-sha2-128f-simple (10 executions),clean,368575228,21923628,21369867,22456717,
sphincs-sha2-128s-simple (10 executions),clean,7657558168,7471794,7228491,7797915,
sphincs-a-sha2-128s (10 executions),ref,6981930727,187090082,187087928,187093600,
Memory Evaluation,,,,,,
Scheme,Implementation,Key Generation [bytes],Sign [bytes],Verify [bytes],,
sphincs-sha2-128s-simple,clean,3084,2556,1968,,
"""  # noqa: E501


def test_pqm4_predicts_the_standard_sets(tmp_path):
    (tmp_path / "benchmarks.csv").write_text(PQM4)
    result = pqboot.calibrate(tmp_path / "benchmarks.csv", 24)
    assert [row.measured_cycles for row in result.records] == [21_923_628, 7_471_794]
    assert [row.line for row in result.left_out] == [3, 9, 10, 11]
    cycles = pqboot.cost("SLH-DSA-SHA2-128s", device=result.device).verify_cycles_mean[0]
    assert cycles == pytest.approx(7_471_794, rel=0.01)


def test_one_implementation_is_fitted(read):
    text = "Scheme,Implementation,cycles\nml-dsa-44,clean,20\nml-dsa-44,m4f,14\nml-dsa-65,m4f,24\n"
    assert [cycles for *_, cycles in jobs(read(text))] == [14, 24]
    assert [cycles for *_, cycles in jobs(read(text, implementation="Clean"))] == [20]
    with pytest.raises(InputError, match="must be one of clean, m4f"):
        read(text, implementation="ref")


LIBOQS = """\
Speed test
==========
Started at 2024-12-08 18:03:41
Operation   | Iterations | Total time (s) | Time (us): mean | pop. stdev | CPU cycles: mean | pop. stdev
----------- | ----------:| --------------:| ---------------:| ----------:| ----------------:| ----------:
ML-DSA-44   |            |                |                 |            |                  |
keypair     |     300000 |         10.000 |          33.333 |      5.281 |            66666 |       6258
verify      |     400000 |         10.000 |          25.000 |      4.838 |            50000 |       5000
Ended at 2024-12-08 18:04:11
"""  # noqa: E501


def test_liboqs(read):
    rows = read(LIBOQS, clock_mhz=2000)
    assert (jobs(rows), lines_left_out(rows)) == ([("ML-DSA-44", "verify", 32, 50_000)], [7])
    assert "disagree at 3000 MHz" in read(LIBOQS, clock_mhz=3000).left_out[-1].reason


WOLFSSL = """\
wolfCrypt Benchmark (block bytes 1024, min 1.0 sec each)
AES-128-CBC-enc            358 KiB took 1.008 seconds,  355.556 KiB/s
SHA-256                      2 MiB took 1.000 seconds,    2.000 MiB/s Cycles per byte =  47.68
RSA     2048   public        40 ops took 1.000 sec, avg 25.000 ms, 40.000 ops/sec
RSA     2048  private         2 ops took 4.000 sec, avg 2000.000 ms, 0.500 ops/sec
ECDSA [      SECP256R1]   256   verify         4 ops took 1.000 sec, avg 250.000 ms, 4.000 ops/sec
ED     25519   verify        20 ops took 1.000 sec, avg 50.000 ms, 20.000 ops/sec
ML-DSA    44  key gen        50 ops took 1.000 sec, avg 20.000 ms, 50.000 ops/sec
ML-DSA    44   verify        80 ops took 1.000 sec, avg 12.500 ms, 80.000 ops/sec
LMS/HSS L1_H10_W4  2512   verify      50 ops took 1.000 sec, avg 20.000 ms, 50.000 ops/sec
XMSS-SHA2_10_256  2500   verify      10 ops took 1.000 sec, avg 100.000 ms, 10.000 ops/sec
Benchmark complete
"""
WOLFSSL_CSV = """\
Symmetric Ciphers:

Algorithm,MiB/s,Cycles per byte,
SHA-256,2.000000,47.680000,

Asymmetric Ciphers:

Algorithm,key size,operation,avg ms,ops/sec,
RSA,2048,public,25.000,40.000,
ECDSA [      SECP256R1],256,verify,250.000,4.000,
ED,25519,verify,50.000,20.000,
ML-DSA,44,verify,12.500,80.000,
LMS/HSS L1_H10_W4,2512,verify,20.000,50.000,
XMSS-SHA2_10_256,2500,verify,100.000,10.000,
"""


@pytest.mark.parametrize("text", [WOLFSSL, WOLFSSL_CSV], ids=["log", "csv"])
def test_wolfssl(read, text):
    ms = {"SHA2-256": 500, "RSA-2048": 25, "ECDSA-P256": 250, "Ed25519": 50, "ML-DSA-44": 12.5}
    ms |= {"LMS256H10W4": 20, "XMSS-SHA2_10_256": 100}
    assert {x.name: x.cycles / 1e5 for x in read(text).timings} == pytest.approx(ms, rel=1e-3)


def test_mbed_tls(read):
    rows = read(
        "  SHA-256                  :       1024 KiB/s,         95 cycles/byte\n"
        "  RSA-2048                 :      40  public/s\n"
        "  ECDSA-secp384r1          :       2 verify/s\n"
    )
    assert [(name, cycles) for name, *_, cycles in jobs(rows)] == [
        ("SHA2-256", 100_000_000),
        ("RSA-2048", 2_500_000),
        ("ECDSA-P384", 50_000_000),
    ]


OPENSSL = """\
The 'numbers' are in 1000s of bytes per second processed.
type             16 bytes     64 bytes  16384 bytes
sha256            1000.00k     2000.00k    4096.00k
                  sign    verify    sign/s verify/s
rsa 2048 bits 0.000242s 0.000016s   4134.0  62500.0
                              sign    verify    sign/s verify/s
 256 bits ecdsa (nistp256)   0.0000s   0.0001s  52461.2  16000.0
                               keygen     signs    verify keygens/s    sign/s  verify/s
                  ML-DSA-44 0.000158s 0.000751s 0.000200s    6342.2    1332.0    5000.0
"""


def test_openssl(read):
    assert jobs(read(OPENSSL)) == [
        ("SHA2-256", "hash", 16, 1600),
        ("SHA2-256", "hash", 64, 3200),
        ("SHA2-256", "hash", 16384, 400_000),
        ("RSA-2048", "verify", 32, 1600),
        ("ECDSA-P256", "verify", 32, 6250),
        ("ML-DSA-44", "verify", 32, 20_000),
    ]


WOLFBOOT = """\
| Name | Configuration | Bootloader size | Image header size | Application size | Boot time |
|------|---------------|-----------------|-------------------|------------------|-----------|
| SHA2 only | SIGN=NONE | 9000 | 256 |  | 313.0 ms |
| SHA2 only,small | SIGN=NONE NO_ASM=1 | 8000 | 256 | 512000 | 500.0 ms |
| ecdsa256 | SIGN=ECC384 | 20000 | 512 | 512000 | 657.0 ms |
| LMS 1-10-8 | SIGN=LMS LMS_LEVELS=1 LMS_HEIGHT=10 LMS_WINTERNITZ=8 | 1 | 4096 | 512000 | 490 ms |
| ML_DSA-65 | SIGN=ML_DSA ML_DSA_LEVEL=3 HASH=SHA3 | 20000 | 8192 | 512000 | 950 ms |
| hybrid | SIGN=ML_DSA ML_DSA_LEVEL=3 SIGN_SECONDARY=ECC384 | 30000 | 8192 | 512000 | 717 ms |
"""


def test_wolfboot_is_read_by_the_options_of_each_build(read):
    rows = read(WOLFBOOT, message_bytes=512_000)
    assert [(x.name, x.prehash and x.prehash.name, x.message_bytes) for x in rows.timings] == [
        ("SHA2-256", None, 512_000),
        ("ECDSA-P384", "SHA2-256", 512_000),
        ("LMS256H10W8", "SHA2-256", 512_000),
        ("ML-DSA-65", "SHA3-384", 512_000),
    ]
    assert lines_left_out(rows) == [4, 8]
    assert "--message-bytes" in read(WOLFBOOT).left_out[0].reason


def test_a_page_with_several_tables(read):
    rows = read(
        "# Results\n\nWe timed, on one board, each set.\n\n### ML-DSA timing (mean, µs)\n\n"
        "| Level | Keygen | Sign (p99) | Verify |\n|---|---|---|---|\n"
        "| 44 | 39,833 | ~490,000 | 43,977 |\n| 87 | 114,294 | ~1,125,000 | 120,226.0 |\n\n"
        "Two runs agree:\n\n| | A | B | C |\n|---|---|---|---|\n| 65 | 1 | 2 | 3 |\n"
    )
    assert [(name, cycles) for name, *_, cycles in jobs(rows)] == [
        ("ML-DSA-44", 4_397_700),
        ("ML-DSA-87", 12_022_600),
    ]
    assert not rows.left_out


def test_a_column_for_each_hash_or_for_each_size(read):
    cycles = parse_unit("unit", "cycles")
    table = "| Bytes | SHA-256 hw | SHA-256 sw | AES-128 hw |\n| 16 | | | 960 |\n| 64 | 1070 | 4540 | 1170 |"  # noqa: E501
    assert jobs(read(table, unit=cycles)) == [("SHA2-256", "hash", 64, 4540)]
    assert jobs(read(table, unit=cycles, implementation="hw")) == [("SHA2-256", "hash", 64, 1070)]
    sizes = read("Algorithm    64 bytes    1 KiB\nSHA-256      1070        5600\n", unit=cycles)
    assert [job[2:] for job in jobs(sizes)] == [(64, 1070), (1024, 5600)]


@pytest.mark.parametrize(
    "text",
    [
        "set,bytes hashed,ms\nRSA-4096 over SHA-384,1000,636\n",
        "Algorithm,Hash,Image size,ms\nRSA-4096,SHA-384,1000,636\n",
    ],
)
def test_a_prehash_in_the_name_or_beside_it(read, text):
    [timing] = read(text, message_bytes=1000).timings
    assert (timing.name, timing.prehash.name, timing.message_bytes) == (
        "RSA-4096",
        "SHA2-384",
        1000,
    )
