"""The cross-compiled verifier against the ACVP sigVer files under PQBOOT_VECTORS."""

import hashlib
from collections import defaultdict

import pytest
from vectors import public

from pqboot import parameter_set
from pqboot.model.primitives import find_prehash
from pqboot.reference.acvp.files import load_suites
from pqboot.rom.bench import Board, Outside
from pqboot.rom.binary import build
from pqboot.rom.design import Design
from pqboot.rom.simulator import RunOutcome, Vector

FILES = public("*/nist/*sigVer*.json.gz") + public("xmss/*/*sigVer*H10.prompt.json.gz")


class Unframed(Design):
    """A ROM takes only the external interface. This one leaves out the head of M'."""

    def sources(self):
        texts = super().sources()
        config = texts["pqboot_config.h"].replace("PQB_ROM_FRAMED 1", "PQB_ROM_FRAMED 0")
        return texts | {"pqboot_config.h": config}


def design_of(case, cpu, optimize):
    fields = case.fields
    name = fields.get("parameterSet") or fields.get("param")
    chosen = parameter_set(name or f"{fields['lmsMode']}/{fields['lmOtsMode']}")
    external = fields.get("signatureInterface") == "external"
    return (Design if external else Unframed).parse(chosen, cpu, optimize=optimize)


def vector_of(case):
    image, signature, oid_byte = case.hex("message"), case.hex("signature"), 0
    if "param" in case:  # an XMSS file may put the message after the signature
        signature = signature.removesuffix(image)
    if case.fields.get("preHash") == "preHash":
        prehash = find_prehash(case.get("hashAlg", str))
        hashed = hashlib.new(prehash.hashlib_name, image)
        image = hashed.digest() if hashed.digest_size else hashed.digest(prehash.digest_bytes)
        oid_byte = prehash.oid_byte
    key, valid = case.hex("pk" if "pk" in case else "publicKey"), case.get("testPassed", bool)
    return Vector(case.place, valid, key, signature, image, case.hex("context", ""), oid_byte)


@pytest.mark.long
@pytest.mark.parametrize("optimize", ["size", "speed"])
@pytest.mark.parametrize("cpu", ["cortex-m4", "rv32imc"])
@pytest.mark.parametrize("path", FILES)
def test_only_valid_signatures_boot(path, cpu, optimize):
    [suite] = load_suites([path])
    builds = defaultdict(list)
    for case in suite.cases:
        if not case.get("externalMu", bool, False):  # a ROM has no entry that takes mu
            builds[design_of(case, cpu, optimize)].append(vector_of(case))
    assert builds
    for design, vectors in builds.items():
        assert {vector.valid for vector in vectors} == {True, False}
        for vector in vectors:
            # The emulator runs a hash call of each shape, and leaves its repeats to the host.
            boot = Board(build(design), vector, outside=Outside.REPEATS).run()
            due = RunOutcome.ACCEPTED if vector.valid else RunOutcome.REJECTED
            assert boot.outcome == due, vector.name
