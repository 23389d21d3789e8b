"""What a scenario is, and the table of all of them."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace

from .cluster import STACK, LabError


@dataclass(frozen=True)
class Knobs:
    """What `--set` can vary. A scenario reads the ones that make sense for it."""

    files: int = 9
    rows: int = 50_000  # in an ordinary file
    rounds: int = 200  # of hashing for each row
    factor: int = 14  # how much larger or costlier the odd file is
    odd: int = 6  # the file or map that gets the cost or the stall
    host: int = 1  # the index of the slow worker
    cpu_share: float = 0.1  # of the slow worker
    hot_share: float = 0.85  # of the rows that the hot key has
    stall_seconds: int = 50
    seed: int = 0

    def with_assignments(self, assignments: list[str]) -> "Knobs":
        values = asdict(self)
        for assignment in assignments:
            name, _, text = assignment.partition("=")
            try:
                values[name] = type(values[name])(text)
            except (KeyError, ValueError):
                raise LabError(f"cannot set '{assignment}'; the knobs are {asdict(self)}") from None
        return replace(self, **values)


@dataclass(frozen=True)
class Run:
    job: str  # a DAG's or an application's id if it is no MapReduce job
    explain: str = ""
    console: str = ""
    slow_host: str = ""
    sar: str = ""
    release: Callable[[], None] | None = None  # for a job that is left stuck: ends it, and mends the cluster


@dataclass(frozen=True)
class Labels:
    first: str = "none"  # the rule to rank first; "a|b" accepts either
    never: str = ""  # the rules that would be a wrong cause, separated by spaces
    twin: str = ""  # the scenario with the cause removed


Plant = Callable[[Knobs], Run]


@dataclass(frozen=True)
class Scenario:
    name: str
    plant: Plant
    planted: str  # may name knobs in braces
    labels: Labels
    knobs: Knobs

    def describe(self, knobs: Knobs) -> str:
        return self.planted.format(**asdict(knobs))


SCENARIOS: dict[str, Scenario] = {}


def scenario(
    planted: str, labels: Labels, *, on_stack_3: Labels | None = None, knobs: Knobs | None = None
) -> Callable[[Plant], Plant]:
    """Registers a function as the scenario of its name, with dashes for underscores."""

    def register(plant: Plant) -> Plant:
        name = plant.__name__.replace("_", "-")
        expected = on_stack_3 if on_stack_3 and STACK == "3" else labels
        SCENARIOS[name] = Scenario(name, plant, planted, expected, knobs or Knobs())
        return plant

    return register
