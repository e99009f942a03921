/* The contracts of prehash.h. */

void CONTRACT(pqb_prehash_init)(pqb_prehash *hash)
{
    REQUIRES(POINTS_TO_OBJECT(hash));
    CALL(pqb_prehash_init(hash));
    CHANGES(*hash);
    ENSURES(PREHASH_IS_OPEN(hash));
}

void CONTRACT(pqb_prehash_update)(pqb_prehash *hash, const uint8_t *in, size_t length)
{
    REQUIRES(POINTS_TO_OBJECT(hash) && PREHASH_IS_OPEN(hash) && spans(in, length));
    CALL(pqb_prehash_update(hash, in, length));
    PREHASH_SCRATCH(CHANGE, hash);
    ENSURES(PREHASH_IS_OPEN(hash));
}

void CONTRACT(pqb_prehash_final)(uint8_t digest[PQB_PREHASH_DIGEST_BYTES], pqb_prehash *hash)
{
    REQUIRES(POINTS_TO_OBJECT(hash) && PREHASH_IS_OPEN(hash));
    REQUIRES(spans(digest, PQB_PREHASH_DIGEST_BYTES));
    CALL(pqb_prehash_final(digest, hash));
    CHANGES_BYTES(digest, PQB_PREHASH_DIGEST_BYTES);
    CHANGES(*hash);
}
