/* What makes a campaign on a fitted input quick: see pqb_focus in bench.h. */
#include "machine.h"

static bool in_ram(const pqb_machine *machine, const uint8_t *value, size_t length)
{
    for (size_t at = 0; at + length <= machine->board->ram_bytes; at++)
        if (machine->ram[at] == value[0] && !memcmp(machine->ram + at, value, length))
            return true;
    return false;
}

static bool admits(const pqb_machine *machine, const pqb_gate *gate)
{
    if (gate->argument < 0)
        return in_ram(machine, gate->values, gate->value_bytes);
    uint32_t address = pqb_machine_register(machine, machine->cpu->first_argument + gate->argument);
    const uint8_t *value = pqb_machine_bytes(machine, address, gate->value_bytes, false);
    for (size_t i = 0; value && i < gate->count; i++)
        if (!memcmp(value, gate->values + i * gate->value_bytes, gate->value_bytes))
            return true;
    return false;
}

/* A run that passes one gate is never stopped at another, so that the second pass of a hardened
 * verifier has to reject it by itself. */
void pqb_focus_block(pqb_machine *machine, uint32_t address)
{
    const pqb_focus *focus = machine->board->focus;
    if (machine->stage == PQB_BEFORE_IMAGE && address == focus->image_begins)
        machine->stage = PQB_IN_IMAGE;
    for (const pqb_gate *gate = focus->gates; gate != focus->gates + PQB_GATES; gate++) {
        if (address != gate->function)
            continue;
        if (machine->stage == PQB_IN_IMAGE)
            machine->stage = PQB_AFTER_IMAGE;
        else if (machine->stage == PQB_SKIPPED && admits(machine, gate))
            machine->stage = PQB_PASSED;
        else if (machine->stage == PQB_SKIPPED)
            pqb_machine_stop(machine, PQB_STOPPED);
    }
}

bool pqb_focus_leaves_to_host(const pqb_machine *machine, unsigned call)
{
    if (machine->stage == PQB_IN_IMAGE)
        return call >= PQB_CALL_SHA256_BLOCK && !machine->board->focus->with_rounds;
    return machine->stage >= PQB_SKIPPED || machine->board->outside;
}
