"""Tasks that fail."""

from ..catalog import Knobs, Labels, Run, scenario
from ..jobs import Settings
from ..tables import equal_files, rows, write_table
from .common import events, run


def _fail_a_map(knobs: Knobs, fault: str, settings: Settings | None = None) -> Run:
    quickly = {"w.fault": fault, "w.fault.task": 1, "mapreduce.map.maxattempts": 2, "w.map.rounds": 10}
    return run(knobs, events(knobs, files=3), {**quickly, **(settings or {})})


@scenario("a row that does not parse", Labels("task-exception"))
def exception(knobs: Knobs) -> Run:
    return _fail_a_map(knobs, "exception")


@scenario("a reducer throws a chain of three exceptions whose root is in user code", Labels("task-exception"))
def reduce_exception(knobs: Knobs) -> Run:
    files = [*equal_files(2, knobs.rows, knobs.seed), rows(knobs.rows, knobs.seed + 2) + rows(1, 0, kind="refund")]
    settings = {"w.map.rounds": 10, "w.emit.every": 1, "mapreduce.reduce.maxattempts": 2}
    return run(knobs, write_table("payments", files), settings)


@scenario("a map fills its heap", Labels("out-of-memory", never="container-memory-limit"))
def heap(knobs: Knobs) -> Run:
    return _fail_a_map(knobs, "heap")


@scenario("off-heap memory passes the container's limit", Labels("container-memory-limit", never="out-of-memory"))
def container_limit(knobs: Knobs) -> Run:
    return _fail_a_map(knobs, "offheap", {"mapreduce.map.java.opts": "-Xmx400m -XX:MaxDirectMemorySize=2g"})


@scenario("a map hangs", Labels("task-timeout"))
def timeout(knobs: Knobs) -> Run:
    settings = {"mapreduce.task.timeout": 15_000, "mapreduce.task.timeout.check-interval-ms": 3000}
    return _fail_a_map(knobs, "hang", settings)


@scenario(
    "one map fails three times on its last row, then passes",
    Labels("task-retries|task-exception", never="slow-host map-skew"),
    knobs=Knobs(rounds=400),
)
def retries(knobs: Knobs) -> Run:
    settings = {"w.fault": "exception", "w.fault.task": 1, "w.fault.attempts": 3, "w.fault.row": knobs.rows}
    return run(knobs, events(knobs, files=3), settings)
