"""A search as a command line, to which the explorer adds the reader's axes and limits."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path

from pqboot.base import bundled
from pqboot.costs.columns import words
from pqboot.devices.profile import Device, DeviceLike, load_device
from pqboot.explore import Search

_PROFILES = ("device", "signer")
_LEFT_TO_THE_PAGE = ("minimize", "maximize", "score", "top")


def _option(key: str, value: object) -> str:
    """Return an option and its value. Double quotes suit Windows too, where they are safe."""
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    if not re.fullmatch(r"[\w.,+/=-]+", text):
        text = f'"{text}"' if re.fullmatch(r"[\w.,+/=<>^: -]+", text) else shlex.quote(text)
    return f"--{key.replace('_', '-')} {text}"


def _profile_name(given: DeviceLike) -> str | None:
    """Return what loads this profile, or None if it was made in Python."""
    if isinstance(given, str | Path):
        return str(given)
    if isinstance(given, Device) and given.name in bundled.names("devices"):
        return given.name if load_device(given.name) == given else None
    return None


def _settings(search: Search) -> Iterator[str]:
    for field in fields(search):
        key, value = field.name, getattr(search, field.name)
        if key in _LEFT_TO_THE_PAGE or value == field.default:
            continue
        if key in _PROFILES:
            yield _option(key, _profile_name(value) or f"{key}.toml")
        elif key in ("scheme", "hash"):
            yield from (_option(key, each) for each in words(value))
        elif key == "where":
            yield from (_option(key, x) for x in ([value] if isinstance(value, str) else value))
        elif key == "variants":
            yield from ["--variants"] if value else []
        else:
            yield _option(key, value)


def command(search: Search) -> dict[str, list[str]]:
    """Return the parts of the command, quoted for a shell, and the profiles that have no file."""
    goal = search.goal
    profiles = {key: getattr(search, key) for key in _PROFILES}
    return {
        "settings": ["pqboot search", *_settings(search)],
        "axes": [
            _option("maximize" if is_most else "minimize", field)
            for field, is_most in goal.axes
            if field not in goal.weights
        ],
        "score": [_option("score", f"{field}={weight}") for field, weight in goal.weights.items()],
        "unsaved": [key for key, given in profiles.items() if given and not _profile_name(given)],
    }
