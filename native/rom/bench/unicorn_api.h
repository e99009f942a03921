/* What the bench uses of Unicorn 2.1.4, under Unicorn's own names.
 *
 * The bench is built with the package, and Unicorn comes only with the rom extra. So its functions are
 * pointers here, which pqb_bench_link fills in. tests/rom/test_unicorn_api.py holds all of this to
 * Unicorn's own header. */
#ifndef PQB_UNICORN_API_H
#define PQB_UNICORN_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct uc_struct uc_engine;
typedef struct uc_context uc_context;
typedef size_t uc_hook;

enum { UC_API_MAJOR = 2, UC_API_MINOR = 1, UC_API_PATCH = 4 };

typedef enum { UC_ERR_OK = 0 } uc_err;
typedef enum { UC_ARCH_ARM = 1, UC_ARCH_ARM64 = 2, UC_ARCH_RISCV = 8 } uc_arch;
typedef enum { UC_MODE_ARM = 0, UC_MODE_RISCV32 = 4, UC_MODE_RISCV64 = 8, UC_MODE_THUMB = 16 } uc_mode;
typedef enum { UC_PROT_READ = 1, UC_PROT_WRITE = 2, UC_PROT_EXEC = 4 } uc_prot;
typedef enum { UC_MEM_READ = 16, UC_MEM_FETCH = 18 } uc_mem_type;
enum { UC_HOOK_CODE = 4, UC_HOOK_BLOCK = 8, UC_HOOK_MEM_READ = 1024, UC_HOOK_TLB_FILL = 131072 };
enum { UC_TLB_VIRTUAL = 1 };

typedef enum {
    UC_CTL_UC_USE_EXITS = 4,
    UC_CTL_CPU_MODEL = 7,
    UC_CTL_TLB_TYPE = 12,
    UC_CTL_TCG_BUFFER_SIZE = 13
} uc_control_type;

/* The word with which uc_ctl changes a setting that has one value. */
#define PQB_SETTING(type) ((uc_control_type)((type) | 1 << 26 | 1 << 30))

/* Registers of one kind are numbered in order from these. */
enum { UC_ARM_REG_R0 = 66, UC_ARM_REG_D0 = 14, UC_ARM64_REG_X0 = 199, UC_RISCV_REG_X0 = 1 };
enum { UC_ARM_REG_LR = 10, UC_ARM_REG_PC = 11, UC_ARM_REG_SP = 12, UC_ARM_REG_XPSR = 120 };
enum { UC_ARM64_REG_LR = 2, UC_ARM64_REG_SP = 4, UC_ARM64_REG_PC = 260, UC_RISCV_REG_PC = 190 };

typedef struct {
    uint64_t paddr;
    uc_prot perms;
} uc_tlb_entry;

typedef void (*uc_cb_hookcode_t)(uc_engine *, uint64_t, uint32_t, void *);
typedef void (*uc_cb_hookmem_t)(uc_engine *, uc_mem_type, uint64_t, int, int64_t, void *);
typedef uint64_t (*uc_cb_mmio_read_t)(uc_engine *, uint64_t, unsigned, void *);
typedef void (*uc_cb_mmio_write_t)(uc_engine *, uint64_t, unsigned, uint64_t, void *);

#define PQB_UNICORN_FUNCTIONS(F)                                                                   \
    F(unsigned, uc_version, unsigned *, unsigned *)                                                \
    F(uc_err, uc_open, uc_arch, uc_mode, uc_engine **)                                             \
    F(uc_err, uc_close, uc_engine *)                                                               \
    F(uc_err, uc_ctl, uc_engine *, uc_control_type, ...)                                           \
    F(uc_err, uc_reg_read, uc_engine *, int, void *)                                               \
    F(uc_err, uc_reg_write, uc_engine *, int, const void *)                                        \
    F(uc_err, uc_emu_start, uc_engine *, uint64_t, uint64_t, uint64_t, size_t)                     \
    F(uc_err, uc_emu_stop, uc_engine *)                                                            \
    F(uc_err, uc_hook_add, uc_engine *, uc_hook *, int, void *, void *, uint64_t, uint64_t, ...)   \
    F(uc_err, uc_mem_map, uc_engine *, uint64_t, uint64_t, uint32_t)                               \
    F(uc_err, uc_mem_map_ptr, uc_engine *, uint64_t, uint64_t, uint32_t, void *)                   \
    F(uc_err, uc_mmio_map, uc_engine *, uint64_t, uint64_t, uc_cb_mmio_read_t, void *,             \
      uc_cb_mmio_write_t, void *)                                                                  \
    F(uc_err, uc_context_alloc, uc_engine *, uc_context **)                                        \
    F(uc_err, uc_context_save, uc_engine *, uc_context *)                                          \
    F(uc_err, uc_context_restore, uc_engine *, uc_context *)                                       \
    F(uc_err, uc_context_free, uc_context *)

#define PQB_DECLARE(result, name, ...) extern result (*name)(__VA_ARGS__);
PQB_UNICORN_FUNCTIONS(PQB_DECLARE)

#endif
