/* One emulated chip, watched by a hook at the start of each block of code. */
#include "machine.h"

#include <stdlib.h>

#include "fetch.h"

#ifdef _WIN32 /* whose C runtime has no aligned_alloc, since its free could not take the result */
#include <malloc.h>
#define ALLOCATE_PAGES(bytes) _aligned_malloc(bytes, PQB_PAGE_BYTES)
#define FREE_PAGES _aligned_free
#else
#define ALLOCATE_PAGES(bytes) aligned_alloc(PQB_PAGE_BYTES, bytes)
#define FREE_PAGES free
#endif

#define ARM(name) UC_ARM_REG_##name
#define R(number) (UC_ARM_REG_R0 + (number))
#define X(number) (UC_RISCV_REG_X0 + (number))

static const pqb_processor processors[] = {
    [PQB_THUMB] = {UC_ARCH_ARM, UC_MODE_THUMB, ARM(PC), ARM(SP), ARM(LR), R(0), 1, 16,
                   {ARM(XPSR), R(0), R(1), R(2), R(3), R(4), R(5), R(6), R(7), R(8), R(9), R(10),
                    R(11), R(12), ARM(SP), ARM(LR)}},
    [PQB_RISCV32] = {UC_ARCH_RISCV, UC_MODE_RISCV32, UC_RISCV_REG_PC, X(2), X(1), X(10), 0, 31,
                     {X(1),  X(2),  X(3),  X(4),  X(5),  X(6),  X(7),  X(8),  X(9),  X(10), X(11),
                      X(12), X(13), X(14), X(15), X(16), X(17), X(18), X(19), X(20), X(21), X(22),
                      X(23), X(24), X(25), X(26), X(27), X(28), X(29), X(30), X(31)}},
    [PQB_ARM64] = {UC_ARCH_ARM64, UC_MODE_ARM, UC_ARM64_REG_PC, UC_ARM64_REG_SP, UC_ARM64_REG_LR,
                   UC_ARM64_REG_X0, 0, 0, {0}},
    [PQB_RISCV64] = {UC_ARCH_RISCV, UC_MODE_RISCV64, UC_RISCV_REG_PC, X(2), X(1), X(10), 0, 0, {0}},
};

void pqb_machine_stop(pqb_machine *machine, int outcome)
{
    if (!machine->outcome)
        machine->outcome = outcome;
    uc_emu_stop(machine->uc);
}

static uint8_t *within(uint8_t *memory, size_t size, uint32_t offset, size_t length)
{
    return offset <= size && length <= size - offset ? memory + offset : NULL;
}

uint8_t *pqb_machine_bytes(const pqb_machine *machine, uint32_t address, size_t length, bool write)
{
    const pqb_board *board = machine->board;
    if (write || address - board->map.ram < board->ram_bytes)
        return within(machine->ram, board->ram_bytes, address - board->map.ram, length);
    if (address - board->map.flash < board->flash_bytes)
        return within(board->flash, board->flash_bytes, address - board->map.flash, length);
    return within(board->rom, board->rom_bytes, address - board->map.rom, length);
}

static void on_hash_call(pqb_machine *machine, unsigned call)
{
    const pqb_board *board = machine->board;
    bool for_host = board->focus ? pqb_focus_leaves_to_host(machine, call)
                                 : board->outside && call < PQB_CALL_SHA256_BLOCK;
    if (!machine->outcome && for_host && pqb_hash_outside(machine, call)) {
        uint32_t back = pqb_machine_register(machine, machine->cpu->link);
        pqb_machine_set(machine, machine->cpu->pc, back);
    }
}

static void on_block(uc_engine *uc, uint64_t address, uint32_t size, void *user)
{
    pqb_machine *machine = user;
    pqb_profile *profile = &machine->profile;
    const pqb_board *board = machine->board;
    (void)uc;

    if (address - board->map.rom >= board->rom_bytes) {
        uint64_t before = board->map.start - address;
        return pqb_machine_stop(machine, before == 0                   ? PQB_ACCEPTED
                                         : before == PQB_RETURN_BEFORE ? PQB_REJECTED
                                                                       : PQB_CRASHED);
    }
    profile->last_block = (uint32_t)address;
    if (++profile->blocks > board->most_blocks)
        return pqb_machine_stop(machine, PQB_HUNG);
    if (profile->by_address)
        pqb_clock_block(machine, (uint32_t)address, size);
    if (address == board->checkpoint && machine->checkpoint)
        machine->checkpoint(machine);
    if (board->focus)
        pqb_focus_block(machine, (uint32_t)address);
    if (board->steering)
        pqb_steer(machine, (uint32_t)address);
    if (board->driver)
        pqb_driver_block(machine, (uint32_t)address);
    if (board->stand_ins)
        pqb_stand_in_block(machine, (uint32_t)address);
    for (unsigned call = 0; call < PQB_CALLS; call++)
        if (address == board->hash_calls[call])
            on_hash_call(machine, call);
}

void pqb_machine_clear_it_state(const pqb_machine *machine)
{
    if (machine->cpu->thumb) {
        uint32_t xpsr = pqb_machine_register(machine, ARM(XPSR)) & ~(uint32_t)PQB_XPSR_IT_BITS;
        uc_reg_write(machine->uc, ARM(XPSR), &xpsr);
    }
}

/* Unicorn stores several times faster to a page that its TLB knows will never execute. */
static bool on_tlb_miss(uc_engine *uc, uint64_t address, uc_mem_type access, uc_tlb_entry *entry,
                        void *user)
{
    pqb_machine *machine = user;
    const pqb_board *board = machine->board;
    bool is_written = address - board->map.ram < board->ram_bytes ||
                      address - PQB_ENGINE_AT < PQB_PAGE_BYTES;
    bool is_code = !is_written && address - board->map.flash >= board->flash_bytes;
    (void)uc;
    machine->profile.last_page_miss = (uint32_t)address;
    entry->paddr = address;
    entry->perms = UC_PROT_READ | (is_code ? UC_PROT_EXEC : 0) | (is_written ? UC_PROT_WRITE : 0);
    if (access == UC_MEM_FETCH && !is_code &&
        pqb_machine_bytes(machine, (uint32_t)address, 1, false))
        pqb_machine_stop(machine, PQB_STRAYED);
    if (access != UC_MEM_FETCH)
        pqb_machine_clear_it_state(machine);
    return true;
}

/* With exits enabled and none set, Unicorn keeps its translations from one run to the next. */
static bool configure(pqb_machine *machine)
{
    uc_engine *uc = machine->uc;
    return !uc_ctl(uc, PQB_SETTING(UC_CTL_CPU_MODEL), machine->board->model) &&
           !uc_ctl(uc, PQB_SETTING(UC_CTL_TCG_BUFFER_SIZE), 1 << 27) &&
           !uc_ctl(uc, PQB_SETTING(UC_CTL_UC_USE_EXITS), 1) &&
           !uc_ctl(uc, PQB_SETTING(UC_CTL_TLB_TYPE), UC_TLB_VIRTUAL);
}

static bool map_memory(pqb_machine *machine)
{
    const pqb_board *board = machine->board;
    uc_engine *uc = machine->uc;
    uint32_t code = UC_PROT_READ | UC_PROT_EXEC, data = UC_PROT_READ | UC_PROT_WRITE;
    return !uc_mem_map_ptr(uc, board->map.rom, board->rom_bytes, code, board->rom) &&
           !uc_mem_map(uc, board->map.start - PQB_PAGE_BYTES, 2 * PQB_PAGE_BYTES, code) &&
           !uc_mem_map_ptr(uc, board->map.flash, board->flash_bytes, UC_PROT_READ, board->flash) &&
           !uc_mem_map_ptr(uc, board->map.ram, board->ram_bytes, data, machine->ram) &&
           (!board->engine_hashes || !uc_mmio_map(uc, PQB_ENGINE_AT, PQB_PAGE_BYTES, pqb_bus_read,
                                                  machine, pqb_bus_write, machine));
}

static bool fill_registers(pqb_machine *machine)
{
    const pqb_processor *cpu = machine->cpu;
    bool done = true;
    for (int i = (int)cpu->thumb; i < cpu->count; i++) /* past Thumb's status register */
        done &= pqb_machine_set(machine, cpu->registers[i], machine->board->register_fill);
    return done;
}

bool pqb_machine_open(pqb_machine *machine, const pqb_board *board)
{
    const pqb_processor *cpu = &processors[board->architecture];
    uint32_t stage = board->map.flash, back = (board->map.start - PQB_RETURN_BEFORE) | cpu->thumb;
    uint32_t stack = board->map.ram + (uint32_t)board->ram_bytes - PQB_HEADROOM_BYTES;
    uc_hook hook;

    memset(machine, 0, sizeof *machine);
    machine->board = board;
    machine->cpu = cpu;
    machine->ctx.port.params = &board->params;
    if (!(machine->ram = ALLOCATE_PAGES(board->ram_bytes)))
        return false;
    memcpy(machine->ram, board->ram, board->ram_bytes);
    return !uc_open(cpu->arch, cpu->mode, &machine->uc) && configure(machine) &&
           map_memory(machine) &&
           !uc_hook_add(machine->uc, &hook, UC_HOOK_TLB_FILL, on_tlb_miss, machine, 1, 0) &&
           !uc_hook_add(machine->uc, &hook, UC_HOOK_BLOCK, on_block, machine, 1, 0) &&
           fill_registers(machine) && pqb_machine_set(machine, cpu->first_argument, stage) &&
           pqb_machine_set(machine, cpu->link, back) && pqb_machine_set(machine, cpu->sp, stack) &&
           (cpu->arch != UC_ARCH_RISCV ||
            pqb_machine_set(machine, X(3), board->map.global_pointer));
}

void pqb_machine_close(pqb_machine *machine)
{
    if (machine->uc)
        uc_close(machine->uc);
    FREE_PAGES(machine->ram);
}

int pqb_machine_run(pqb_machine *machine, uint32_t from)
{
    machine->outcome = PQB_UNDECIDED;
    machine->profile.blocks = 0;
    uc_err error = uc_emu_start(machine->uc, from | machine->cpu->thumb, 0, 0, 0);
    if (machine->outcome)
        return machine->outcome;
    /* With no error and no verdict, it waits for an interrupt that will never come. */
    return error ? PQB_CRASHED : PQB_HUNG;
}

static bool time_reads(pqb_machine *machine, uint64_t address, size_t length)
{
    uc_hook hook;
    return !uc_hook_add(machine->uc, &hook, UC_HOOK_MEM_READ, pqb_clock_flash_read, machine,
                        address, address + length - 1);
}

/* Adds the hooks that only some timed boots need, since each slows the emulator. */
static bool start_clock(pqb_machine *machine, const pqb_profile *profile)
{
    const pqb_board *board = machine->board;
    uc_hook hook;
    if (!profile->prices)
        return true;
    if (board->engine_hashes &&
        uc_hook_add(machine->uc, &hook, UC_HOOK_CODE, pqb_clock_instruction, machine, 1, 0))
        return false;
    return !profile->memory ||
           ((machine->clock.fetch = pqb_fetch_new(profile->memory)) &&
            time_reads(machine, board->map.rom, board->rom_bytes) &&
            time_reads(machine, board->map.flash, board->flash_bytes));
}

int pqb_bench_run(pqb_profile *profile, uint8_t *ram, const pqb_board *board)
{
    int outcome = PQB_UNDECIDED;
    pqb_machine machine;
    if (pqb_machine_open(&machine, board) && start_clock(&machine, profile)) {
        machine.profile = *profile;
        outcome = pqb_machine_run(&machine, board->entry);
        pqb_clock_stop(&machine);
        *profile = machine.profile;
        memcpy(ram, machine.ram, board->ram_bytes);
    }
    free(machine.clock.fetch);
    pqb_machine_close(&machine);
    return outcome;
}
