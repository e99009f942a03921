"""What can be checked of the proofs without CBMC. `make proofs` runs the proofs themselves."""

import os
import re
import shutil
import subprocess

import pytest

from pqboot.base.outputs import write_files
from pqboot.rom.design import Design
from pqboot.rom.proofs import not_proved, proof_files, proofs_of
from pqboot.rom.proofs.catalog import assumed_contracts
from tests.proofs.cases import CASES


@pytest.mark.parametrize("name", CASES)
def test_each_proof_has_its_harness_and_faults_that_fit_the_source(name):
    case = CASES[name]
    design = Design.parse(case.chosen, **case.options | {"self_test": False})  # which is slow
    sources, proofs = design.sources(), proofs_of(design)
    harnesses = "\n".join(proof_files(design).values())
    faults = [fault for proof in proofs for fault in proof.faults]
    assert len({fault.name for fault in faults}) == len(faults)
    assert set(case.only.split()) & {proof.name for proof in proofs} or not case.only
    for proof in proofs:
        body = re.search(rf"^void {proof.name}_proof\(void\)$.*?^}}", harnesses, re.M | re.S)
        assert body and proof.faults, proof.name
        assert all(f"{function}_checked(" in harnesses for function in proof.proves), proof.name
    for fault in faults:
        text = sources[fault.file]
        assert fault.old in text[text.index(fault.after) :], fault.name


def test_a_contract_that_is_only_assumed_is_named_as_a_gap():
    many_leaves = "sphincs+c:hash=sha2,n=16,h=12,d=2,a=6,k=33,lg_w=4,auth_nodes=190"
    design = Design.parse(many_leaves)
    assert assumed_contracts(design) == ["pqb_pors_root"]
    assert "pors_root" not in [proof.name for proof in proofs_of(design)]
    assert any("pqb_pors_root is not proved" in sentence for sentence in not_proved(design))


def test_make_fails_without_cbmc(tmp_path):
    write_files(tmp_path, proof_files(Design.parse("LMS256H15W4")))
    command = [shutil.which("make"), "-C", tmp_path / "proofs"]
    environment = os.environ | {"PATH": str(tmp_path)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode != 0
    assert "need CBMC 6 or later" in done.stderr
