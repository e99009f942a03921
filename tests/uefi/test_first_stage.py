"""The first stage's parsers and rules, built for this machine with the sanitizers."""

import random
import re
import struct
import subprocess
from pathlib import Path

import pefile
import pytest

import pqboot
from pqboot.base.outputs import write_files
from pqboot.containers import pe
from pqboot.containers.certificates import read_certificates
from pqboot.containers.signature_lists import encode, siglist
from pqboot.keys.cache import Effort, silent
from pqboot.model.primitives import PREHASHES
from pqboot.rehearsal.uefi import programs
from pqboot.rehearsal.uefi.specimens import SpecimenSigners, table_of, with_table

FLAGS = ("-std=c11", "-O1", "-Wall", "-Wextra", "-Wshadow", "-Wvla", "-Werror")
SANITIZERS = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")


class Bench:
    def __init__(self, name, folder):
        chosen, self.folder = pqboot.parameter_set(name), folder
        sources = programs.first_stage_sources(chosen)
        del sources["first_stage.c"]
        sources["main.c"] = Path(__file__).with_name("judge_files.c").read_text()
        write_files(folder, sources)
        units = [name for name in sources if name.endswith(".c")]
        subprocess.run(["cc", *FLAGS, *SANITIZERS, *units, "-o", "judge"], cwd=folder, check=True)
        self.signers = SpecimenSigners(folder / "keys", Effort.parse(1, silent))
        self.signers.generate(chosen, pqboot.parameter_set("RSA-2048"), test=False)
        self.signature_bytes = chosen.signature_bytes
        self.image = self.signers.signed(programs.stand_in(), "pq")
        self.certificate = folder / "keys/pq.crt"
        self.db = encode(siglist(certificates=self.certificate))

    def rulings(self, cases):
        """Each case is an image, db and dbx."""
        parts = [part for case in cases for part in case]
        names = {part: f"case-{place}" for place, part in enumerate(dict.fromkeys(parts))}
        write_files(self.folder, {name: part for part, name in names.items()})
        command = ["./judge", *map(names.get, parts)]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        rulings = done.stdout.splitlines()
        assert len(rulings) == len(cases)
        return rulings

    def ruling(self, image=None, db=None, dbx=b""):
        return self.rulings([(image or self.image, self.db if db is None else db, dbx)])[0]


@pytest.fixture(scope="module", params=["LMS_SHA256_M24_H5/LMOTS_SHA256_N24_W4", "ML-DSA-44"])
def bench(request, tmp_path_factory):
    """One is bare LMS and signs a SHA-256 digest, and the other signs a SHA-512 one."""
    return Bench(request.param, tmp_path_factory.mktemp("judge"))


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 1 << at % 8]) + data[at + 1 :]


@pytest.mark.parametrize("digest", ["SHA2-256", "SHA2-384", "SHA2-512"])
def test_every_kind_of_entry_is_found(bench, digest):
    (path := bench.folder / "image.efi").write_bytes(bench.image)
    other = bench.folder / "keys/pq-unknown.crt"
    by_hash = encode(siglist(certificate_hashes=[other, bench.certificate], digest=digest))
    of_image = encode(siglist(certificates=other, images=path, digest=digest))
    others = encode(siglist(certificates=other, certificate_hashes=other, digest=digest))
    assert bench.ruling() == bench.ruling(db=by_hash) == bench.ruling(dbx=others) == "accepted"
    assert bench.ruling(dbx=by_hash) == bench.ruling(dbx=bench.db) == "a certificate is in dbx"
    assert bench.ruling(dbx=of_image) == "the image is in dbx"
    for db in (b"", others, of_image):  # a hash in db is no post-quantum signature
        assert bench.ruling(db=db) == "its certificate is not in db"


def test_a_revoked_signature_outweighs_a_good_one_in_either_order(bench):
    dbx = encode(siglist(certificate_hashes=bench.folder / "keys/pq-revoked.crt"))
    good, revoked = table_of(bench.image), bench.signers.signed(programs.stand_in(), "pq-revoked")
    for table in (good + table_of(revoked), table_of(revoked) + good):
        image = with_table(bench.image, table)
        assert bench.ruling(image) == "accepted"
        assert bench.ruling(image, dbx=dbx) == "a certificate is in dbx"


def test_a_revoked_certificate_cannot_be_disguised(bench):
    der = read_certificates(bench.certificate)[0].der
    image = flipped(bench.image, bench.image.index(der) + len(der) - 1)  # in its own signature
    by_hash = encode(siglist(certificate_hashes=bench.certificate))
    assert bench.ruling(image, db=by_hash, dbx=bench.db) == "a certificate is in dbx"

    dbx = encode(siglist(certificate_hashes=bench.folder / "keys/pq-revoked.crt"))
    revoked = table_of(bench.signers.signed(programs.stand_in(), "pq-revoked"))
    sha224 = re.sub(rb"(\x65\x03\x04\x02)[\x01\x03]", b"\\1\x04", revoked)
    for entry, ruling in ((sha224, "is in dbx"), (flipped(revoked, 8), "cannot be read")):
        assert ruling in bench.ruling(
            with_table(bench.image, table_of(bench.image) + entry), dbx=dbx
        )


def test_a_dbx_that_is_cut_short_refuses_everything(bench):
    dbx = encode(siglist(certificate_hashes=bench.folder / "keys/pq-revoked.crt"))
    cases = [(bench.image, bench.db, dbx[:length]) for length in range(1, len(dbx))]
    assert set(bench.rulings(cases)) == {"db or dbx is malformed"}


def test_only_the_checksum_of_an_image_may_change(bench):
    body = len(bench.image) - len(table_of(bench.image))
    rulings = bench.rulings([(flipped(bench.image, at), bench.db, b"") for at in range(body)])
    header = pefile.PE(data=bench.image, fast_load=True).OPTIONAL_HEADER
    checksum = header.get_field_absolute_offset("CheckSum")
    accepted = [at for at, ruling in enumerate(rulings) if ruling == "accepted"]
    assert accepted == list(range(checksum, checksum + 4))


def test_the_signed_digest_cannot_be_swapped_for_that_of_another_image(bench):
    """The digest lies in the content, which only the attributes tie to the signature."""
    changed = flipped(bench.image, 2)
    digests = [PREHASHES[name] for name in ("SHA2-256", "SHA2-512")]
    swapped = changed
    for digest in digests:
        swapped = swapped.replace(pe.digest(bench.image, digest), pe.digest(changed, digest))
    assert bench.ruling(changed) == "it is not the image that was signed"
    assert bench.ruling(swapped) == "its signature does not verify"


def test_no_part_of_the_attributes_or_the_signature_may_change(bench):
    start = bench.image.rindex(bytes.fromhex("06092a864886f70d010903"))  # contentType
    body = len(bench.image) - len(table_of(bench.image))
    end = body + struct.unpack_from("<I", bench.image, body)[0]
    places = [*range(start, end - bench.signature_bytes + 16), *range(end - 1, start, -41)]
    assert "accepted" not in bench.rulings(
        [(flipped(bench.image, x), bench.db, b"") for x in places]
    )


def test_damaged_files_are_read_within_their_bounds(bench):
    chance, table = random.Random(1), len(bench.image) - len(table_of(bench.image))
    extremes = [b"\0\0\0\0", b"\xff\xff\xff\xff", b"\xf8\xff\xff\x7f", b"\x83\xff\xff\xff", b"\x80"]

    def damaged(data, starts):
        for _ in range(chance.randrange(1, 4)):
            at = (chance.choice(starts) + chance.randrange(400)) % len(data)
            piece = chance.choice([*extremes, chance.randbytes(1), chance.randbytes(2)])
            data = data[:at] + piece + data[at + len(piece) :]
        return data[: chance.randrange(len(data))] if chance.random() < 0.1 else data

    starts = [0, 100, table, len(bench.image) - bench.signature_bytes - 300]
    cases = [(damaged(bench.image, starts), bench.db, b"") for _ in range(2000)]
    cases += [(bench.image, damaged(bench.db[:60], [0]) + bench.db[60:], b"") for _ in range(300)]
    # Each ruling but the two of dbx shows that the damage reached every stage of the parsing.
    assert len(set(bench.rulings(cases))) == 8
