/* The proofs of kernel_contracts.h. */

#ifdef WITH_SHA256
void sha256_proof(void)
{
    uint32_t state[8];
    uint8_t block[64];
    pqb_sha256_block_checked(state, block);
#if PQB_ROM_SPEED
    uint32_t other_state[8], words[16];
    pqb_sha256_words_checked(other_state, words);
#endif
    REACHABLE(true);
}

void sha256_hook_proof(void)
{
    uint32_t new_state[8], state[8];
    size_t count = any_length() / 64;
    pqb_sha256_start_checked(new_state);
    pqb_port_sha256_checked(NULL, state, any_unaligned_bytes(64 * count), count);
#if PQB_ROM_FAST_RUNS
    uint32_t other_state[8], words[16];
    pqb_port_sha256_words_checked(NULL, other_state, words);
#endif
    REACHABLE(count > 1);
}

#ifdef WITH_MIDDLE
void guarded_block_proof(void)
{
    volatile uint32_t chain[8], schedule[64];
    running_pointers at = {schedule, NULL, any_bytes(64)};
    compress_and_compare_checked(&at, chain);
    REACHABLE(true);
}

void sha256_middle_proof(void)
{
    uint32_t state[8];
    pqb_middle record;
    size_t count = any_length() / 64;
    pqb_sha256_middle_checked(state, any_unaligned_bytes(64 * count), count, &record);
    REACHABLE(count > 1);
}
#endif
#endif

#ifdef WITH_SHA512
void sha512_proof(void)
{
    uint64_t state[8];
    uint8_t block[128];
    pqb_sha512_start_checked(state);
    __CPROVER_havoc_object(state);
    pqb_sha512_block_checked(state, block);
    REACHABLE(true);
}

/* For a build whose compression is assembly. */
void sha512_start_proof(void)
{
    uint64_t state[8];
    pqb_sha512_start_checked(state);
    REACHABLE(true);
}
#endif

#ifdef WITH_KECCAK
void keccak_proof(void)
{
    uint64_t state[25];
    pqb_keccak1600_checked(state);
    REACHABLE(true);
}

#if PQB_ROM_SPEED
void keccak_blocks_proof(void)
{
    uint64_t state[25];
    size_t length = any_length();
    is_coarse = true;
    output_start = any_bytes(length);
    pqb_keccak1600_blocks_checked(state, output_start, nondet_unsigned(), length);
    REACHABLE(length == LONGEST_INPUT);
}
#endif

#if PQB_ROM_FAST_RUNS
void shake256_block_proof(void)
{
    uint64_t state[25];
    is_coarse = true;
    pqb_shake256_block_checked(state, nondet_unsigned(), nondet_unsigned());
    REACHABLE(true);
}
#endif
#endif

#ifdef WITH_KECCAK800
void keccak800_proof(void)
{
    uint32_t state[25];
    if (nondet_bool()) {
        pqb_keccak800_checked(state, 12);
        REACHABLE(true);
    } else {
        pqb_keccak800_checked(state, 22);
        REACHABLE(true);
    }
}
#endif

#ifdef WITH_GIMLI
void gimli_proof(void)
{
    uint32_t state[12];
    pqb_gimli_checked(state);
    REACHABLE(true);
}
#endif

void sponge_input_proof(void)
{
    pqb_state state;
    size_t length = any_length();
    pqb_sponge_xor_checked(&state, nondet_size(), any_unaligned_bytes(length), length);
    REACHABLE(length > 8);
}
