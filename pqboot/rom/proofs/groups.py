"""The groups of contracts that proofs rely on."""

COPIES = ("pqb_copy", "pqb_copy_inline", "pqb_zero")
BYTES = ("pqb_aligned", "pqb_quotient", "pqb_load32", "pqb_load", "pqb_port_match")
SHA256_KERNELS = ("pqb_sha256_block", "pqb_sha256_words")
KERNELS = (
    *("pqb_sha256_start", "pqb_port_sha256", "pqb_port_sha256_words"),
    *("pqb_sha512_start", "pqb_sha512_block", "pqb_keccak1600", "pqb_shake256_block"),
    *("pqb_keccak1600_blocks", "pqb_keccak800", "pqb_gimli", "pqb_sponge_xor"),
)
HASHES = ("pqb_hash_open", "pqb_hash_save", "pqb_hash_resume", "pqb_hash_update", "pqb_hash_final")
STEPS = ("pqb_lms_step", "pqb_lms_node", "xmss_hash", "pqb_slh_f_or_h")
RUNS = ("pqb_port_chains", "pqb_port_climb", "pqb_engine_seed")
PREHASH = ("pqb_prehash_init", "pqb_prehash_update", "pqb_prehash_final")
PASS = ("pqb_rom_init", "pqb_rom_update", "pqb_rom_final")

# The contracts of the copies do not say what is written, which the start of a hash relies on.
WITH_REAL_COPIES = (*BYTES, *KERNELS, "send")
BELOW_HASHES = (*COPIES, *WITH_REAL_COPIES)
BELOW_SCHEMES = (*COPIES, *BYTES, *HASHES, "pqb_read", "pqb_trusts_key")
