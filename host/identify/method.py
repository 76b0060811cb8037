"""What all the methods take and give."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from ..audio import Samples

Recordings = Mapping[str, Sequence[Samples]]  # Each user's.


@dataclass(frozen=True)
class Match:
    user: str | None  # None for nobody.
    sure: bool | None = None  # Whether the voice would do at the door. The papers cannot say.


Identifier = Callable[[Samples], Match]


class Method(Protocol):
    def enrol(self, recordings: Recordings) -> Identifier: ...
