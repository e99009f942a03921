"""Reading a spelled-out set, such as lms:hash=sha256,n=24,h=15,lg_w=4."""

from collections.abc import Iterable

from pqboot.base.errors import InputError, one_of, quoted, suggestion
from pqboot.base.numbers import Range

# Leaves are numbered in 32 bits, and LMS numbers twice as many nodes.
TREE_HEIGHT = Range(1, 30)
LG_W = Range(1, 8)


class Spec:
    """The `key=value` pairs of a spelled-out set, each taken once."""

    def __init__(self, text: str, keys: Iterable[str]) -> None:
        self._values: dict[str, str] = {}
        for pair in filter(None, map(str.strip, text.split(","))):
            key, equals, value = map(str.strip, pair.partition("="))
            if key == "w":
                raise InputError(
                    f"w = {quoted(value)} is ambiguous: it is bits per digit in LMS (W4 is "
                    "lg_w=4) and the base in SPHINCS+ and XMSS (w = 16 is lg_w=4); give lg_w"
                )
            if not equals or key not in keys:
                raise InputError(
                    f"{quoted(pair)}: expected key=value, with a key among {', '.join(keys)}."
                    + suggestion(key, keys)
                )
            if key in self._values:
                raise InputError(f"{key} is given twice")
            self._values[key] = value

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def text(self, key: str, default: str | None = None) -> str:
        if (value := self._values.get(key, default)) is None:
            raise InputError(f"{key} is missing")
        return value

    def integer(self, key: str, allowed: Range, default: str | None = None) -> int:
        return allowed.integer(key, self.text(key, default))

    def integers(self, key: str, allowed: Range) -> tuple[int, ...]:
        return tuple(allowed.integer(key, value) for value in self.text(key).split("+"))

    def choice(self, key: str, allowed: Iterable[object], default: str | None = None) -> str:
        return one_of(key, self.text(key, default), map(str, allowed))

    def layers(self, most_height: int, default: str | None = None) -> tuple[int, int]:
        """Return h and d for a hypertree of equal trees."""
        h, d = self.integer("h", Range(1, most_height)), self.integer("d", Range(1, 64), default)
        if h % d or h // d > TREE_HEIGHT.most:
            raise InputError(
                f"h = {h}, d = {d}: h/d must be a whole number {TREE_HEIGHT}, because it is the "
                "height of each of the d layers of trees"
            )
        return h, d
