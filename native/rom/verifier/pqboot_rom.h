/* The verifier of one parameter set, for a boot ROM: no heap, no libc, and no state of its own.
 * It has had no independent audit.
 *
 * pqboot_config.h names the set, and defines PQB_ROM_PUBLIC_KEY_BYTES, PQB_ROM_SIGNATURE_BYTES
 * and PQB_ROM_PASSES. A pass is init, any number of updates, and final; boot.c shows the whole.
 * Never leave out the init: the other two trust what it wrote.
 *
 * The hardening "twice" withstands a skipped instruction, and so does "image-once", on weaker
 * evidence. With "compare" or "none", one skip can boot any image.
 */
#ifndef PQBOOT_ROM_H
#define PQBOOT_ROM_H

#include "context.h"
#if PQB_ROM_PREHASH != 0
#include "prehash.h"
#endif

PQB_BEGIN_C

/* Where a key or a signature lies. With PQB_ROM_SERIAL, that is an address for pqb_serial_read. */
#if PQB_ROM_SERIAL
typedef uintptr_t pqb_rom_address;
#else
typedef const uint8_t *pqb_rom_address;
#endif

/* A pass reads each byte of the key, signature, context and image at most once, so they may lie in
 * flash that changes. A pass then succeeds only if the bytes that it read are a valid signature on
 * the image that it read, under the key that it read. It is left to the caller:
 *   - to run the very bytes that were verified. Copy the image to memory that an attacker cannot
 *     write, give every pass that copy, and start it there. Flash can show the verifier one image
 *     and the processor another;
 *   - to keep the key where it cannot be changed, unless PQB_ROM_KEY_SLOTS is above 0. Each pass
 *     then checks the bytes that it read against the hashes in the fuses;
 *   - to keep this struct, with its pointers and lengths, in such memory too. */
typedef struct {
    pqb_rom_address public_key;
    size_t public_key_bytes;
    pqb_rom_address signature;
    size_t signature_bytes;
    /* The rest is for FIPS 204 and FIPS 205. Other schemes refuse anything but zero. */
    const uint8_t *context;
    size_t context_bytes;
    /* For a pre-hash signature, the last arc of the hash's OID (SHA-256 is 1). The updates then
     * take the digest, which the caller must compute afresh for each pass. A verifier that has
     * its pre-hash built in (PQB_ROM_PREHASH) refuses anything but zero, and takes the image. */
    uint8_t prehash;
} pqb_rom_claim;

#if PQB_ROM_PREHASH != 0
typedef struct {
#if PQB_ROM_IMAGE_ONCE
    pqb_middle middle;
#endif
    pqb_prehash image;
    const pqb_rom_claim *claim; /* from an init that succeeded until its final, and else NULL */
} pqb_rom_verifier;
#define PQB_ROM_IN_PASS(verifier) ((verifier)->claim != NULL)
#define PQB_ROM_MIDDLE(verifier) ((verifier)->middle)
#else
typedef pqb_ctx pqb_rom_verifier;
#define PQB_ROM_IN_PASS(verifier) ((verifier)->port.open)
#define PQB_ROM_MIDDLE(verifier) ((verifier)->port.middle)
#endif

/* Where boot.c and the self-test keep their pqb_rom_verifier. ML-DSA's holds about a KiB for each of
 * its k rows, too much for a small stack, so it is static: the one writable global. It need not be
 * zeroed, and is free outside a pass. Define this as `auto`, or in C++ as nothing, to have it on the
 * stack after all. */
#ifndef PQB_ROM_STORAGE
#if PQB_ROM_LARGE_VERIFIER
#define PQB_ROM_STORAGE static
#else
#define PQB_ROM_STORAGE
#endif
#endif

/* What the passes found. Start one as {0, 0} for each image: for {0}, gcc may call memset.
 *
 * That may be one instruction, and a warm reset leaves the last boot's verdict in RAM. So every
 * init withdraws the verdict as well, and only a final can grant it again. A caller that tests
 * the verdict after a failed init or final therefore never finds the last boot's. It is safer still
 * to return without the test, as boot.c does, since one skip may move the address that it reads. */
typedef struct {
    volatile uint32_t first, second;
} pqb_rom_verdict;

/* The two words of an acceptance. Each is far, in bits, from the other, from 0, from all ones, and
 * from any count or address that a register may hold. If they were the same, a compiler could test
 * the second word against the first, which it also equals after a refusal. */
#define PQB_ROM_FIRST_YES UINT32_C(0xa5c3693c)
#define PQB_ROM_SECOND_YES (~PQB_ROM_FIRST_YES)

/* 0 after an acceptance, and far from 0 after a refusal. It has no test for a compiler to turn into
 * a branch, and no constant to load early. The words are volatile, so it reads them anew. */
#define PQB_ROM_DOUBT(verdict) ((uint32_t)~((verdict).first ^ (verdict).second))

/* Traps unless `doubt` is 0. To the caller's compiler this must be straight code, with no branch
 * that it could move. A call is that too, but it may leave a return address on the stack that leads
 * past the decision, so it is only for processors that have no assembly here. */
#if defined(__thumb__)
__attribute__((always_inline)) static inline void pqb_rom_confirm(uint32_t doubt)
{
    __asm__ volatile("cmp %0, #0\n\tbeq 1f\n\tudf #0\n1:" : : "l"(doubt) : "cc", "memory");
}
#elif defined(__riscv)
__attribute__((always_inline)) static inline void pqb_rom_confirm(uint32_t doubt)
{
    __asm__ volatile("beqz %0, 1f\n\tunimp\n1:" : : "r"(doubt) : "memory");
}
#else
__attribute__((noinline, unused)) static void pqb_rom_confirm(uint32_t doubt)
{
    if (doubt) {
        __builtin_trap();
    }
}
#endif

/* The decision. Make it the whole condition of the `if` that boots: as a stored or returned bool it
 * would be one test again. It evaluates `verdict` more than once.
 *
 * Tests alone are not enough. A compiler may merge them, or put the code that boots straight after
 * a return, where one skip falls into it. So that code begins by confirming the verdict. A glitch
 * that got there is spent, and cannot also avoid the trap. */
#if PQB_ROM_HARDENED
#define PQB_ROM_ACCEPTED(verdict)                                                      \
    ((verdict).first == PQB_ROM_FIRST_YES && (verdict).second == PQB_ROM_SECOND_YES && \
     (pqb_rom_confirm(PQB_ROM_DOUBT(verdict)), true))
#else
#define PQB_ROM_ACCEPTED(verdict) ((verdict).second == PQB_ROM_SECOND_YES)
#endif

/* The address to jump to, as an integer: `entry` after an acceptance, and a distant one after a
 * refusal, so `entry` must not be the attacker's to choose. Use it in the jump itself. It stops a
 * glitch that lands past the decision, as one can by the return address of a call that the last
 * boot made between its decision and its jump. */
#define PQB_ROM_ENTRY(verdict, entry) \
    ((uintptr_t)(entry) ^ (PQB_ROM_HARDENED ? PQB_ROM_DOUBT(verdict) : 0))

/* The power-on self-test, which an export has if PQB_ROM_SELF_TEST is 1. It makes one pass on a
 * known signature, and checks that the comparison tells two values apart. False if either fails. It
 * reads neither serial flash nor fuses, and grants no verdict. */
bool pqb_rom_self_test(pqb_rom_verifier *verifier);

/* False if the claim is malformed or of another set, or if the fuses do not trust its key. Update
 * and final then do no work. With a pre-hash built in, only the lengths are checked here, and `claim`
 * must last until the final. Without one, ML-DSA does most of its work here. */
bool pqb_rom_init(pqb_rom_verdict *verdict, pqb_rom_verifier *verifier, const pqb_rom_claim *claim);

void pqb_rom_update(pqb_rom_verifier *verifier, const uint8_t *piece, size_t length);

#if PQB_ROM_IMAGE_ONCE
/* An update with the whole image, most of which only the first pass hashes. `pass` counts from 0, and
 * both passes must have the same verifier. The image is read more than once, and must not change from
 * the first init until it runs. A caller that uses pqb_rom_update instead gets the hardening "twice". */
void pqb_rom_update_once(pqb_rom_verifier *verifier, unsigned pass, const uint8_t *image,
                         size_t length);
#endif

/* Enters this pass in the verdict. The result is for giving up early: one glitch can turn it
 * true, so boot only on PQB_ROM_ACCEPTED. */
bool pqb_rom_final(pqb_rom_verdict *verdict, pqb_rom_verifier *verifier);

/* A glitch in an init or a final can return with the stack pointer moved, so that the caller finds
 * other bytes where its verdict was. The caller's own code therefore enters a failure once more.
 * The two macros evaluate `verdict` twice. */
__attribute__((always_inline)) static inline bool pqb_rom_heed(pqb_rom_verdict *verdict, bool ok)
{
    if (PQB_ROM_HARDENED && !ok) {
        verdict->second = 0;
    }
    return ok;
}
#define pqb_rom_init(verdict, ...) pqb_rom_heed(verdict, pqb_rom_init(verdict, __VA_ARGS__))
#define pqb_rom_final(verdict, verifier) pqb_rom_heed(verdict, pqb_rom_final(verdict, verifier))

PQB_END_C

#endif
