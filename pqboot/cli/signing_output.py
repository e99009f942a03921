"""What `sign` and `key` print beside their table."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from pqboot.cli import common


@contextmanager
def warning_at_once() -> Iterator[None]:
    """Prints each warning as it comes, which is before a signature is spent."""
    from pqboot.containers.cautions import SigningWarning

    with warnings.catch_warnings(action="always", category=SigningWarning):
        warnings.showwarning = lambda message, *_, **__: common.note(f"Warning: {message}.")
        yield


def emit_build_settings(settings: str | None, format_: str) -> None:
    """The lines are too many for a column. JSON and CSV have them as a field."""
    if settings and format_ == "table":
        common.echo(f"\n# For wolfBoot's .config:\n{settings}")
    elif settings and format_ not in ("json", "csv"):
        common.note(f"# For wolfBoot's .config:\n{settings}")
