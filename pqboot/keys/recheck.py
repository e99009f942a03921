"""What a new signature must pass before it is released."""

from pqboot import reference
from pqboot.base.errors import Refused


def refuse_if_faulty(
    verdict: reference.Verdict, again: reference.Counters | None, prefix: str = ""
) -> None:
    """A stateless key's one-time keys are used again and again, and must sign the same each time.

    After one wrong hash they sign something else, in a signature that still verifies. `again` is
    from `reference.recheck`, which finds what they should have signed.
    """
    if not verdict:
        raise Refused(
            f"{prefix}the new signature did not verify, and was destroyed; the key's "
            "files may be damaged, or this computer may have a hardware fault"
        )
    if again and again.signed_values != verdict.counters.signed_values:
        raise Refused(
            f"{prefix}two computations of the new signature differ, so it was destroyed; this "
            "computer may have a hardware fault"
        )
