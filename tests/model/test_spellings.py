"""Other people's names for sets: each gives the right set, or is refused."""

import pytest

import pqboot
from pqboot import InputError
from pqboot.model.catalog import entries, name_of
from pqboot.model.spellings import squashed

SMALL = "n=16,h=63,d=7,a=12,k=14,lg_w=4"


@pytest.mark.parametrize(
    ("name", "ours"),
    [
        ("sphincs-sha2-128s-simple", f"sphincs+:version=3.1,thash=simple,hash=sha2,{SMALL}"),
        ("SPHINCS+-SHAKE-128s-robust", f"sphincs+:version=3.1,thash=robust,hash=shake,{SMALL}"),
        (
            "sphincs-shake256-256s-simple",
            "sphincs+:version=3.0,thash=simple,hash=shake,n=32,h=64,d=8,a=14,k=22,lg_w=4",
        ),
        ("SLH_DSA_PURE_SHAKE_256F", "SLH-DSA-SHAKE-256f"),
        ("slhdsa_sha2_128_24", "SLH-DSA-SHA2-128-24"),
        ("LMS256H5W1", "hss:hash=sha256,n=32,h=5,lg_w=1"),
        ("lms_shake256_h5_w2", "LMS_SHAKE_M32_H5/LMOTS_SHAKE_N32_W2"),
        ("LMS_SHA256_M24_H15_W4", "LMS_SHA256_M24_H15/LMOTS_SHA256_N24_W4"),
        ("LMS-SHA256/192-H15-W4", "LMS_SHA256_M24_H15/LMOTS_SHA256_N24_W4"),
        ("LMS_SHA256_H10_W4_H5_W8", "hss:hash=sha256,n=32,h=10+5,lg_w=4+8"),
        ("LMS/HSS L2_H10_W2", "hss:hash=sha256,n=32,h=10+10,lg_w=2"),
        ("LMS 1-10-8", "LMS256H10W8"),
        ("XMSS^MT-SHA2_20/2_256", "XMSSMT-SHA2_20/2_256"),
        ("ML-DSA 44", "ML-DSA-44"),
        ("mldsa87", "ML-DSA-87"),
        ("ECDSA [      SECP384R1]", "ECDSA-P384"),
        ("256 bits ecdsa (nistp256)", "ECDSA-P256"),
        ("ECC384", "ECDSA-P384"),
        ("rsa 3072 bits", "RSA-3072"),
        ("253 bits EdDSA (Ed25519)", "Ed25519"),
    ],
)
def test_a_name_gives_its_set(name, ours):
    assert pqboot.parameter_set(name) == pqboot.parameter_set(ours)


@pytest.mark.parametrize("hash_", ["sha2", "shake"])
@pytest.mark.parametrize("size", ["128s", "128f", "192s", "192f", "256s", "256f"])
def test_sphincs_has_the_parameters_of_the_standard(hash_, size):
    older = pqboot.parameter_set(f"sphincs-{hash_}-{size}-simple").parameters()
    assert pqboot.parameter_set(f"SLH-DSA-{hash_}-{size}").parameters().items() < older.items()


def test_no_two_bundled_names_differ_only_in_their_separators():
    assert len({squashed(entry.name) for entry in entries().values()}) == len(entries())
    assert all(pqboot.parameter_set(name_of(chosen)) == chosen for chosen in entries())


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("sphincs-sha256-128s-simple", "rounds 2 and 3"),
        ("SPHINCS+-SHAKE-128s", "add -simple or -robust"),
        ("Dilithium3", "another scheme.*ML-DSA-65"),
        ("LMS_SHA256_H10_W4", "LMS_SHA256_M32_H10/LMOTS_SHA256_N32_W4 or LMS256H10W4"),
        ("LMS256H10W16", "W = '16'"),
        ("SLH-DSA-SHA2-128", "Did you mean SLH-DSA-SHA2-128s or SLH-DSA-SHA2-128f"),
    ],
)
def test_a_name_of_several_sets_is_refused(name, words):
    with pytest.raises(InputError, match=words):
        pqboot.parameter_set(name)


@pytest.mark.parametrize(
    "name",
    [
        *("sphincs-a-sha2-128s", "sphincs-haraka-128s-simple", "SLH-DSA-SHA2-512s", "ML-KEM-768"),
        *(
            "ML-DSA-45",
            "XMSS-SHA2_12_256",
            "ECDSA-secp256k1",
            "ECDSA-P521",
            "ECDH-P256",
            "RSA-1024",
        ),
        *(
            "X25519",
            "Ed448",
            "256 bits ecdsa (brainpoolP256r1)",
            "SLH_DSA_SHA2_256_PREHASH_SHA2_128S",
        ),
    ],
)
def test_a_set_that_pqboot_lacks_is_not_taken_for_its_neighbour(name):
    with pytest.raises(InputError, match=r"lg_w=4\.$"):
        pqboot.parameter_set(name)
