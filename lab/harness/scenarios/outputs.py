"""Jobs whose output is slow to commit, or is in too many files."""

from ..catalog import Knobs, Labels, Run, scenario
from .common import NO_CAUSE, events, run

_INNOCENT = "slow-host map-skew reduce-skew task-stall"
_SMALL = Knobs(files=2, rounds=10)


def _write_files(knobs: Knobs, keys_a_file: int, algorithm: int, rename_ms: int = 0) -> Run:
    settings = {
        "w.emit.every": 1,
        "mapreduce.job.outputformat.class": "com.example.events.RollingOutputFormat",
        "w.keys.a.file": keys_a_file,
        "mapreduce.fileoutputcommitter.algorithm.version": algorithm,
        "fs.hdfs.impl": "com.example.events.SlowRenames",
        "w.rename.ms": rename_ms,
    }
    return run(knobs, events(knobs), settings)


@scenario(
    "the master renames 40 files, at a second each as on an object store",
    Labels("slow-commit", never=f"{_INNOCENT} too-many-output-files"),
    knobs=_SMALL,
)
def slow_commit(knobs: Knobs) -> Run:
    return _write_files(knobs, 500, algorithm=1, rename_ms=1000)


@scenario(
    "two reducers each rename 20 files, at a second each",
    Labels("slow-commit", never=f"{_INNOCENT} too-many-output-files"),
    knobs=_SMALL,
)
def slow_task_commit(knobs: Knobs) -> Run:
    return _write_files(knobs, 500, algorithm=2, rename_ms=1000)


@scenario(
    "the same 40 files, with quick renames", Labels(NO_CAUSE, never="slow-commit too-many-output-files"), knobs=_SMALL
)
def quick_commit(knobs: Knobs) -> Run:
    return _write_files(knobs, 500, algorithm=1)


@scenario("two reducers write 2,000 files of ten rows", Labels("too-many-output-files", never=_INNOCENT), knobs=_SMALL)
def many_files(knobs: Knobs) -> Run:
    return _write_files(knobs, 10, algorithm=1)
