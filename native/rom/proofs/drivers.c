/* The drivers that you write. Each of these asserts what its header promises to the driver, and then
 * does anything that the header allows. */

#if PQB_ROM_PERIPHERAL
bool pqb_peripheral_start(unsigned bits)
{
    __CPROVER_assert(bits == 256 || bits == 384 || bits == 512, "the peripheral has this hash");
    __CPROVER_assert(bits / 8 <= PQB_PERIPHERAL_DIGEST_BYTES, "its digest will fit");
    return nondet_bool();
}

bool pqb_peripheral_update(const uint8_t *data, size_t length)
{
    __CPROVER_assert(length != 0 && spans(data, length), "the peripheral can read its input");
    return nondet_bool();
}

/* It writes as much as the longest digest that any start may ask for. */
bool pqb_peripheral_finish(uint8_t *digest)
{
    __CPROVER_assert(spans(digest, PQB_PERIPHERAL_DIGEST_BYTES), "the digest has room");
    __CPROVER_havoc_slice(digest, PQB_PERIPHERAL_DIGEST_BYTES);
    return nondet_bool();
}
#endif

#if PQB_ROM_SERIAL
static uintptr_t claimed_key, claimed_signature;

bool pqb_serial_read(uint8_t *out, uintptr_t address, size_t length)
{
    __CPROVER_assert(length >= 1 && length <= 160 && spans(out, length), "the read has room");
    __CPROVER_assert(lies_in(address - claimed_key, length, 0, KEY_BYTES) ||
                         lies_in(address - claimed_signature, length, 0, SIGNATURE_BYTES),
                     "the read is within the claim's key or signature");
    __CPROVER_havoc_slice(out, length);
    return nondet_bool();
}
#endif

#if PQB_ROM_KEY_SLOTS
uint32_t pqb_fuses_word(unsigned slot, unsigned index)
{
    __CPROVER_assert(slot < PQB_ROM_KEY_SLOTS && index < PQB_ROM_KEY_HASH_BYTES / 4,
                     "the fuses have this word");
    return nondet_uint32();
}

uint32_t pqb_fuses_revoked(void)
{
    return nondet_uint32();
}
#endif
