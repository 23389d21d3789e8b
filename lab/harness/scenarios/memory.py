"""Maps that succeed, but with too little heap or sort buffer, or far from their input."""

from ..catalog import Knobs, Labels, Run, scenario
from ..cluster import client
from ..jobs import Settings
from .common import NO_CAUSE, events, run

_WIDE = Knobs(files=3, rows=800_000)


def _run_with_live_data(knobs: Knobs, heap: str) -> Run:
    settings = {
        "w.live.objects": 1_500_000,
        "w.churn": 500,
        "mapreduce.task.io.sort.mb": 16,
        "mapreduce.map.java.opts": f"{heap} -XX:+UseSerialGC",
    }
    return run(knobs, events(knobs, files=3), settings)


def _run_emitting_every_row(knobs: Knobs, sort: Settings) -> Run:
    work = {"w.map.rounds": 0, "w.emit.every": 1, "mapreduce.job.reduces": 3, "mapreduce.map.output.compress": "true"}
    return run(knobs, events(knobs), {**work, **sort})


@scenario("live data nearly fills the heap", Labels("gc-pressure", never="slow-host map-skew"))
def gc(knobs: Knobs) -> Run:
    return _run_with_live_data(knobs, "-Xmx180m")


@scenario("the live data of gc in a larger heap", Labels("none|gc-pressure", never="slow-host map-skew"))
def gc_fixed(knobs: Knobs) -> Run:
    return _run_with_live_data(knobs, "-Xms800m -Xmx800m -Xmn600m")


@scenario(
    "a 2 MB sort buffer, merged two at a time",
    Labels("excess-spill", never="slow-host map-skew", twin="spill-fixed"),
    knobs=_WIDE,
)
def spill(knobs: Knobs) -> Run:
    return _run_emitting_every_row(knobs, {"mapreduce.task.io.sort.mb": 2, "mapreduce.task.io.sort.factor": 2})


@scenario("a 256 MB sort buffer", Labels(never="excess-spill"), knobs=_WIDE)
def spill_fixed(knobs: Knobs) -> Run:
    return _run_emitting_every_row(knobs, {"mapreduce.task.io.sort.mb": 256})


@scenario("each block has one copy, so most maps read from another worker", Labels(NO_CAUSE, never="poor-locality"))
def remote_reads(knobs: Knobs) -> Run:
    source = events(knobs)
    client("hadoop", "fs", "-setrep", "-w", "1", source)
    return run(knobs, source)
