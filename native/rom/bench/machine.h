/* What the files of the bench share. */
#ifndef PQB_MACHINE_H
#define PQB_MACHINE_H

#include "bench.h"
#include "unicorn_api.h"
#include "verify.h"

enum { PQB_MOST_REGISTERS = 32, PQB_MOST_RUN_BYTES = 32 + 31 * PQB_MAX_N };
enum { PQB_XPSR_IT_BITS = 0x0600fc00 };

typedef struct {
    pqb_hash hash;
    uint8_t result[PQB_MAX_N];
    uint32_t command, argument;
    uint32_t bytes_in, bytes_out, state_words;
    uint32_t sha3_rate; /* or 0 */
    uint32_t one_state, displaced; /* whether its hash is of such an engine, and has lost it */
} pqb_engine_channel;

/* All that the engine remembers. It holds no pointer, so it can be copied and compared. */
typedef struct {
    pqb_engine_channel channels[2];
    pqb_hash kept[PQB_MIDSTATES];
    uint8_t seed[PQB_MAX_N], run[PQB_MOST_RUN_BYTES];
} pqb_engine;

/* All that decides the path of a hash call, and how deep it goes. */
typedef struct {
    uint32_t call, sp, argument, position;
} pqb_call_shape;

/* Unicorn's names for a processor and its registers. */
typedef struct {
    uc_arch arch;
    uc_mode mode;
    int pc, sp, link, first_argument;
    uint32_t thumb; /* the low bit of a code address */
    int count, registers[PQB_MOST_REGISTERS]; /* all that the code can change, but the pc */
} pqb_processor;

/* Times are in cycles since reset. */
typedef struct {
    uint64_t now; /* at the end of the block in hand or, with wait states, of the one before */
    uint64_t core_free, channel_done[2];
    pqb_block *block;
    uint32_t jump_out, next; /* of that block: what a jump adds, and the address after it */
    uint32_t instruction;    /* the address of the one in hand, where there is an engine */
    struct pqb_fetch *fetch; /* where flash has wait states, and else NULL */
} pqb_clock;

/* Where a machine is, in the terms of its board's pqb_focus. */
enum pqb_stage_of_focus { PQB_BEFORE_IMAGE, PQB_IN_IMAGE, PQB_AFTER_IMAGE, PQB_SKIPPED, PQB_PASSED };

typedef struct pqb_machine {
    const pqb_board *board;
    const pqb_processor *cpu;
    uc_engine *uc;
    uint8_t *ram;
    pqb_engine engine;
    pqb_ctx ctx; /* for the hashing that is done on the host */
    pqb_call_shape seen[251];
    pqb_profile profile;
    pqb_clock clock;
    int outcome;
    unsigned stage; /* enum pqb_stage_of_focus */
    /* Called at the board's checkpoint, or NULL. */
    void (*checkpoint)(struct pqb_machine *machine);
    /* Is told of the flash that a driver reads, with the machine as its last argument; or NULL. */
    uc_cb_hookmem_t on_flash_read;
} pqb_machine;

/* Leaves the machine as it is at reset. It must be closed even if this fails. */
bool pqb_machine_open(pqb_machine *machine, const pqb_board *board);
void pqb_machine_close(pqb_machine *machine);

int pqb_machine_run(pqb_machine *machine, uint32_t from);
void pqb_machine_stop(pqb_machine *machine, int outcome);

/* The host's view of `length` bytes of the machine's memory, or NULL if it lacks any of them. */
uint8_t *pqb_machine_bytes(const pqb_machine *machine, uint32_t address, size_t length, bool write);

/* Unicorn moves as many bytes as the register has. Every address here has only 32 bits. */
static inline uint32_t pqb_machine_register(const pqb_machine *machine, int name)
{
    uint64_t value = 0;
    uc_reg_read(machine->uc, name, &value);
    return (uint32_t)value;
}

static inline bool pqb_machine_set(const pqb_machine *machine, int name, uint64_t value)
{
    return !uc_reg_write(machine->uc, name, &value);
}

/* On a miss of its TLB or a hooked read inside an IT block, Unicorn 2.1.4 writes out ITSTATE and never
 * clears it, so the next block of code would turn conditional. */
void pqb_machine_clear_it_state(const pqb_machine *machine);

/* Does the call that the machine is entering. False, with nothing done, if it is not the
 * host's to do, or if a glitch has left arguments whose result only the emulated code can tell. */
bool pqb_hash_outside(pqb_machine *machine, unsigned call);

/* On entering the block of code at `address`, on a board that has a focus. */
void pqb_focus_block(pqb_machine *machine, uint32_t address);

/* Whether, on such a board, the host may do this pqb_hash_call now. */
bool pqb_focus_leaves_to_host(const pqb_machine *machine, unsigned call);

/* On entering the block of code at `address`, in a boot that has steering. */
void pqb_steer(pqb_machine *machine, uint32_t address);

/* On entering the block of code at `address`, on a board that has a driver. */
void pqb_driver_block(pqb_machine *machine, uint32_t address);

/* The same, on a board that has stand-ins. */
void pqb_stand_in_block(pqb_machine *machine, uint32_t address);

/* What PQB_PREHASH starts. */
void pqb_model_prehash_start(pqb_ctx *ctx, pqb_engine_channel *channel, unsigned id, unsigned arc);
void pqb_model_sha3_update(pqb_ctx *ctx, pqb_engine_channel *channel, const uint8_t *in,
                           size_t length);
void pqb_model_sha3_pad(pqb_engine_channel *channel);

/* The hooks of a run that is profiled. */
void pqb_clock_block(pqb_machine *machine, uint32_t address, uint32_t size);
void pqb_clock_instruction(uc_engine *uc, uint64_t address, uint32_t size, void *machine);

void pqb_clock_flash_read(uc_engine *uc, uc_mem_type type, uint64_t address, int size,
                          int64_t value, void *machine);

/* Pays for what is left of the last block. */
void pqb_clock_stop(pqb_machine *machine);

/* Ends a bus access. The compressions in the tally of machine->ctx are the work that it began. */
void pqb_clock_access(pqb_machine *machine, unsigned channel, bool is_input);

/* The engine's side of the bus, as Unicorn calls it. A misuse is a bus error. */
uint64_t pqb_bus_read(uc_engine *uc, uint64_t offset, unsigned size, void *machine);
void pqb_bus_write(uc_engine *uc, uint64_t offset, unsigned size, uint64_t value, void *machine);

#endif
