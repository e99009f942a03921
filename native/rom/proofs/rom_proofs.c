/* The proofs of rom_contracts.h, and of its caller in boot.c. */

/* A claim of any lengths, or that of the self-test. */
static const pqb_rom_claim *any_claim(pqb_rom_claim *claim)
{
    make_any_claim(claim);
#if PQB_ROM_SELF_TEST
    if (nondet_bool()) {
        return &pqb_known_claim;
    }
#endif
    return claim;
}

static void make_any_verifier(pqb_rom_verifier *verifier, pqb_rom_claim *claim)
{
#if PQB_ROM_PREHASH
    verifier->claim = nondet_bool() ? any_claim(claim) : NULL;
#if PQB_HOLDS_KEY
    DECLARE_MEMBER(verifier->image.ctx.port.key);
#endif
#else
    make_arbitrary(verifier);
#endif
}

void pass_proof(void)
{
    pqb_rom_verdict verdict;
    pqb_rom_verifier verifier;
    pqb_rom_claim claim;
    size_t length = any_length();
    bool succeeded;
    make_any_verifier(&verifier, &claim);
    switch (nondet_unsigned()) {
    case 0:
        succeeded = pqb_rom_init_checked(&verdict, &verifier, any_claim(&claim));
        REACHABLE(succeeded);
        REACHABLE(!succeeded);
        break;
    case 1:
        pqb_rom_update_checked(&verifier, any_input(length), length);
        DONE();
        REACHABLE(PQB_ROM_IN_PASS(&verifier) && length == LONGEST_INPUT);
        break;
    default:
        succeeded = pqb_rom_final_checked(&verdict, &verifier);
        REACHABLE(succeeded);
        break;
    }
}

#if PQB_ROM_IMAGE_ONCE
void image_once_proof(void)
{
    pqb_rom_verifier verifier;
    pqb_rom_claim claim;
    size_t length = any_length();
    make_any_verifier(&verifier, &claim);
    DECLARE_MEMBER(IMAGE_HASH(&verifier).state);
    pqb_rom_update_once_checked(&verifier, nondet_unsigned(), any_input(length), length);
    DONE();
    REACHABLE(PQB_ROM_IN_PASS(&verifier) && length == LONGEST_INPUT);
}
#endif

static bool has_started;

static void start_image(void)
{
    has_started = true;
}

/* The stubs give any verdict, so this also shows that an acceptance jumps to stage->start. */
void boot_proof(void)
{
    pqb_stage stage;
    make_any_claim(&stage.claim);
    stage.image_bytes = any_length();
    stage.image = any_input(stage.image_bytes);
    stage.start = start_image;
    has_started = false;
    __CPROVER_assume(stage.piece_bytes >= 1);
    pqb_boot(&stage);
    REACHABLE(has_started && stage.image_bytes == LONGEST_INPUT);
}
