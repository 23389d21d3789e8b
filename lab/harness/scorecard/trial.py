"""A drawn job, with the truth about it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from ..catalog import Run


class Job(Protocol):
    def run(self) -> Run: ...


J = TypeVar("J", bound=Job)


@dataclass(frozen=True)
class Cause(Generic[J]):
    rules: str  # that name it; "a|b" accepts either
    fix: Callable[[J, str], J] | None  # carries out the first change that a finding's fix offers
    subject: str = ""  # the host, task or file that a right finding names


@dataclass(frozen=True)
class Trial(Generic[J]):
    job: J
    causes: dict[str, Cause[J]]  # by the plant's name; a healthy job has none
