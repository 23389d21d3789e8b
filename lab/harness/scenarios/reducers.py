"""Jobs whose time goes to the reducers."""

from .. import containers
from ..catalog import Knobs, Labels, Run, scenario
from ..cluster import WORKERS
from ..interference import silent_node_manager
from .common import events, run, run_on_independent_hosts, submit, users, work_in_reducers

_SKEW = Labels("reduce-skew", never="slow-host map-skew", twin="reduce-even")


@scenario("one key has {hot_share:.0%} of the rows", _SKEW)
def reduce_skew(knobs: Knobs) -> Run:
    return run_on_independent_hosts(knobs, users(knobs, knobs.hot_share), work_in_reducers(knobs, reducers=3))


@scenario("a partitioner sends 90% of 20,000 even keys to one reducer", _SKEW)
def poor_partitioning(knobs: Knobs) -> Run:
    partitioner = {"mapreduce.job.partitioner.class": "com.example.events.PrefixPartitioner"}
    return run_on_independent_hosts(knobs, users(knobs), {**work_in_reducers(knobs, reducers=3), **partitioner})


@scenario(
    "one reducer for 20,000 even keys",
    Labels("too-few-reducers", never="slow-host reduce-skew", twin="reduce-even"),
)
def one_reducer(knobs: Knobs) -> Run:
    return run_on_independent_hosts(knobs, users(knobs), work_in_reducers(knobs, reducers=1))


@scenario("even keys, three reducers", Labels("none|too-few-reducers", never="slow-host reduce-skew"))
def reduce_even(knobs: Knobs) -> Run:
    return run_on_independent_hosts(knobs, users(knobs), work_in_reducers(knobs, reducers=3))


@scenario(
    "reducers start early and wait for the maps",
    Labels(
        "none|idle-reducers|too-many-reducers|container-wait|small-tasks",
        never="reduce-skew slow-host slow-shuffle task-stall",
    ),
)
def early_reducer(knobs: Knobs) -> Run:
    settings = {
        "mapreduce.job.reduces": 4,
        "mapreduce.reduce.memory.mb": 512,
        "mapreduce.reduce.java.opts": "-Xmx300m",
        "mapreduce.job.reduce.slowstart.completedmaps": 0.05,
    }
    return run(knobs, events(knobs), settings)


@scenario(
    "30 reducers share 3 MB",
    Labels("too-many-reducers", never="slow-shuffle reduce-skew slow-host", twin="few-small-reducers"),
)
def many_reducers(knobs: Knobs) -> Run:
    return run(knobs, events(knobs, files=3), {"w.map.rounds": 10, "mapreduce.job.reduces": 30})


@scenario("3 reducers share 3 MB", Labels(never="too-many-reducers too-few-reducers slow-shuffle"))
def few_small_reducers(knobs: Knobs) -> Run:
    return run(knobs, events(knobs, files=3), {"w.map.rounds": 10, "mapreduce.job.reduces": 3})


@scenario(
    "one worker serves no map output for {stall_seconds} s, too briefly for a fetch to fail",
    Labels("slow-shuffle", never="reduce-skew too-few-reducers task-stall fetch-failure", twin="few-small-reducers"),
    knobs=Knobs(stall_seconds=30),
)
def slow_shuffle(knobs: Knobs) -> Run:
    job = submit(knobs, events(knobs, files=3), {"w.map.rounds": 10, "mapreduce.job.reduces": 3})
    containers.await_attempts(job, 6)
    silent_node_manager(WORKERS[knobs.host], knobs.stall_seconds)
    return Run(job)
