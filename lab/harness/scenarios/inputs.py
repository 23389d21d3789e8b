"""Maps that are slow because of what they read."""

from ..catalog import Knobs, Labels, Run, scenario
from ..jobs import Settings
from ..tables import ROW_BYTES, equal_files, rows, write_table
from .common import NO_CAUSE, run, run_on_independent_hosts

_SMALL_FILES = Knobs(files=45, rows=1000)


def _one_large_file(knobs: Knobs) -> list[bytes]:
    return [rows(knobs.rows * knobs.factor, knobs.seed), *equal_files(4, knobs.rows // 2, knobs.seed + 1)]


def _split_large_file_in_three(knobs: Knobs) -> Settings:
    return {"mapreduce.input.fileinputformat.split.maxsize": knobs.rows * knobs.factor * ROW_BYTES // 3 + 1000}


@scenario(
    "one plain file 2 x {factor} times the others, in one block",
    Labels("map-skew", never="non-splittable-input slow-host costly-records", twin="map-skew-fixed"),
)
def map_skew(knobs: Knobs) -> Run:
    return run_on_independent_hosts(knobs, write_table("orders", _one_large_file(knobs)))


@scenario("the large file split", Labels("none|map-skew", never="non-splittable-input slow-host"))
def map_skew_fixed(knobs: Knobs) -> Run:
    source = write_table("orders", _one_large_file(knobs))
    return run_on_independent_hosts(knobs, source, _split_large_file_in_three(knobs))


@scenario(
    "one gzip file with 2 x {factor} times the rows of the others",
    Labels("non-splittable-input", never="slow-host costly-records", twin="map-skew-fixed"),
)
def gzip(knobs: Knobs) -> Run:
    source = write_table("orders", _one_large_file(knobs), gzipped=[0])
    return run_on_independent_hosts(knobs, source, _split_large_file_in_three(knobs))


@scenario("one gzip file, so one map and no peer", Labels("non-splittable-input", never="slow-host map-skew"))
def gzip_alone(knobs: Knobs) -> Run:
    source = write_table("dump", _one_large_file(knobs)[:1], gzipped=[0])
    return run_on_independent_hosts(knobs, source, _split_large_file_in_three(knobs))


@scenario(
    "two files of equal size whose rows cost {factor} times the CPU",
    Labels("costly-records", never="slow-host map-skew", twin="healthy"),
    knobs=Knobs(factor=15),
)
def costly_records(knobs: Knobs) -> Run:
    costly = (knobs.odd % knobs.files, (knobs.odd - 4) % knobs.files)
    files = [rows(knobs.rows, knobs.seed + i, kind="blob" if i in costly else "page") for i in range(knobs.files)]
    return run(knobs, write_table("mixed", files), {"w.blob.rounds": knobs.rounds * (knobs.factor - 1)})


@scenario(
    "{files} files of {rows:,} rows",
    Labels("small-tasks", never="slow-host map-skew", twin="small-files-fixed"),
    knobs=_SMALL_FILES,
)
def small_files(knobs: Knobs) -> Run:
    return run(knobs, write_table("tiny", equal_files(knobs.files, knobs.rows, knobs.seed)))


@scenario("the rows of small-files in three files", Labels(NO_CAUSE, never="slow-host map-skew"), knobs=_SMALL_FILES)
def small_files_fixed(knobs: Knobs) -> Run:
    return run(knobs, write_table("packed", equal_files(3, knobs.files * knobs.rows // 3, knobs.seed)))
