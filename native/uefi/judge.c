#include "judge.h"

#include "der.h"
#include "lists.h"
#include "pqboot_rom.h"
#include "uefi_config.h"

static const uint8_t own_algorithm[] = {PQB_UEFI_ALGORITHM};

/* Pure mode with an empty context. The attributes are signed with the tag of a SET in place of
 * their own: RFC 5652, section 5.4. */
static bool signs_attributes(pqb_span key, const pqb_authenticode *signed_data)
{
    static const uint8_t tag = PQB_DER_SET;
    pqb_span rest = pqb_rest(signed_data->attributes, 1), signature = signed_data->signature;
    pqb_rom_claim claim = {key.at, key.length, signature.at, signature.length, NULL, 0, 0};
    pqb_rom_verdict verdict = {0, 0};
    PQB_ROM_STORAGE pqb_rom_verifier verifier;
    for (unsigned pass = 0; pass < PQB_ROM_PASSES; pass++) {
        pqb_rom_init(&verdict, &verifier, &claim);
        pqb_rom_update(&verifier, &tag, 1);
        pqb_rom_update(&verifier, rest.at, rest.length);
        if (!pqb_rom_final(&verdict, &verifier))
            break;
    }
    return PQB_ROM_ACCEPTED(verdict);
}

/* No chain is followed: db must name the signer's own certificate. */
static pqb_ruling judge_signature(const pqb_authenticode *signed_data, const pqb_pe *image,
                                  pqb_span db)
{
    if (!pqb_same(signed_data->algorithm, PQB_SPAN_OF(own_algorithm)))
        return PQB_NO_SIGNATURE;
    pqb_span certificates = signed_data->certificates;
    pqb_certificate signer;
    do {
        if (!pqb_certificate_take(&signer, &certificates))
            return PQB_UNKNOWN_CERTIFICATE;
    } while (!pqb_same(signer.algorithm, PQB_SPAN_OF(own_algorithm)) ||
             !pqb_lists_have_certificate(db, &signer));

    pqb_digest digest;
    /* The content is hashed without its tag and length: RFC 2315, section 9.3. */
    pqb_span found = pqb_digest_of(&digest, signed_data->content_digest_kind, signed_data->content);
    if (!pqb_same(found, signed_data->content_digest) || !signs_attributes(signer.key, signed_data))
        return PQB_WRONG_SIGNATURE;
    found = pqb_pe_digest(&digest, signed_data->image_digest_kind, image);
    return pqb_same(found, signed_data->image_digest) ? PQB_ACCEPTED : PQB_CHANGED_IMAGE;
}

/* What cannot be read cannot be looked up in dbx, and so is refused too. */
static pqb_ruling judge_certificates(pqb_span certificates, pqb_span dbx)
{
    do {
        pqb_certificate each;
        if (!pqb_certificate_take(&each, &certificates))
            return PQB_MALFORMED_SIGNATURE;
        if (pqb_lists_have_certificate(dbx, &each))
            return PQB_REVOKED_CERTIFICATE;
    } while (certificates.length);
    return PQB_ACCEPTED;
}

pqb_ruling pqb_judge(pqb_span file, pqb_span db, pqb_span dbx)
{
    pqb_pe image;
    if (!pqb_lists_well_formed(db) || !pqb_lists_well_formed(dbx))
        return PQB_MALFORMED_LISTS;
    if (!pqb_pe_parse(&image, file))
        return PQB_MALFORMED_IMAGE;
    if (pqb_lists_have_image(dbx, &image))
        return PQB_REVOKED_IMAGE;

    pqb_ruling best = PQB_NO_SIGNATURE;
    /* As in edk2, one revoked signature outweighs any good one, so all are looked at. */
    for (pqb_span table = image.table; table.length;) {
        pqb_authenticode signed_data;
        bool usable = pqb_authenticode_parse(&signed_data, pqb_pe_take_signature(&table));
        pqb_ruling ruling = judge_certificates(signed_data.certificates, dbx);
        if (ruling != PQB_ACCEPTED)
            return ruling;
        ruling = usable ? judge_signature(&signed_data, &image, db) : PQB_NO_SIGNATURE;
        best = ruling > best ? ruling : best;
    }
    return best;
}

const char *pqb_ruling_text(pqb_ruling ruling)
{
    static const char *const texts[] = {
        [PQB_MALFORMED_LISTS] = "db or dbx is malformed",
        [PQB_MALFORMED_IMAGE] = "it is not a well-formed PE32+ file",
        [PQB_MALFORMED_SIGNATURE] = "the certificates of a signature cannot be read",
        [PQB_REVOKED_IMAGE] = "the image is in dbx",
        [PQB_REVOKED_CERTIFICATE] = "a certificate is in dbx",
        [PQB_NO_SIGNATURE] = "it has no signature of this scheme",
        [PQB_UNKNOWN_CERTIFICATE] = "its certificate is not in db",
        [PQB_WRONG_SIGNATURE] = "its signature does not verify",
        [PQB_CHANGED_IMAGE] = "it is not the image that was signed",
        [PQB_ACCEPTED] = "accepted",
    };
    return texts[ruling];
}
