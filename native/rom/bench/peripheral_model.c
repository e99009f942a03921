/* A vendor's hash peripheral together with its driver, whose three functions the host does in the
 * emulated code's place. It holds one hash, in the first channel of the machine's engine. */
#include "../verifier/sha2_variants.h"
#include "machine.h"

/* In an undisturbed boot a misuse is a fault of the verifier. After a skip, real hardware might go
 * on, and so does this, since a crash would hide an acceptance. */
static void require(pqb_machine *machine, bool proper)
{
    if (!proper && machine->stage < PQB_SKIPPED)
        pqb_machine_stop(machine, PQB_CRASHED);
}

static pqb_driver_work *work_of(const pqb_machine *machine, const pqb_engine_channel *unit)
{
    return &machine->board->driver->work[unit->hash.id == PQB_SHA512];
}

/* The channel's `command` says whether a hash is open, and its `argument` is the digest's length. */
static bool start(pqb_machine *machine, pqb_engine_channel *unit, uint32_t bits)
{
    unsigned id = bits == 256 ? PQB_SHA256 : PQB_SHA512;
    bool known = (bits == 256 || bits == 384 || bits == 512) && machine->board->driver->hashes >> id & 1;
    require(machine, known && !unit->command);
    if (!known)
        return false;
    pqb_hash_open(&machine->ctx, &unit->hash, id, PQB_MESSAGE);
    if (bits == 384)
        pqb_sha2_variant_start(&unit->hash.state, PQB_ARC_SHA384);
    unit->command = true;
    unit->argument = bits / 8;
    work_of(machine, unit)->hashes++;
    return true;
}

static bool update(pqb_machine *machine, pqb_engine_channel *unit, uint32_t address, uint32_t length)
{
    const uint8_t *data = pqb_machine_bytes(machine, address, length, false);
    require(machine, unit->command && length && !unit->hash.at);
    if (!data) {
        pqb_machine_stop(machine, PQB_CRASHED);
        return false;
    }
    if (machine->on_flash_read && address - machine->board->map.flash < machine->board->flash_bytes)
        machine->on_flash_read(machine->uc, UC_MEM_READ, address, (int)length, 0, machine);
    pqb_hash_update(&machine->ctx, &unit->hash, data, length);
    work_of(machine, unit)->updates++;
    return true;
}

/* With no hash open, it gives the last digest again. */
static bool finish(pqb_machine *machine, pqb_engine_channel *unit, uint32_t address)
{
    uint8_t *digest = pqb_machine_bytes(machine, address, unit->argument, true);
    size_t block = pqb_block_bytes(unit->hash.id);
    require(machine, unit->command && address % 4 == 0);
    if (!digest) {
        pqb_machine_stop(machine, PQB_CRASHED);
        return false;
    }
    if (unit->command) {
        work_of(machine, unit)->blocks += (unit->hash.length + block / 8) / block + 1;
        pqb_hash_final(&machine->ctx, unit->result, unit->argument, &unit->hash);
    }
    unit->command = false;
    memcpy(digest, unit->result, unit->argument);
    return true;
}

void pqb_driver_block(pqb_machine *machine, uint32_t address)
{
    const pqb_driver *driver = machine->board->driver;
    const pqb_processor *cpu = machine->cpu;
    pqb_engine_channel *unit = machine->engine.channels;
    if (machine->outcome ||
        (address != driver->start && address != driver->update && address != driver->finish))
        return;
    uint32_t first = pqb_machine_register(machine, cpu->first_argument);
    uint32_t second = pqb_machine_register(machine, cpu->first_argument + 1);
    uint32_t back = pqb_machine_register(machine, cpu->link), done;
    if (address == driver->start)
        done = start(machine, unit, first);
    else if (address == driver->update)
        done = update(machine, unit, first, second);
    else
        done = finish(machine, unit, first);
    if (address == driver->failing)
        done = unit->command = false;
    if (machine->outcome)
        return;
    pqb_machine_set(machine, cpu->first_argument, done);
    pqb_machine_set(machine, cpu->pc, back);
}
