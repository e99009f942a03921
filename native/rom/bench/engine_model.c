/* The hardware behind the registers of engine.h. It knows only what has crossed the bus. */
#include "../verifier/engine.h"
#include "machine.h"
#include "survey.h"
#include "slh_dsa.h"
#include "xmss.h"

typedef struct {
    pqb_place at;
    uint32_t index, step;
} run_start;

static size_t address_bytes(const pqb_params *params, bool path)
{
    if (params->scheme == PQB_LMS)
        return path ? 22 : 23;
    return params->scheme == PQB_SLH_DSA && pqb_is_sha2(params->hash) ? 22 : 32;
}

/* The reverse of pqb_run_address. */
static void read_address(pqb_machine *machine, run_start *start, bool path)
{
    pqb_ctx *ctx = &machine->ctx;
    const pqb_params *params = ctx->port.params;
    const uint8_t *in = machine->engine.run;
    pqb_place *at = &start->at;

    switch (PQB_SCHEME_OF(params)) {
    case PQB_LMS:
        ctx->seed = in;
        at->leaf = pqb_load32(in + 16);
        start->index = path ? at->leaf - (1u << at->height) : (uint32_t)pqb_load(in + 20, 2);
        start->step = in[22];
        return;
    case PQB_SLH_DSA: pqb_slh_set_seed(ctx, machine->engine.seed); break;
    case PQB_XMSS: pqb_xmss_set_seed(ctx, machine->engine.seed); break;
    case PQB_ML_DSA: return; /* obey refuses its runs */
    }
    bool xmss = params->scheme == PQB_XMSS, compressed = !xmss && pqb_is_sha2(params->hash);
    const uint8_t *words = in + (compressed ? 10 : xmss ? 16 : 20);
    at->layer = in[compressed ? 0 : 3];
    at->tree = pqb_load(words - (compressed ? 9 : 12), 8);
    at->fors = !xmss && words[-1] == PQB_FORS_TREE;
    at->leaf = pqb_load32(words);
    start->index = pqb_load32(words + (path ? 8 : 4));
    start->step = pqb_load32(words + 8);
}

/* The command gives the chain's length, whatever the set's own chains are. */
static void run_chain(pqb_machine *machine, uint8_t *value, const run_start *start)
{
    for (unsigned step = start->step; step < (1u << start->at.lg_w) - 1; step++)
        pqb_step(&machine->ctx, value, &start->at, start->index, step);
}

/* Like hardware, it takes whatever lies in its buffer, however much of that was just written. */
static void finish_run(pqb_machine *machine, pqb_engine_channel *channel)
{
    bool path = channel->command == PQB_CLIMB;
    size_t n = machine->board->params.n;
    uint8_t extent = (uint8_t)channel->argument;
    run_start start = {.at = {.height = extent, .lg_w = extent}};
    const uint8_t *values = machine->engine.run + address_bytes(&machine->board->params, path);
    pqb_tally paid = machine->ctx.port.tally;
    read_address(machine, &start, path);
    memcpy(channel->result, values, n);
    if (path)
        pqb_climb(&machine->ctx, channel->result, &start.at, start.index, values + n);
    else
        run_chain(machine, channel->result, &start);
    machine->ctx.port.tally = paid; /* by tally_run, as the input came */
}

/* A chain starts once its value is in, and each node of a path once its sibling is. This does that
 * work on a copy, if the last `length` bytes began any, so that the clock can charge for it. */
static void tally_run(pqb_machine *machine, const pqb_engine_channel *channel, unsigned length)
{
    bool path = channel->command == PQB_CLIMB;
    size_t n = machine->board->params.n, head = address_bytes(&machine->board->params, path);
    uint8_t extent = (uint8_t)channel->argument, value[PQB_MAX_N] = {0};
    run_start start = {.at = {.height = extent, .lg_w = extent}};
    pqb_tally before = machine->ctx.port.tally;
    if (channel->bytes_in < head + n + path * n || (channel->bytes_in - head) % n >= length)
        return;
    read_address(machine, &start, path);
    machine->ctx.port.tally = before; /* an accelerator keeps the seed's midstate */
    if (path)
        pqb_node(&machine->ctx, value, value, value, &start.at, 1, 0);
    else
        run_chain(machine, value, &start);
}

/* In an engine with one state, both channels lead to that state. A command on one ends the other's
 * hash, and to go on with that is a bus error. */
static void take_state(pqb_machine *machine, pqb_engine_channel *channel, unsigned id)
{
    pqb_engine_channel *channels = machine->engine.channels, *other = &channels[channel == channels];
    channel->one_state = machine->board->one_state_hashes >> id & 1;
    channel->displaced = false;
    other->displaced |= channel->one_state && other->one_state;
}

static bool obey(pqb_machine *machine, pqb_engine_channel *channel, uint32_t word)
{
    unsigned command = word & 0xff, id = word >> 8 & 0xff, argument = word >> 16;
    pqb_hash *kept = &machine->engine.kept[id == PQB_SHA512];
    bool has_runs = machine->board->params.scheme != PQB_ML_DSA;
    if (id >= PQB_HASH_COUNT || !(command == PQB_PREHASH || machine->board->hashes >> id & 1))
        return false;
    if (command == PQB_KEEP && channel->displaced)
        return false;
    take_state(machine, channel, id);
    channel->command = command == PQB_RECALL || command == PQB_PREHASH ? PQB_START : command;
    channel->argument = argument;
    channel->bytes_in = channel->bytes_out = channel->state_words = channel->sha3_rate = 0;
    switch (command) {
    case PQB_START:
        pqb_hash_open(&machine->ctx, &channel->hash, id, 0);
        channel->hash.length = argument;
        return true;
    case PQB_PREHASH: pqb_model_prehash_start(&machine->ctx, channel, id, argument); return true;
    case PQB_KEEP: *kept = channel->hash; return true;
    case PQB_RECALL: channel->hash = *kept; return true;
    case PQB_SEED: return has_runs;
    case PQB_CHAIN: return has_runs && argument <= 8;
    case PQB_CLIMB: return has_runs && argument <= 30;
    default: return false;
    }
}

/* Input that no command waits for is dropped. */
static void take_input(pqb_machine *machine, pqb_engine_channel *channel, uint32_t word,
                       unsigned length)
{
    pqb_engine *engine = &machine->engine;
    bool seed = channel->command == PQB_SEED;
    if (channel->bytes_out)
        return;
    if (channel->sha3_rate) {
        pqb_model_sha3_update(&machine->ctx, channel, (const uint8_t *)&word, length);
    } else if (channel->command == PQB_START) {
        pqb_hash_update(&machine->ctx, &channel->hash, (const uint8_t *)&word, length);
    } else if (channel->bytes_in + length <= (seed ? sizeof engine->seed : sizeof engine->run)) {
        memcpy((seed ? engine->seed : engine->run) + channel->bytes_in, &word, length);
        channel->bytes_in += length;
        if (machine->profile.prices &&
            (channel->command == PQB_CHAIN || channel->command == PQB_CLIMB))
            tally_run(machine, channel, length);
    }
}

static uint32_t give_output(pqb_machine *machine, pqb_engine_channel *channel)
{
    pqb_hash *hash = &channel->hash;
    bool hashing = channel->command == PQB_START, first = !channel->bytes_out;
    uint8_t *word = channel->result + channel->bytes_out % sizeof channel->result;
    uint32_t value;
    if (channel->sha3_rate && first)
        pqb_model_sha3_pad(channel);
    if (hashing && !pqb_is_sha2(hash->id))
        pqb_hash_final(&machine->ctx, word, 4, hash);
    else if (hashing && first)
        pqb_hash_final(&machine->ctx, channel->result, pqb_block_bytes(hash->id) / 2, hash);
    else if (first && (channel->command == PQB_CHAIN || channel->command == PQB_CLIMB))
        finish_run(machine, channel);
    channel->bytes_out += 4;
    memcpy(&value, word, sizeof value);
    return value;
}

static uint32_t *next_state_word(pqb_engine_channel *channel)
{
    return &channel->hash.state.w32[channel->state_words++ % (PQB_STATE_BYTES / 4)];
}

static pqb_engine_channel *channel_at(pqb_machine *machine, uint64_t offset, unsigned size)
{
    uint64_t number = offset / 4 / PQB_CHANNEL_WORDS;
    if (size != 4 || offset % 4 || number >= 2)
        return NULL;
    pqb_engine_channel *channel = &machine->engine.channels[number];
    return channel->displaced && offset / 4 % PQB_CHANNEL_WORDS != PQB_COMMAND ? NULL : channel;
}

uint64_t pqb_bus_read(uc_engine *uc, uint64_t offset, unsigned size, void *user)
{
    pqb_machine *machine = user;
    pqb_engine_channel *channel = channel_at(machine, offset, size);
    unsigned name = offset / 4 % PQB_CHANNEL_WORDS;
    (void)uc;
    machine->profile.words_read++;
    if (!channel || (name != PQB_OUTPUT && name != PQB_STATE)) {
        pqb_machine_stop(machine, PQB_CRASHED);
        return 0;
    }
    uint32_t word = name == PQB_OUTPUT ? give_output(machine, channel) : *next_state_word(channel);
    pqb_clock_access(machine, channel - machine->engine.channels, false);
    return word;
}

void pqb_bus_write(uc_engine *uc, uint64_t offset, unsigned size, uint64_t value, void *user)
{
    pqb_machine *machine = user;
    pqb_engine_channel *channel = channel_at(machine, offset, size);
    unsigned name = offset / 4 % PQB_CHANNEL_WORDS;
    bool is_input = name >= PQB_INPUT_1 && name <= PQB_INPUT_4;
    (void)uc;
    ++*(name == PQB_COMMAND ? &machine->profile.commands : &machine->profile.words_written);
    if (channel && is_input)
        take_input(machine, channel, (uint32_t)value, name - PQB_INPUT_1 + 1);
    else if (channel && name == PQB_STATE)
        *next_state_word(channel) = (uint32_t)value;
    else if (!channel || name != PQB_COMMAND || !obey(machine, channel, (uint32_t)value))
        return pqb_machine_stop(machine, PQB_CRASHED);
    pqb_clock_access(machine, channel - machine->engine.channels, is_input);
}
