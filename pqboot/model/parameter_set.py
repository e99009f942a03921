"""What every signature scheme tells the rest of the toolkit."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Protocol, Self, TypeAlias

import numpy as np

from pqboot.base.errors import InputError
from pqboot.model.components import OneTime, layered_steps
from pqboot.model.grids import is_axis
from pqboot.model.grinding import ExampleDigests, GrindingCounts
from pqboot.model.primitives import Prehash, Primitive
from pqboot.model.steps import Steps, StepSummary
from pqboot.model.work import Bill

if TYPE_CHECKING:
    from pqboot.model.hash_based import HashBased
    from pqboot.model.stateful import Stateful

Symbols: TypeAlias = dict[str, int | str | None]
Native: TypeAlias = dict[str, object]  # the initializer of a C struct, for cffi


class Attack(NamedTuple):
    bits: float
    description: str


class Trace(Protocol):
    """What one run of the C reference saw, of the values that its work depends on."""

    @property
    def md(self) -> bytes: ...
    @property
    def tries(self) -> tuple[int, int]: ...  # a signer's: for the message, and for all the layers


class ParameterSet(ABC):
    """One parameter set or, when its numbers are numpy arrays, a grid of them.

    Subclasses are frozen dataclasses. The catalog adds a set's name and status. Code outside this
    package asks a set what it can do, and never which scheme it is.
    """

    prefixes: ClassVar[tuple[str, ...]]  # of its spelled-out names
    kind: ClassVar[str]  # sets of one kind share a Pareto front
    stateful: ClassVar[bool] = False
    takes_trials: ClassVar[bool] = False  # whether some digests are quicker to verify than others
    post_quantum: ClassVar[bool] = True
    has_arithmetic: ClassVar[bool] = False  # which a device must price beside its hashes

    @classmethod
    @abstractmethod
    def parse(cls, prefix: str, text: str) -> Self:
        """Return the set that is spelled `prefix:text`."""

    @property
    @abstractmethod
    def scheme(self) -> str:
        """Return the prefix of its spelled-out name."""

    @property
    def family(self) -> str:
        """Return the standard's name for such sets, such as LMS or HSS."""
        return self.scheme.upper()

    @abstractmethod
    def parameters(self) -> Symbols:
        """Return the standard's symbols and their values, in the order of a spelled-out name."""

    def symbols(self) -> Symbols:
        """Return the parameters as a cost record shows them, which is as numbers if it can."""
        return self.parameters()

    @property
    def spec(self) -> str:
        """Return its spelled-out name."""
        pairs = (f"{key}={value}" for key, value in self.parameters().items())
        return f"{self.scheme}:{','.join(pairs)}"

    def specs(self) -> list[str]:
        """Return the spelled-out name of each row of a grid."""
        parameters = {key: np.asarray(x) for key, x in self.parameters().items()}
        pairs = (f"{key}={'{}' if x.ndim else x}" for key, x in parameters.items())
        template = f"{self.scheme}:{','.join(pairs)}"  # It has a gap for each axis.
        axes = [x.tolist() for x in parameters.values() if x.ndim]
        return [template.format(*row) for row in zip(*axes, strict=True)]

    @property
    @abstractmethod
    def signature_bytes(self) -> int: ...

    @property
    @abstractmethod
    def public_key_bytes(self) -> int: ...

    @abstractmethod
    def security_bits(self, signatures: float) -> float:
        """Return the classical security that is left after this many signatures."""

    @abstractmethod
    def verify_work(self, steps: float, message_bytes: int) -> Bill:
        """Return the hash calls of one verification.

        `steps` is the total over all chains, and `message_bytes` includes any framing.
        """

    def native(self) -> Native:
        """Return the fields of a pqb_params, with enum members given by name."""
        raise InputError(
            f"{self.scheme.upper()} is a baseline only: pqboot can compare its costs with those of "
            "other sets, but has no C code to run for it"
        )

    @property
    def code_name(self) -> str:
        """Return a name for its verifier's code.

        Sets that share this name, their hashes and their n cost a verifier the same for each call.
        """
        return self.scheme

    @property
    def c_files(self) -> tuple[str, ...]:
        """Return the files in native/core that its scheme needs, beside those of the hashes.

        The first sizes its buffers in a ROM.
        """
        return ()

    @property
    def key_hash(self) -> tuple[Primitive, int]:
        """Return the function and the length of the hash that stands for its key in fuses."""
        trees = self.hash_based
        return self.primitives[0], 64 if trees and trees.n > 32 else 32

    @property
    @abstractmethod
    def primitives(self) -> tuple[Primitive, ...]:
        """Return the hashes that it verifies with. Chains use the first, and paths the last."""

    @cached_property
    def rows(self) -> int | None:
        """Return the number of sets in a grid, or None if this is one set."""
        sizes = self.signature_bytes
        return np.size(sizes) if is_axis(sizes) else None

    @property
    def grid_key(self) -> Hashable:
        """Return what it shares with the sets that can be in a grid with it, or None if none can.

        Each row of such a grid may be for a number of signatures of its own.
        """
        return None

    def stacked(self, sets: Sequence[Self]) -> Self:
        """Return the grid whose rows are these sets, which all have its `grid_key`."""
        raise NotImplementedError

    @property
    def hash_based(self) -> "HashBased | None":
        """Return itself if the model and the C reference can make its keys and sign."""
        return None

    @property
    def with_state(self) -> "Stateful | None":
        """Return itself if its signer must count the one-time keys that it has used."""
        return None

    def quantum_bits(self, classical_bits: float) -> float | None:
        """Return the security against a quantum computer, or None if that does not follow."""
        return None if self.post_quantum else 0.0

    def margin_bits(self, signatures: float) -> float | None:
        """Return how far a key that wears out is above its level, which is negative if below."""
        return None

    def signatures_at(self, bits: float) -> float | None:
        """Return the most signatures that leave these bits, if the key wears out by degrees."""
        return None

    @property
    def may_keep_midstates(self) -> bool:
        """Return whether its verifier has the code to save a hash's state and restore it."""
        return False

    @property
    def short_name(self) -> str | None:
        """Return a label for a plot, or None if the name in the catalog will do."""
        return None

    @property
    def known_attack(self) -> Attack | None:
        """Return any attack that beats the generic ones that `security_bits` counts."""
        return None

    @property
    def caution(self) -> str | None:
        """Return what must be said of its security wherever it appears."""
        return None

    @property
    def has_long_chains(self) -> bool:
        """Return whether a chain has more steps than a byte, and so an accelerator, can count."""
        return False

    @property
    def nist_category(self) -> int | None:
        """Return the category of an approved or draft set that is used as its standard allows."""
        return None

    def is_weakened_by(self, prehash: Prehash) -> bool:
        """Return whether the pre-hash is weaker than FIPS 205 (10.2.2) or FIPS 204 (5.4) allows.

        SP 800-208 has no such rule.
        """
        return self.frames_message and prehash.nist_category < (self.nist_category or 0)

    @property
    def frames_message(self) -> bool:
        """Return whether it signs the M' of FIPS 204 and FIPS 205, which can hold a context."""
        return False

    @property
    def is_variant(self) -> bool:
        """Return whether a search proposes it only when it is asked for variants."""
        return False

    @property
    def approved_shape(self) -> bool:
        """Return whether a standard approves it by rule, without listing it."""
        return False

    @property
    def trees(self) -> int:
        """Return the number of layers or levels of Merkle trees."""
        return 0

    @property
    def capacity(self) -> float:
        """Return the number of signatures that a key can make at all."""
        return float("inf")

    def usual_signatures(self) -> int:
        """Return the number of signatures to assume when nobody states one."""
        return 2**64

    def signed_bytes(
        self, image_bytes: int, prehash: Prehash | None, context_bytes: int = 0
    ) -> int:
        """Return the length of what the scheme itself hashes (FIPS 205, Algorithms 22 and 23)."""
        message_bytes = prehash.digest_bytes if prehash else image_bytes
        if not self.frames_message:
            return message_bytes
        # One byte says whether there is a pre-hash, and one gives the context's length.
        head_bytes, oid_bytes = 2, 11 if prehash else 0
        return head_bytes + context_bytes + oid_bytes + message_bytes

    @property
    def one_time_keys(self) -> tuple[OneTime, ...]:
        """Return the one-time key of each layer, from the bottom up."""
        return ()

    def steps_for(self, signed_values: Iterable[bytes]) -> int:
        """Return the verifier's chain steps, given the value that each one-time key signed."""
        pairs = zip(self.one_time_keys, signed_values, strict=True)
        return sum(wots.steps_for(value) for wots, value in pairs)

    @property
    def grinding_counts(self) -> GrindingCounts | None:
        """Return the tries and nodes that its bills assume, or None if its signer never grinds.

        They are the means, unless the set came from one of the next three methods.
        """
        return None

    def at_worst(self) -> Self:
        """Return the set, with bills for the signature that has the most nodes to hash."""
        return self

    def with_tries_bound(self, risk: float) -> Self:
        """Return the set, with bills for a number of tries that is exceeded with chance `risk`."""
        return self

    def as_run(self, trace: Trace) -> Self:
        """Return the set, with bills for the one signature that was traced."""
        return self

    def example_digests(self, seed: int = 0) -> ExampleDigests | None:
        """Return digests like those that its signer grinds for, or None if it never grinds."""
        return None

    def steps(self, trials: int = 1) -> Steps:
        """Return the distribution of chain steps if the signer keeps the best of `trials`."""
        return layered_steps(self.one_time_keys, trials)

    def step_summary(self, signatures: float, trials: int = 1) -> StepSummary:
        return StepSummary.of(self.steps(trials), signatures)
