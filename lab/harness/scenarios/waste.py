"""Jobs that hold memory for nothing. Waste is never a first cause, so the labels cannot name it."""

from .. import hdfs
from ..catalog import Knobs, Labels, Run, scenario
from ..cluster import client
from ..jobs import Settings
from .common import NO_CAUSE, events, run

_SMALL_REDUCERS = {"mapreduce.reduce.memory.mb": 512, "mapreduce.reduce.java.opts": "-Xmx300m"}


def _run_with_late_map(knobs: Knobs, settings: Settings) -> Run:
    late = {"w.map.rounds": 10, "w.fault": "stall", "w.fault.task": 0, "w.stall.seconds": knobs.stall_seconds}
    return run(knobs, events(knobs, files=3), {**late, **settings})


def _run_with_cache(knobs: Knobs, megabytes: int) -> Run:
    hdfs.make_empty_dir("/user/etl/models")
    hdfs.write("/user/etl/models/geo.db", bytes(megabytes << 20))
    client("hadoop", "fs", "-chmod", "600", "/user/etl/models/geo.db")
    return run(knobs, events(knobs, files=3), {"mapreduce.job.cache.files": "hdfs:///user/etl/models/geo.db"})


@scenario(
    "maps that use under 300 MB ask for 1,536 MB",
    Labels(f"{NO_CAUSE}|container-wait", never="gc-pressure"),
    knobs=Knobs(files=6, rows=200_000),
)
def oversized(knobs: Knobs) -> Run:
    return run(knobs, events(knobs), {"mapreduce.map.memory.mb": 1536})


@scenario(
    "three reducers start early and wait for a map that sleeps for {stall_seconds} s",
    Labels("task-stall", never="slow-shuffle reduce-skew too-few-reducers"),
)
def idle_reducers(knobs: Knobs) -> Run:
    early = {"mapreduce.job.reduces": 3, "mapreduce.job.reduce.slowstart.completedmaps": 0.05}
    return _run_with_late_map(knobs, {**_SMALL_REDUCERS, **early})


@scenario(
    "a map sleeps for {stall_seconds} s, and so does its speculative copy",
    Labels("task-stall", never="slow-host task-retries"),
    knobs=Knobs(stall_seconds=70),
)
def useless_speculation(knobs: Knobs) -> Run:
    return _run_with_late_map(knobs, {"mapreduce.map.speculative": "true"})


@scenario("a private file of 600 MB in the distributed cache", Labels(NO_CAUSE, never="slow-host slow-shuffle"))
def large_cache(knobs: Knobs) -> Run:
    return _run_with_cache(knobs, 600)


@scenario("a private file of 40 MB in the distributed cache", Labels(NO_CAUSE, never="large-distributed-cache"))
def small_cache(knobs: Knobs) -> Run:
    return _run_with_cache(knobs, 40)
