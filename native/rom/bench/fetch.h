/* Time on a chip whose flash has wait states. docs/accuracy.md describes the model.
 *
 * Every time is a cycle's number. A word that is requested in one cycle arrives in the next at the
 * soonest, and its instruction begins in the cycle after that. Nothing here steps through cycles:
 * each request is worked out when something depends on it, and they are kept in order of time. */
#ifndef PQB_FETCH_H
#define PQB_FETCH_H

#include <stdbool.h>

#include "bench.h"

#define PQB_NEVER UINT64_MAX
#define PQB_NO_LINE UINT32_MAX

static inline uint64_t pqb_later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* ---- The flash controller, and the plain cache that may stand before it: controller.c ---- */

typedef struct {
    uint32_t line;
    uint64_t ready;
} pqb_line_buffer;

typedef struct {
    const pqb_memory *memory;
    unsigned lg_line_bytes;
    uint64_t free;          /* when the next read of a line can begin */
    uint64_t prefetch_from; /* when `code` took its line */
    pqb_line_buffer code, ahead, data;
} pqb_controller;

void pqb_controller_reset(pqb_controller *flash, const pqb_memory *memory);

/* Each returns when a word arrives that is requested at `time`. */
uint64_t pqb_controller_code(pqb_controller *flash, uint32_t address, uint64_t time);
uint64_t pqb_controller_data(pqb_controller *flash, uint32_t address, uint64_t time);

/* The same through a cache. `tags` has the lines of each set, from the most recently used. */
uint64_t pqb_controller_cached(pqb_controller *flash, uint32_t *tags, uint32_t address,
                               uint64_t time);

/* ---- Ibex's instruction cache, which fetches ahead for itself: ibex_cache.c ---- */

enum { PQB_IBEX_LINE_BYTES = 8, PQB_FILL_BUFFERS = 4 };

typedef struct {
    uint32_t line, *tag; /* where a line that missed will go; NULL after a hit */
    unsigned word, requests; /* the next to request, and how many are left */
    uint64_t looked_up, requests_from, ready[2];
    uint64_t filled, emptied; /* it is free from the later of these, each PQB_NEVER until known */
} pqb_fill_buffer;

typedef struct {
    pqb_controller *flash;
    uint32_t *tags;
    uint32_t set_mask, victim;
    uint32_t next_word; /* to look up */
    uint64_t last_jump, last_taken, next_lookup, bus_free;
    unsigned requests; /* of all the buffers */
    pqb_fill_buffer buffers[PQB_FILL_BUFFERS];
    pqb_fill_buffer *by_line[PQB_FILL_BUFFERS]; /* of the latest lines, by their low bits */
} pqb_ibex_cache;

void pqb_ibex_reset(pqb_ibex_cache *cache, pqb_controller *flash, uint32_t *tags);
void pqb_ibex_jump(pqb_ibex_cache *cache, uint32_t word, uint64_t time);
void pqb_ibex_run_until(pqb_ibex_cache *cache, uint64_t time);

/* Hands over the next word, whose instruction could begin at `time`. Returns when it can. */
uint64_t pqb_ibex_take(pqb_ibex_cache *cache, uint32_t word, uint64_t time);

/* ---- The processor: fetch.c ---- */

enum { PQB_QUEUE_SLOTS = 4 }; /* more than any words_ahead */

typedef struct pqb_fetch {
    const pqb_memory *memory;
    pqb_controller flash;
    pqb_ibex_cache ibex;

    /* The queue of any other fetch unit. A word is an address over 4, and its low bits its slot. */
    uint32_t next_word;
    uint64_t arrives[PQB_QUEUE_SLOTS], has_room[PQB_QUEUE_SLOTS], last_grant, bus_free;

    const pqb_op *op;  /* the next instruction, */
    uint32_t address, end; /* its address, and the end of its block */
    uint32_t unused;       /* the first word that no instruction has used yet */
    uint64_t access;       /* when the instruction in hand can next use the data bus */
    uint64_t done;         /* when it ends */
    uint64_t load_wait;    /* what its load makes the next one wait, in a writeback stage */
    uint32_t tags[];
} pqb_fetch;

/* Returns a processor at reset, with an empty cache, for free() to release; or NULL. */
pqb_fetch *pqb_fetch_new(const pqb_memory *memory);

/* Enters a block, once the last has been run to its end. `jump_cycles` count only after a jump. */
void pqb_fetch_enter(pqb_fetch *core, uint32_t address, uint32_t bytes, const pqb_op *ops,
                     uint32_t jump_cycles);

/* Runs the instructions of the block as far as the one at `address`, and that one too. */
void pqb_fetch_run(pqb_fetch *core, uint32_t address);

/* The instruction in hand reads a word of flash. */
void pqb_fetch_load(pqb_fetch *core, uint32_t address);

#endif
