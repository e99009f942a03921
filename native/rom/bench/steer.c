/* A boot at a digest of our choosing.
 *
 * A deadline is held to a number of chain steps that one digest in millions, or in billions,
 * passes. No search finds such a digest in the time of a report. So the bench writes the value that
 * each one-time key is to sign over the one that was computed, and makes each comparison come out
 * equal. The binary is untouched, and runs as it would on a valid signature with those values. */
#include "machine.h"

static void *argument(const pqb_machine *machine, int place, size_t length, bool write)
{
    uint32_t address = pqb_machine_register(machine, machine->cpu->first_argument + place);
    return pqb_machine_bytes(machine, address, length, write);
}

static void replace(pqb_machine *machine, void *computed, const void *wanted, size_t length)
{
    if (computed && wanted)
        memmove(computed, wanted, length);
    else
        pqb_machine_stop(machine, PQB_CRASHED);
}

static void enter(const pqb_machine *machine, unsigned phase)
{
    pqb_steering *steering = machine->board->steering;
    steering->cycles[steering->phase] += machine->clock.now - steering->phase_began;
    steering->phase = phase;
    steering->phase_began = machine->clock.now;
}

void pqb_steer(pqb_machine *machine, uint32_t address)
{
    pqb_steering *steering = machine->board->steering;
    size_t n = machine->board->params.n;
    if (address == steering->wots_init) {
        const pqb_place *at = argument(machine, 2, sizeof *at, false);
        const uint8_t *value = at ? steering->signed_values + at->layer * n : NULL;
        replace(machine, argument(machine, 3, n, true), value, n);
        enter(machine, PQB_PHASE_KEYS);
    } else if (address == steering->ground) {
        size_t length = pqb_machine_register(machine, machine->cpu->first_argument + 2);
        if (pqb_machine_register(machine, machine->cpu->first_argument + 3)) {
            replace(machine, argument(machine, 1, length, true), steering->md, length);
        } else {
            const uint8_t *value = steering->signed_values + steering->layer++ * n;
            replace(machine, argument(machine, 1, n, true), value, n);
            enter(machine, PQB_PHASE_KEYS);
        }
    } else if (address == steering->climb && steering->phase == PQB_PHASE_KEYS) {
        enter(machine, PQB_PHASE_PATHS);
    } else if (address == steering->match) {
        size_t length = pqb_machine_register(machine, machine->cpu->first_argument + 3);
        replace(machine, argument(machine, 1, length, true), argument(machine, 2, length, false),
                length);
        steering->layer = 0; /* for the next pass */
        enter(machine, PQB_PHASE_REST);
    }
}
