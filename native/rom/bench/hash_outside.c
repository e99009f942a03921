/* The four calls of hash.h, done on the host in the machine's own memory. They leave the same
 * bytes in the pqb_hash as the emulated code would, so the two can take turns. The speed
 * build's chains and paths of SHAKE256 and SHA-256 go round those calls, and have one each. */
#include "machine.h"

/* After its state, whose size depends on the build, a pqb_hash is laid out alike everywhere. */
enum {
    TAIL_BYTES = sizeof(pqb_hash) - sizeof(pqb_state),
    ID_AT = offsetof(pqb_hash, id) - sizeof(pqb_state), /* then part, at and squeezing */
    SQUEEZING_AT = offsetof(pqb_hash, squeezing) - sizeof(pqb_state)
};

void pqb_port_sha256(pqb_ctx *ctx, uint32_t state[8], const uint8_t *blocks, size_t count)
{
    (void)ctx;
    for (; count--; blocks += 64)
        pqb_sha256_block(state, blocks);
}

static bool in_software(const pqb_board *board, unsigned id)
{
    return id < PQB_HASH_COUNT && (board->hashes & ~board->engine_hashes) >> id & 1;
}

/* The ROM's PQB_STATE_BYTES. */
static size_t state_bytes_of(const pqb_board *board)
{
    return PQB_STATE_ROOM(board->hashes & ~board->engine_hashes, board->saved_hashes);
}

static bool load(pqb_hash *hash, const pqb_board *board, const uint8_t *theirs)
{
    if (!theirs || theirs[state_bytes_of(board) + SQUEEZING_AT] > 1)
        return false;
    memcpy(&hash->state, theirs, state_bytes_of(board));
    memcpy(&hash->length, theirs + state_bytes_of(board), TAIL_BYTES);
    /* A sponge that has given a whole block waits at its end. */
    return in_software(board, hash->id) &&
           hash->at < pqb_block_bytes(hash->id) + (hash->squeezing && !pqb_is_sha2(hash->id));
}

static bool overlap(uint32_t first, size_t first_bytes, uint32_t second, size_t second_bytes)
{
    return first < second + second_bytes && second < first + first_bytes;
}

/* Whether the emulator must do this call: it is the first of its shape, and may deepen the stack. */
static bool is_kept(pqb_machine *machine, unsigned call, uint32_t argument, uint32_t position)
{
    if (machine->board->outside != PQB_REPEATS)
        return false;
    pqb_call_shape shape = {call, pqb_machine_register(machine, machine->cpu->sp), argument,
                            position};
    size_t slots = sizeof machine->seen / sizeof shape;
    uint32_t key = call + shape.sp + 4 * argument + shape.position;
    pqb_call_shape *slot = &machine->seen[key % slots];
    bool same = !memcmp(slot, &shape, sizeof shape);
    *slot = shape;
    return !same;
}

/* pqb_shake256_block of keccak_speed.h. Arguments that a fault has spoiled are left to the ROM. */
static bool shake256_block(pqb_machine *machine)
{
    uint32_t argument[3];
    for (int i = 0; i < 3; i++)
        argument[i] = pqb_machine_register(machine, machine->cpu->first_argument + i);
    uint32_t lanes_in = argument[1], lanes_out = argument[2];
    uint64_t state[25] = {[16] = UINT64_C(1) << 63};
    uint8_t *theirs = pqb_machine_bytes(machine, argument[0], sizeof state, true);
    if (!theirs || argument[0] % 4 || lanes_in - 1 >= 16 || lanes_out - 1 >= 25 ||
        is_kept(machine, PQB_CALL_SHAKE256_BLOCK, lanes_in, lanes_out))
        return false;
    memcpy(state, theirs, 8 * lanes_in);
    pqb_keccak1600(state);
    memcpy(theirs, state, sizeof state);
    return true;
}

/* pqb_shake256_chain of shake256_chain.h, likewise. A run is a seed, an address and a value. */
static bool shake256_chain(pqb_machine *machine)
{
    uint32_t argument[3];
    for (int i = 0; i < 3; i++)
        argument[i] = pqb_machine_register(machine, machine->cpu->first_argument + i);
    size_t n = machine->board->params.n, run_bytes = 2 * n + 32;
    uint8_t *run = pqb_machine_bytes(machine, argument[0], run_bytes, true);
    if (!run || argument[0] % 4 || run[n + 31] || argument[1] >= argument[2] || argument[2] > 255 ||
        is_kept(machine, PQB_CALL_SHAKE256_CHAIN, 0, 0))
        return false;
    for (uint32_t step = argument[1]; step < argument[2]; step++) {
        pqb_hash hash;
        run[n + 31] = (uint8_t)step;
        pqb_hash_open(&machine->ctx, &hash, PQB_SHAKE256, PQB_CHAINS);
        pqb_hash_update(&machine->ctx, &hash, run, run_bytes);
        pqb_hash_final(&machine->ctx, run + n + 32, n, &hash);
    }
    return true;
}

/* pqb_sha256_words of sha256_speed.c, likewise. */
static bool sha256_words(pqb_machine *machine)
{
    uint32_t state_at = pqb_machine_register(machine, machine->cpu->first_argument);
    uint32_t words_at = pqb_machine_register(machine, machine->cpu->first_argument + 1);
    uint32_t state[8];
    uint8_t block[64], *theirs = pqb_machine_bytes(machine, state_at, sizeof state, true);
    const uint8_t *words = pqb_machine_bytes(machine, words_at, sizeof block, false);
    if (!theirs || !words || (state_at | words_at) % 4 ||
        is_kept(machine, PQB_CALL_SHA256_WORDS, 0, 0))
        return false;
    for (size_t i = 0; i < sizeof block; i++)
        block[i] = words[i ^ 3];
    memcpy(state, theirs, sizeof state);
    pqb_sha256_block(state, block);
    memcpy(theirs, state, sizeof state);
    return true;
}

/* pqb_sha256_chain of sha256_chain.h, likewise. A run is a state, six words of an address, and a
 * value. */
static bool sha256_chain(pqb_machine *machine)
{
    const pqb_params *params = &machine->board->params;
    uint32_t run_at = pqb_machine_register(machine, machine->cpu->first_argument + 1);
    uint32_t steps = pqb_machine_register(machine, machine->cpu->first_argument + 2);
    size_t n = params->n, head_bytes = params->scheme == PQB_LMS ? 23 : 22;
    uint8_t block[64] = {0}, *run = pqb_machine_bytes(machine, run_at, 32 + 24 + n, true);
    if (!run || run_at % 4 || steps - 1 >= 0xffff || is_kept(machine, PQB_CALL_SHA256_CHAIN, 0, 0))
        return false;
    for (size_t i = 0; i < 24; i++)
        block[i] = run[32 + (i ^ 3)];
    /* The ROM adds the value to whatever follows the address, and carries out of the step's bytes. */
    size_t step_bytes = params->scheme == PQB_LMS ? 1 : 2;
    uint8_t *field = block + head_bytes - step_bytes;
    uint64_t step = pqb_load(field, step_bytes);
    if (block[head_bytes] || block[23] || (step + steps) >> 8 * step_bytes)
        return false;
    block[head_bytes + n] = 0x80;
    pqb_store32(block + 60, (uint32_t)(8 * ((params->scheme == PQB_LMS ? 0 : 64) + head_bytes + n)));
    for (; steps; steps--, pqb_store(field, ++step, step_bytes)) {
        uint32_t state[8];
        for (size_t i = 0; i < n; i++)
            block[head_bytes + i] = run[56 + (i ^ 3)];
        memcpy(state, run, sizeof state);
        pqb_sha256_block(state, block);
        memcpy(run + 56, state, n);
    }
    return true;
}

/* pqb_sha256_block, pqb_sha256_blocks or pqb_sha512_block, likewise. */
static bool compress(pqb_machine *machine, size_t block_bytes, size_t count)
{
    uint32_t state_at = pqb_machine_register(machine, machine->cpu->first_argument);
    uint32_t block_at = pqb_machine_register(machine, machine->cpu->first_argument + 1);
    uint8_t *theirs = pqb_machine_bytes(machine, state_at, block_bytes / 2, true);
    const uint8_t *block = pqb_machine_bytes(machine, block_at, block_bytes * count, false);
    pqb_state state;
    if (!theirs || !block || state_at % 4 || !count)
        return false;
    memcpy(&state, theirs, block_bytes / 2);
    if (block_bytes == 64)
        pqb_port_sha256(&machine->ctx, state.w32, block, count);
    else
        pqb_sha512_block(state.w64, block);
    memcpy(theirs, &state, block_bytes / 2);
    return true;
}

/* A sponge's permutation, likewise. Only Keccak-p[800] is told its rounds. */
static bool permute(pqb_machine *machine, unsigned call, size_t state_bytes)
{
    uint32_t state_at = pqb_machine_register(machine, machine->cpu->first_argument);
    uint32_t rounds = pqb_machine_register(machine, machine->cpu->first_argument + 1);
    uint8_t *theirs = pqb_machine_bytes(machine, state_at, state_bytes, true);
    pqb_state state;
    if (!theirs || state_at % 4 || (call == PQB_CALL_KECCAK800 && rounds > 22))
        return false;
    memcpy(&state, theirs, state_bytes);
    if (call == PQB_CALL_KECCAK1600)
        pqb_keccak1600(state.w64);
    else if (call == PQB_CALL_KECCAK800)
        pqb_keccak800(state.w32, rounds);
    else
        pqb_gimli(state.w32);
    memcpy(theirs, &state, state_bytes);
    return true;
}

/* pqb_hash_open, pqb_hash_resume, pqb_hash_update or pqb_hash_final. */
static bool hash_call(pqb_machine *machine, unsigned call)
{
    const pqb_board *board = machine->board;
    size_t size = state_bytes_of(board) + TAIL_BYTES;
    uint32_t argument[4]; /* the first is the context, which a ROM's hashes never read */
    for (int i = 1; i < 4; i++)
        argument[i] = pqb_machine_register(machine, machine->cpu->first_argument + i);
    uint32_t address = argument[call == PQB_CALL_FINAL ? 3 : 1];
    uint8_t *theirs = pqb_machine_bytes(machine, address, size, true), *data;
    pqb_hash hash;
    if (!theirs || is_kept(machine, call, argument[call == PQB_CALL_UPDATE ? 3 : 2],
                           pqb_load32(theirs + state_bytes_of(board) + ID_AT)))
        return false;

    switch ((enum pqb_hash_call)call) {
    case PQB_CALL_INIT:
        /* Only the ROM knows whether the hash of a message is one for its peripheral. */
        if (!in_software(board, argument[2]) || (board->driver && argument[3] == PQB_MESSAGE))
            return false;
        pqb_hash_open(&machine->ctx, &hash, argument[2], argument[3]);
        break;
    case PQB_CALL_RESUME:
        if (overlap(address, size, argument[2], size) ||
            !load(&hash, board, pqb_machine_bytes(machine, argument[2], size, false)))
            return false;
        hash.part = (uint8_t)argument[3];
        break;
    case PQB_CALL_UPDATE:
        data = pqb_machine_bytes(machine, argument[2], argument[3], false);
        if (!data || overlap(address, size, argument[2], argument[3]) ||
            !load(&hash, board, theirs))
            return false;
        pqb_hash_update(&machine->ctx, &hash, data, argument[3]);
        break;
    case PQB_CALL_FINAL:
        data = pqb_machine_bytes(machine, argument[1], argument[2], true);
        if (!data || overlap(address, size, argument[1], argument[2]) ||
            !load(&hash, board, theirs) ||
            (pqb_is_sha2(hash.id) && argument[2] > pqb_block_bytes(hash.id) / 2))
            return false;
        pqb_hash_final(&machine->ctx, data, argument[2], &hash);
        break;
    default: return false;
    }
    memcpy(theirs, &hash.state, state_bytes_of(board));
    memcpy(theirs + state_bytes_of(board), &hash.length, TAIL_BYTES);
    return true;
}

bool pqb_hash_outside(pqb_machine *machine, unsigned call)
{
    switch (call) {
    case PQB_CALL_SHAKE256_BLOCK: return shake256_block(machine);
    case PQB_CALL_SHAKE256_CHAIN: return shake256_chain(machine);
    case PQB_CALL_SHA256_WORDS: return sha256_words(machine);
    case PQB_CALL_SHA256_CHAIN: return sha256_chain(machine);
    case PQB_CALL_SHA256_BLOCK: return compress(machine, 64, 1);
    case PQB_CALL_SHA256_BLOCKS:
        return compress(machine, 64, pqb_machine_register(machine, machine->cpu->first_argument + 2));
    case PQB_CALL_SHA512_BLOCK: return compress(machine, 128, 1);
    case PQB_CALL_KECCAK1600: return permute(machine, call, 200);
    case PQB_CALL_KECCAK800: return permute(machine, call, 100);
    case PQB_CALL_GIMLI: return permute(machine, call, 48);
    default: return hash_call(machine, call);
    }
}
