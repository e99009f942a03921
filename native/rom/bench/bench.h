/* The bench: Unicorn with its hooks in C, where they cost a hundredth of Python's.
 * Less its preprocessor lines, this file is also the cffi declarations. */
#ifndef PQB_BENCH_H
#define PQB_BENCH_H

#include "pqboot_params.h"

enum pqb_memory_map {
    PQB_ENGINE_AT = 0x40000000,
    PQB_PAGE_BYTES = 4096,
    /* pqb_boot's return address, which rejects, lies this far before a map's `start`. In the same page,
     * a stray write of zeros over its low bytes would turn it into the entry, as in no real ROM. */
    PQB_RETURN_BEFORE = 0x10,
    PQB_HEADROOM_BYTES = 512 /* RAM above the first frame, without which crashes hide accepts */
};

/* Where a board has its memories, each at the start of a page. A binary's linker decides that. */
typedef struct {
    uint32_t rom;
    uint32_t start; /* the next stage's entry: to come here is to accept */
    uint32_t flash; /* a pqb_stage and all that it points to; never executable */
    uint32_t ram;
    uint32_t global_pointer; /* RISC-V's gp */
} pqb_map;

/* Those of 64 bits can only be run, with no hashing on the host and no glitches. */
enum pqb_architecture { PQB_THUMB, PQB_RISCV32, PQB_ARM64, PQB_RISCV64 };

enum pqb_outcome {
    PQB_UNDECIDED,
    PQB_ACCEPTED,
    PQB_REJECTED,
    PQB_CRASHED,
    PQB_STRAYED, /* a jump into flash or RAM, which crashes only because neither may execute */
    PQB_HUNG,
    PQB_STOPPED /* by the bench, at a pqb_gate */
};

/* Which calls of the software hashes are done on the host. A repeat is a call that takes the same
 * path at the same depth as an earlier one, and so cannot move the stack's peak. */
enum pqb_outside { PQB_NO_CALLS, PQB_REPEATS, PQB_ALL_CALLS };

enum pqb_hash_call {
    PQB_CALL_INIT,
    PQB_CALL_RESUME,
    PQB_CALL_UPDATE,
    PQB_CALL_FINAL,
    PQB_CALL_SHAKE256_BLOCK,
    PQB_CALL_SHAKE256_CHAIN,
    PQB_CALL_SHA256_WORDS,
    PQB_CALL_SHA256_CHAIN,
    /* Only a board with a pqb_focus leaves the rest to the host. */
    PQB_CALL_SHA256_BLOCK,
    PQB_CALL_SHA256_BLOCKS,
    PQB_CALL_SHA512_BLOCK,
    PQB_CALL_KECCAK1600,
    PQB_CALL_KECCAK800,
    PQB_CALL_GIMLI,
    PQB_CALLS
};

/* The parts of a pass: its one-time keys, the paths above them, and all else. */
enum pqb_phase { PQB_PHASE_REST, PQB_PHASE_KEYS, PQB_PHASE_PATHS, PQB_PHASES };

/* What steer.c changes in a boot, and what it sees on the way. */
typedef struct {
    /* Of pqb_wots_init, pqb_port_ground, pqb_port_climb and pqb_port_match; or 0. */
    uint32_t wots_init, ground, climb, match;
    const uint8_t *signed_values; /* n bytes for each layer, from the bottom */
    const uint8_t *md;            /* compact SPHINCS+: the few-time part of the message digest */
    unsigned layer;               /* compact SPHINCS+: that of the next digest */
    unsigned phase;
    uint64_t phase_began, cycles[PQB_PHASES]; /* the phase that ends the boot is not added */
} pqb_steering;

/* A function at whose entry a run shows whether it has the values of the valid boot. */
typedef struct {
    uint32_t function; /* or 1, where no code begins */
    int argument;      /* that points to the value, or -1 for a value that may be anywhere in RAM */
    const uint8_t *values;
    size_t count, value_bytes;
} pqb_gate;

enum { PQB_GATES = 4 };

/* How a fitted input is glitched. The boot that is traced emulates the hashing from `image_begins`
 * to the next gate. A run that has had its skip leaves all hashing to the host, and is stopped if
 * the first gate that it comes to finds none of its values. */
typedef struct {
    uint32_t image_begins; /* the address of pqb_rom_update, or 1 to emulate no more than usual */
    int with_rounds;       /* whether that takes in the compression function or the permutation */
    pqb_gate gates[PQB_GATES];
} pqb_focus;

typedef struct {
    uint64_t hashes, updates, blocks;
} pqb_driver_work;

/* The user's driver of a hash peripheral, for which peripheral_model.c stands in. */
typedef struct {
    uint32_t start, update, finish; /* their addresses */
    uint32_t failing;               /* one of those that does its work and then returns false */
    unsigned hashes;                /* a mask of the pqb_hash_ids that the peripheral has */
    pqb_driver_work work[2];        /* of SHA-256 and of SHA-512, since they were last cleared */
} pqb_driver;

/* The other functions that the host does in the emulated code's place: see board_model.c. An address
 * is 1 where there is no such function. */
typedef struct {
    uint32_t serial_read, fuses_word, fuses_revoked;
    uint32_t passed_test;  /* pqb_rom_self_test, in a boot that leaves it out */
    uint32_t failing_from; /* a read of this address of flash does its work and then returns false */
    const uint32_t *fuses; /* the mask of revoked slots, and then the hash in each slot */
    uint32_t slots, hash_words;
    uint64_t reads, bytes_read, fuse_reads; /* since they were last cleared */
} pqb_stand_ins;

/* A ROM and its inputs. Each size is a whole number of pages. */
typedef struct {
    pqb_params params;
    unsigned architecture;
    int model; /* Unicorn's number for the processor */
    int uses_floats; /* whether the code keeps anything in Arm's d0 to d15 */
    pqb_map map;
    uint8_t *rom, *flash;
    const uint8_t *ram; /* as it is at reset */
    size_t rom_bytes, flash_bytes, ram_bytes;
    uint32_t entry;
    uint32_t register_fill;         /* what the caller of pqb_boot has left in the registers */
    uint32_t hash_calls[PQB_CALLS]; /* the addresses of pqb_hash_open and the others, or 1 */
    uint32_t checkpoint;            /* of a function that is called all through a boot */
    unsigned hashes, saved_hashes;  /* the ROM's PQB_HASHES and PQB_SAVED_HASHES */
    unsigned engine_hashes;         /* with the top bit for a pre-hash */
    unsigned one_state_hashes;      /* those whose engine holds one hash at a time */
    uint32_t block_cycles[PQB_HASH_COUNT]; /* what the engine takes for a block of each hash */
    unsigned outside;     /* enum pqb_outside */
    uint64_t most_blocks; /* of code, after which a run has hung */
    pqb_steering *steering; /* or NULL */
    const pqb_focus *focus; /* or NULL */
    pqb_driver *driver;     /* or NULL */
    pqb_stand_ins *stand_ins; /* or NULL */
} pqb_board;

/* A profile's `memory`, and how the processor fetches from it. */
typedef struct {
    uint32_t wait_states, line_bytes, prefetch, cache_bytes, cache_ways;
    uint32_t words_ahead;     /* that its queue holds; with 0, it asks for each as it needs it */
    uint32_t ibex_cache;      /* whether the cache is Ibex's, which then takes the queue's place */
    uint32_t writeback_stage; /* whether the instruction after a load is decoded while that waits */
} pqb_memory;

/* One instruction. Its cycles include the `interlock`, in which it waits for a load's result. */
typedef struct {
    uint8_t bytes, cycles, interlock;
} pqb_op;

/* What the block of code that begins at an address costs. */
typedef struct {
    uint32_t instructions; /* 0 until it is priced */
    uint32_t cycles, jump_in, jump_out;
    uint32_t after; /* the cycles that follow the instruction at this address, within its block */
    const pqb_op *ops; /* one for each of its instructions */
} pqb_price;

/* What a boot spent in that block. */
typedef struct {
    uint64_t runs, cycles, waits; /* the cycles include the waits for the engine */
    uint32_t bytes;
} pqb_block;

typedef struct {
    uint64_t blocks;
    uint32_t last_block, last_page_miss; /* addresses, which tell where a run crashed */
    uint64_t commands, words_written, words_read;
    /* Both have an entry for each halfword of ROM. Without prices, a boot is not timed. */
    pqb_block *by_address;
    const pqb_price *prices;
    void (*price_block)(uint32_t address, uint32_t bytes); /* fills in one that is missing */
    const pqb_memory *memory; /* or NULL for no wait states */
} pqb_profile;

/* Must come before any boot. `address_of` gives that of a function in Unicorn's library, or 0.
 * Returns 0 unless the library is the version that the bench was written for. */
int pqb_bench_link(uintptr_t (*address_of)(const char *name));

/* Each of these three returns a pqb_outcome, which is PQB_UNDECIDED if Unicorn would not start. */

/* One boot. `ram` receives the RAM as it is left. */
int pqb_bench_run(pqb_profile *profile, uint8_t *ram, const pqb_board *board);

/* Lists the instructions of a boot, as far as `most`. `count` may come out greater. Unless
 * `first_reads` is NULL, it gets for each byte of flash the number of instructions that had begun
 * when the emulated code first read it. It must come in as zeros. */
int pqb_bench_trace(uint32_t *addresses, size_t *count, size_t most, uint32_t *first_reads,
                    const pqb_board *board);

/* The machine that runs on after each skip. In unrolled code, translating from each new address takes
 * longer than the run, so one runner serves all the boards that have its ROM and its sizes of memory.
 * It is NULL if Unicorn would not start. */
typedef struct pqb_runner pqb_runner;
pqb_runner *pqb_bench_open_runner(const pqb_board *board);
void pqb_bench_close_runner(pqb_runner *runner);

/* For each of the rising positions `when` in that list, the outcome of skipping that instruction.
 * Without `skip`, the boot is stopped and resumed there all the same: the control. */
int pqb_bench_glitch(uint8_t *outcomes, const uint32_t *when, size_t count, int skip,
                     pqb_runner *runner, const pqb_board *board);

/* One boot, whose checkpoint must be where a pass begins. In each pass but the first
 * `steady_passes`, a byte of flash that has been read `after` times turns into that of `later`.
 * `most_reads` gets, for each byte, the most that one pass made. */
int pqb_bench_watch_flash(uint32_t *most_reads, const uint8_t *later, uint32_t after,
                          uint32_t steady_passes, const pqb_board *board);

/* What, if anything, is wrong with a specimen. Each leaves the rest of it valid. */
enum pqb_flaw {
    PQB_FLAWLESS,
    PQB_FIRST_BYTE, /* of the value that is compared last */
    PQB_LAST_BYTE,
    PQB_CHAIN_AHEAD, /* one chain value is a step further than its digit says */
    PQB_LONG_RESPONSE, /* ML-DSA: one coefficient of z is the least that is too large */
    /* A specimen that the caller has edited. Only what follows from those bytes is worked out. */
    PQB_AS_EDITED,
    PQB_NO_CHALLENGE /* ML-DSA: as edited, and right only for a verifier that takes c t1 as zero */
};

/* Turns a well-formed key and signature of random bytes into a pair that is valid for `message`.
 * SLH-DSA builds 2^lg_leaves leaves, and tries randomizers until one of them is chosen.
 * Returns 0 if it could not. */
int pqb_bench_specimen(uint8_t *public_key, uint8_t *signature, const pqb_params *params,
                       const uint8_t *message, size_t message_bytes, unsigned lg_leaves,
                       unsigned flaw);

enum { PQB_SURVEY_VALUE_BYTES = 64 };

/* A chain of a one-time signature. Offsets are into the signature. Past 255 steps, only the last is
 * counted and kept. */
typedef struct {
    uint32_t offset, number, lg_w, steps; /* the steps are those that the verifier takes */
    uint8_t signed_value[PQB_SURVEY_VALUE_BYTES]; /* whose digits the one-time key signs */
    uint8_t values[256 * PQB_SURVEY_VALUE_BYTES]; /* n bytes after 0 steps, after 1, and so on */
} pqb_seen_chain;

/* An authentication path, and the place of its tree. */
typedef struct {
    uint32_t offset, height, index, leaf;
    uint64_t tree;
    int few_time;
    uint8_t start[PQB_SURVEY_VALUE_BYTES], root[PQB_SURVEY_VALUE_BYTES];
} pqb_seen_path;

/* What a verifier meets on its way through a signature, told in that order. */
typedef struct {
    /* The hash that is about to take the message: its id, its pqb_state and the bytes so far. */
    void (*message)(unsigned id, const uint8_t *state, size_t absorbed);
    void (*chain)(const pqb_seen_chain *chain);
    void (*path)(const pqb_seen_path *path);
    /* In PORS+FP's tree, a leaf or node that the verifier has made and is about to hash. */
    void (*node)(const uint8_t *value);
    /* In BGS-CC, the value at the start of a walk and after one step, or again if it has none. */
    void (*walk)(const uint8_t *start, const uint8_t *next);
} pqb_survey;

/* Verifies, and tells `survey` of each part. Returns 0 unless the signature is valid. */
int pqb_bench_survey(const pqb_survey *survey, const pqb_params *params, const uint8_t *public_key,
                     const uint8_t *signature, const uint8_t *message, size_t message_bytes);

/* In the FORS tree of `path`, the node `height` above leaf `index`. `opening` is that leaf's private
 * value, and then its siblings. */
void pqb_bench_fors_node(uint8_t *node, const pqb_params *params, const uint8_t *public_key,
                         const pqb_seen_path *path, uint32_t index, unsigned height,
                         const uint8_t *opening);

/* The pqb_state, of 200 bytes, with which the pre-hash of this arc begins. `id` is SHA-2's. */
void pqb_bench_prehash_start(uint8_t *state, unsigned id, unsigned arc);

#endif
