"""Jobs with nothing wrong, some of an unusual shape."""

from ..catalog import Knobs, Labels, Run, scenario
from ..tables import equal_files, write_table
from .common import NO_CAUSE, events, run


@scenario("equal files, equal hosts", Labels(NO_CAUSE))
def healthy(knobs: Knobs) -> Run:
    return run(knobs, events(knobs))


@scenario("equal small gzip files: harmless", Labels(NO_CAUSE))
def healthy_gzip(knobs: Knobs) -> Run:
    files = equal_files(knobs.files, knobs.rows, knobs.seed)
    return run(knobs, write_table("archive", files, gzipped=range(knobs.files)))


@scenario("{files} equal files, full waves of long maps", Labels(), knobs=Knobs(files=6, rows=200_000))
def healthy_long(knobs: Knobs) -> Run:
    return run(knobs, events(knobs))


@scenario("a small job that runs inside its application master", Labels(NO_CAUSE, never="slow-host map-skew"))
def uber(knobs: Knobs) -> Run:
    # A job is uberized only if its tasks would fit in the master's container.
    settings = {
        "mapreduce.job.ubertask.enable": "true",
        "mapreduce.job.reduces": 1,
        "mapreduce.map.memory.mb": 512,
        "mapreduce.reduce.memory.mb": 512,
        "mapreduce.task.io.sort.mb": 16,
    }
    return run(knobs, events(knobs, files=2), settings)


@scenario("an empty input folder and no reducers, so no tasks", Labels())
def no_tasks(knobs: Knobs) -> Run:
    return run(knobs, write_table("empty", []), {"mapreduce.job.reduces": 0})
