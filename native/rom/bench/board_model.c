/* Serial flash and fuses, together with their drivers, whose functions the host does in the emulated
 * code's place. Serial flash has the same bytes at the same addresses as the board's mapped flash. */
#include "machine.h"

enum { MOST_READ_BYTES = 160 }; /* as serial.h promises */

/* In an undisturbed boot a misuse is a fault of the verifier. After a skip, a real driver would go
 * on, and so does this, since a crash would hide an acceptance. */
static void require(pqb_machine *machine, bool proper)
{
    if (!proper && machine->stage < PQB_SKIPPED)
        pqb_machine_stop(machine, PQB_CRASHED);
}

/* Past its end, flash reads as erased. */
static bool serial_read(pqb_machine *machine, uint32_t to, uint32_t address, uint32_t length)
{
    const pqb_board *board = machine->board;
    uint8_t *out = pqb_machine_bytes(machine, to, length, true);
    uint32_t offset = address - board->map.flash;
    require(machine, length && length <= MOST_READ_BYTES && offset < board->flash_bytes);
    if (!out) {
        pqb_machine_stop(machine, PQB_CRASHED);
        return false;
    }
    if (machine->on_flash_read && offset < board->flash_bytes)
        machine->on_flash_read(machine->uc, UC_MEM_READ, address, (int)length, 0, machine);
    for (uint32_t i = 0; i < length; i++)
        out[i] = offset + i < board->flash_bytes ? board->flash[offset + i] : 0xff;
    board->stand_ins->reads++;
    board->stand_ins->bytes_read += length;
    return board->stand_ins->failing_from - address >= length;
}

/* A driver computes one address from both arguments, so a wrong index can reach the next slot. */
static uint32_t fuses_word(pqb_machine *machine, uint32_t slot, uint32_t index)
{
    pqb_stand_ins *own = machine->board->stand_ins;
    uint32_t word = slot * own->hash_words + index;
    require(machine, slot < own->slots && index < own->hash_words);
    own->fuse_reads++;
    return word < own->slots * own->hash_words ? own->fuses[1 + word] : 0;
}

void pqb_stand_in_block(pqb_machine *machine, uint32_t address)
{
    pqb_stand_ins *own = machine->board->stand_ins;
    const pqb_processor *cpu = machine->cpu;
    uint32_t argument[3], result = true;
    if (machine->outcome || (address != own->serial_read && address != own->fuses_word &&
                             address != own->fuses_revoked && address != own->passed_test))
        return;
    for (int i = 0; i < 3; i++)
        argument[i] = pqb_machine_register(machine, cpu->first_argument + i);
    if (address == own->serial_read) {
        result = serial_read(machine, argument[0], argument[1], argument[2]);
    } else if (address == own->fuses_word) {
        result = fuses_word(machine, argument[0], argument[1]);
    } else if (address == own->fuses_revoked) {
        own->fuse_reads++;
        result = own->fuses[0];
    }
    if (machine->outcome)
        return;
    /* RV64 keeps a 32-bit value with its sign extended, and Arm ignores the upper half. */
    pqb_machine_set(machine, cpu->first_argument, (uint64_t)(int32_t)result);
    pqb_machine_set(machine, cpu->pc, pqb_machine_register(machine, cpu->link));
}
