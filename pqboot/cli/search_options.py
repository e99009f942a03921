"""The options that `search` and `sweep` share."""

import click

from pqboot.cli import common

search_options = common.options(
    click.option(
        "--scheme",
        multiple=True,
        help="A scheme to search: slh-dsa, lms, hss, xmss, ml-dsa, sphincs+, sphincs+c, bgs-cc or "
        "xmss+c. May be repeated. Default: the first five.",
    ),
    click.option(
        "--hash",
        multiple=True,
        help="A family of hash functions: sha2, shake, keccak800, keccak800-12 or gimli. May be "
        "repeated. Default: sha2.",
    ),
    click.option(
        "--security-bits",
        metavar="B",
        help="The least security that a set must have, in bits, against a classical computer. "
        "Default: 128.",
    ),
    click.option(
        "--signatures",
        metavar="Q",
        help="How many signatures one key must be able to make. Default: 2^20.",
    ),
    common.device_option,
    common.optimize_option,
    common.passes_option,
    common.signer_option,
    click.option(
        "--cache-bytes",
        metavar="B",
        help="How much memory the signer may use to cache Merkle tree nodes, which makes "
        "signing faster.",
    ),
    click.option(
        "--message-bytes",
        metavar="B",
        help="The size of the signed image, such as 4096 or 64KiB. Default: 32.",
    ),
    common.prehash_option,
    common.trials_options,
    click.option(
        "--minimize",
        metavar="FIELD",
        multiple=True,
        help="Prefer sets with a low value of this field, such as signature_bytes. May be "
        "repeated.",
    ),
    click.option(
        "--maximize",
        metavar="FIELD",
        multiple=True,
        help="Prefer sets with a high value of this field, such as overuse_bits. May be repeated.",
    ),
    click.option(
        "--score",
        metavar="FIELD=WEIGHT",
        multiple=True,
        help="Rank the sets by one score, the weighted geometric mean of these fields. Repeat "
        "it for each field.",
    ),
    click.option(
        "--where",
        metavar='"FIELD<=VALUE"',
        multiple=True,
        help="Keep only the sets that meet this condition on a numeric field. Use <=, <, =, > "
        "or >=. May be repeated.",
    ),
    click.option(
        "--max-signature-bytes", metavar="N", help="The largest signature to allow, in bytes."
    ),
    click.option(
        "--max-verify-ms",
        metavar="T",
        help="The deadline on --device, in milliseconds, for all the passes of a boot. It must "
        "hold for all of a key's signatures, with 99.9% probability.",
    ),
    click.option(
        "--max-sign-calls",
        metavar="N",
        help="The most hash calls that making one signature may take, without a cache.",
    ),
    common.overuse_option,
    click.option(
        "--overuse-bits",
        metavar="B",
        help="The least security, in bits, that must remain after --overuse-signatures.",
    ),
    click.option(
        "--variants",
        is_flag=True,
        help="Also try XMSS simple, a faster variant of XMSS that is not standardized.",
    ),
    click.option(
        "--max-d",
        metavar="N",
        help="The most layers of Merkle trees to try (the parameter d). Default: 22.",
    ),
    click.option(
        "--max-k",
        metavar="N",
        help="The most trees to try in SLH-DSA's few-time signature, FORS (the parameter k). "
        "Default: 64.",
    ),
    common.columns_option,
    common.format_option,
)
