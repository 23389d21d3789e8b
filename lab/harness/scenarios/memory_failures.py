"""The ways in which a task runs out of memory, each with a fix of its own."""

import contextlib

from ..catalog import Knobs, Labels, Run, scenario
from ..cluster import RESOURCE_MANAGER, LabError, client, request
from ..jobs import Settings
from ..tables import write_table
from .common import events, run

_FULL_HEAP = Labels("out-of-memory", never="container-memory-limit task-exception")
_KILLED = Labels("container-memory-limit", never="out-of-memory task-exception")
_LARGE_OUTPUTS = Knobs(rows=400_000, rounds=0)
_ONE_TRY = {"mapreduce.map.maxattempts": 1, "mapreduce.reduce.maxattempts": 1}


def _fail(knobs: Knobs, settings: Settings, files: int = 1) -> Run:
    return run(knobs, events(knobs, files), {**_ONE_TRY, **settings})


def _applications() -> set[str]:
    listed = request(f"{RESOURCE_MANAGER}/ws/v1/cluster/apps").json()["apps"] or {}
    return {application["id"] for application in listed.get("app", [])}


def _fail_query(table: bytes, query: str, settings: Settings) -> Run:
    """Runs a query on the table `wide`, which has a number and a text."""
    statements = [
        "DROP TABLE IF EXISTS wide",
        "CREATE EXTERNAL TABLE wide (id int, label string) ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t' "
        f"LOCATION '{write_table('wide', [table])}'",
        *(f"SET {key}={value}" for key, value in {**_ONE_TRY, **settings}.items()),
        query,
    ]
    earlier = _applications()
    with contextlib.suppress(LabError):  # The query is meant to fail.
        client("hive", "-e", "; ".join(statements))
    if not (started := _applications() - earlier):
        raise LabError("Hive started no job")
    return Run(min(started).replace("application_", "job_"))


@scenario("a heap as large as its container", _KILLED, knobs=Knobs(rounds=600))
def heap_near_limit(knobs: Knobs) -> Run:
    return _fail(knobs, {"mapreduce.map.java.opts": "-Xms1024m -Xmx1024m -XX:+AlwaysPreTouch -XX:+UseSerialGC"})


@scenario("a 256 MB container passes its virtual limit; needs the mode vmem", _KILLED, knobs=Knobs(rounds=600))
def virtual_limit(knobs: Knobs) -> Run:
    small = {"mapreduce.map.memory.mb": 256, "mapreduce.map.java.opts": "-Xmx100m", "mapreduce.task.io.sort.mb": 16}
    return _fail(knobs, small)


@scenario("a sort buffer of 800 MB in a heap of 700 MB", _FULL_HEAP)
def sort_buffer(knobs: Knobs) -> Run:
    return _fail(knobs, {"mapreduce.task.io.sort.mb": 800})


def _shuffle_into_small_heap(knobs: Knobs, all_outputs: float, one_output: float) -> Run:
    settings = {
        "w.emit.every": 1,
        "mapreduce.job.reduces": 1,
        "mapreduce.reduce.java.opts": "-Xmx100m -XX:+UseSerialGC",
        "mapreduce.reduce.shuffle.input.buffer.percent": all_outputs,
        "mapreduce.reduce.shuffle.memory.limit.percent": one_output,
    }
    return _fail(knobs, settings, files=3)


@scenario("map outputs of 40 MB are fetched into a heap of 100 MB", _FULL_HEAP, knobs=_LARGE_OUTPUTS)
def shuffle_buffer(knobs: Knobs) -> Run:
    return _shuffle_into_small_heap(knobs, 0.9, 0.5)


@scenario("shuffle-buffer with the shares that its fix names", Labels(never="out-of-memory"), knobs=_LARGE_OUTPUTS)
def shuffle_buffer_fixed(knobs: Knobs) -> Run:
    return _shuffle_into_small_heap(knobs, 0.4, 0.15)


@scenario("a map join loads 600,000 keys into a heap of 100 MB", _FULL_HEAP)
def hash_table(_: Knobs) -> Run:
    table = "".join(f"{number}\tlabel{number}\n" for number in range(600_000)).encode()
    query = "INSERT OVERWRITE DIRECTORY '/out/joined' SELECT a.id, b.label FROM wide a JOIN wide b ON a.id = b.id"
    settings = {
        "mapreduce.map.java.opts": "-Xmx100m -XX:+UseSerialGC",
        "hive.auto.convert.join.noconditionaltask.size": 100_000_000,
    }
    return _fail_query(table, query, settings)


@scenario("one map writes 500 ORC partitions of 40 columns at once in a heap of 100 MB", _FULL_HEAP)
def open_writers(_: Knobs) -> Run:
    table = "".join(f"{number % 500}\tlabel{number}\n" for number in range(100_000)).encode()
    columns = range(40)
    query = (
        f"DROP TABLE IF EXISTS per_id; CREATE TABLE per_id ({', '.join(f'c{n} string' for n in columns)}) "
        "PARTITIONED BY (id int) STORED AS ORC; "
        f"INSERT OVERWRITE TABLE per_id PARTITION (id) SELECT {'label, ' * len(columns)}id FROM wide"
    )
    settings = {
        "mapreduce.map.java.opts": "-Xmx100m -XX:+UseSerialGC",
        "mapreduce.task.io.sort.mb": 8,
        "hive.exec.dynamic.partition.mode": "nonstrict",
        "hive.exec.max.dynamic.partitions.pernode": 1000,
    }
    return _fail_query(table, query, settings)


@scenario("a map of an uber job fills the master's heap", Labels("out-of-memory|master-failure", "task-exception"))
def uber_heap(knobs: Knobs) -> Run:
    settings = {
        "mapreduce.job.ubertask.enable": "true",
        "mapreduce.job.reduces": 1,
        "mapreduce.map.memory.mb": 512,
        "mapreduce.reduce.memory.mb": 512,
        "mapreduce.am.max-attempts": 1,
        "w.fault": "heap",
        "w.fault.task": 0,
    }
    return _fail(knobs, settings)
