"""A drawn job, with the truth about it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, Generic, Protocol, TypeVar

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


def drawn(
    prefix: str,
    plants: Sequence[Callable[[Random], tuple[Any, Cause[Any]]]],
    draw_healthy: Callable[[Random, int], Any],
    faulty: int,
    healthy: int,
) -> Iterator[tuple[str, Trial[Any]]]:
    """Alternates faulty and healthy trials. A trial's name seeds its draw."""
    for index in range(max(faulty, healthy)):
        if index < faulty:
            name, plant = f"{prefix}-faulty-{index:02}", plants[index % len(plants)]
            job, cause = plant(Random(name))
            yield name, Trial(job, {plant.__name__.strip("_").replace("_", "-"): cause})
        if index < healthy:
            name = f"{prefix}-healthy-{index:02}"
            yield name, Trial(draw_healthy(Random(name), index), {})
