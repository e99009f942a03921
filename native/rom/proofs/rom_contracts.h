/* The contracts of pqboot_rom.h. An init takes a verifier that holds anything, and each of these
 * leaves it sound. So by induction, any sequence of calls that begins with an init is safe. */

bool CONTRACT(pqb_rom_init)(pqb_rom_verdict *verdict, pqb_rom_verifier *verifier,
                            const pqb_rom_claim *claim)
{
    REQUIRES(POINTS_TO_OBJECT(verdict) && POINTS_TO_OBJECT(verifier) && claim_is_sound(claim));
    bool opened = RESULT((pqb_rom_init)(verdict, verifier, claim), nondet_bool());
    CHANGES(*verdict);
    CHANGES(*verifier);
#if PQB_ROM_PREHASH
    ENSURES(EQUALS(verifier->claim, opened ? claim : NULL));
#else
    ENSURES(!opened || has_inputs_of(verifier, claim, assumed));
#endif
    ENSURES(verifier_is_sound(verifier, assumed) && opened == PQB_ROM_IN_PASS(verifier));
    return opened;
}

void CONTRACT(pqb_rom_update)(pqb_rom_verifier *verifier, const uint8_t *piece, size_t length)
{
    REQUIRES(POINTS_TO_OBJECT(verifier) && verifier_is_sound(verifier, assumed));
    REQUIRES(spans(piece, length));
#if PQB_ROM_PREHASH
    const pqb_rom_claim *claim = verifier->claim; /* all that is relied on beside the pre-hash */
#endif
    CALL(pqb_rom_update(verifier, piece, length));
#if PQB_ROM_PREHASH
    ENSURES(verifier->claim == claim);
#endif
    UPDATE_SCRATCH(CHANGE, verifier);
    /* No equation is assigned here, since an update changes none of their members. */
    ENSURES(verifier_is_sound(verifier, false));
}

#if PQB_ROM_IMAGE_ONCE
void CONTRACT(pqb_rom_update_once)(pqb_rom_verifier *verifier, unsigned pass, const uint8_t *image,
                                   size_t length)
{
    REQUIRES(POINTS_TO_OBJECT(verifier) && verifier_is_sound(verifier, assumed));
    REQUIRES(spans(image, length));
#if PQB_ROM_PREHASH
    const pqb_rom_claim *claim = verifier->claim;
#endif
    CALL(pqb_rom_update_once(verifier, pass, image, length));
#if PQB_ROM_PREHASH
    ENSURES(verifier->claim == claim);
#endif
    UPDATE_SCRATCH(CHANGE, verifier);
    CHANGES(PQB_ROM_MIDDLE(verifier));
    ENSURES(verifier_is_sound(verifier, false));
}
#endif

bool CONTRACT(pqb_rom_final)(pqb_rom_verdict *verdict, pqb_rom_verifier *verifier)
{
    REQUIRES(POINTS_TO_OBJECT(verdict) && POINTS_TO_OBJECT(verifier));
    REQUIRES(verifier_is_sound(verifier, assumed));
    bool valid = RESULT((pqb_rom_final)(verdict, verifier), nondet_bool());
    CHANGES(*verdict);
    CHANGES(*verifier);
    ENSURES(!PQB_ROM_IN_PASS(verifier));
    return valid;
}
