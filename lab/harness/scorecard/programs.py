"""Draws of programs that were not written for the lab: TeraSort, Streaming, and Hive on TPC-H's lineitem table.

Nothing is paused here, so the tasks share the machine's cores.
"""

import functools
import hashlib
import os
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Any, Literal

from .. import hdfs
from ..catalog import Run
from ..cluster import STACK_DIR, LabError, client
from ..jobs import Settings
from ..scenarios.hive import run_query
from ..tables import rows, write_table
from .advice import number, settings
from .recipe import REDUCERS, File
from .trial import Cause, Trial, drawn

_SPLIT_BYTES = "mapreduce.input.fileinputformat.split.maxsize"
_TERA_ROW_BYTES = 100
_LINEITEM_ROW_BYTES = 45
_LINEITEM_BLOCK = 20_000
_LINEITEM = (
    "l_orderkey bigint, l_partkey int, l_quantity double, l_extendedprice double, l_discount double, l_tax double, "
    "l_returnflag string, l_linestatus string, l_shipdate string"
)
_PRICING_SUMMARY = (
    "SELECT l_returnflag, l_linestatus, sum(l_quantity), sum(l_extendedprice * (1 - l_discount)), "
    "sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)), avg(l_extendedprice), avg(l_discount), count(*) "
    "FROM lineitem WHERE l_shipdate <= '1998-09-02' GROUP BY l_returnflag, l_linestatus"
)
_LARGE_ORDERS = "SELECT l_orderkey, sum(l_quantity) FROM lineitem GROUP BY l_orderkey HAVING sum(l_quantity) > 9000"


@dataclass(frozen=True)
class Program:
    name: Literal["terasort", "streaming", "hive"]
    seed: int
    files: tuple[File, ...]
    settings: Settings
    map_rounds: int = 0
    reduce_rounds: int = 0
    query: str = ""

    def having(self, more: Settings) -> "Program":
        return replace(self, settings={**self.settings, **more})

    def run(self) -> Run:
        output = f"/out/{time.time_ns()}"
        try:
            return {"terasort": _terasort, "streaming": _streaming, "hive": _hive}[self.name](self, output)
        finally:
            hdfs.delete(output)


def _hadoop_jar(jar: str, *args: str) -> Run:
    done = client("hadoop", "jar", str(next(STACK_DIR.glob(f"{jar}-*.jar"))), *args)
    if not (job := re.search(r"Running job: (job_\d+_\d+)", done.stderr)):
        raise LabError(f"no job was started:\n{done.stderr[-3000:]}")
    return Run(job[1])


def _flags(program: Program) -> list[str]:
    return [f"-D{key}={value}" for key, value in program.settings.items()]


@functools.lru_cache(maxsize=1)
def _teragen(count: int, files: int) -> str:
    folder = "/data/tera"
    hdfs.delete(folder)
    options = (f"-Dmapreduce.job.maps={files}", "-Ddfs.blocksize=268435456")
    _hadoop_jar("hadoop/hadoop-mapreduce-examples", "teragen", *options, str(count), folder)
    return folder


def _terasort(program: Program, output: str) -> Run:
    source = _teragen(sum(file.rows for file in program.files), len(program.files))
    return _hadoop_jar("hadoop/hadoop-mapreduce-examples", "terasort", *_flags(program), source, output)


def _write(name: str, program: Program, contents: Callable[[int, int], bytes]) -> str:
    files = [contents(file.rows, program.seed + index) for index, file in enumerate(program.files)]
    return write_table(name, files, [index for index, file in enumerate(program.files) if file.gzipped])


def _streaming(program: Program, output: str) -> Run:
    script = Path(__file__).with_name("digest_rows.py")
    steps = ["-mapper", f"python3 {script.name} {program.map_rounds}"]
    steps += ["-reducer", f"python3 {script.name} {program.reduce_rounds}"]
    paths = ["-input", _write("drawn", program, rows), "-output", output]
    return _hadoop_jar("tools/hadoop-streaming", *_flags(program), "-files", str(script), *steps, *paths)


def _lineitems(count: int, seed: int) -> bytes:
    """One block of rows is repeated, as Python is too slow to draw millions."""
    rng = Random(seed)

    def row() -> str:
        keys = f"{rng.randrange(5000)}\t{rng.randrange(200_000)}"
        amounts = f"{rng.randint(1, 50)}\t{rng.uniform(900, 99_000):.2f}\t0.0{rng.randrange(10)}\t0.0{rng.randrange(9)}"
        shipped = f"199{rng.randint(2, 8)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
        return f"{keys}\t{amounts}\t{rng.choice('ANR')}\t{rng.choice('FO')}\t{shipped}\n"

    return "".join(row() for _ in range(_LINEITEM_BLOCK)).encode() * max(count // _LINEITEM_BLOCK, 1)


def _hive(program: Program, output: str) -> Run:
    setup = (
        f"DROP TABLE IF EXISTS lineitem; CREATE EXTERNAL TABLE lineitem ({_LINEITEM}) "
        f"ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t' LOCATION '{_write('lineitem', program, _lineitems)}'; "
    )
    setup += "".join(f"SET {key}={value}; " for key, value in program.settings.items())
    return run_query(setup, f"INSERT OVERWRITE DIRECTORY '{output}' {program.query}")


@functools.cache
def _digests_a_second() -> float:
    count, digest, start = 1_000_000, b"", time.process_time()
    for _ in range(count):
        digest = hashlib.sha256(digest).digest()
    return count / (time.process_time() - start)


def _files(rng: Random, count: int, each: int) -> tuple[File, ...]:
    return tuple(File(int(each * rng.uniform(0.9, 1.1))) for _ in range(count))


def _ordinary_terasort(rng: Random) -> Program:
    files = (File(rng.randrange(400_000, 800_000)),) * rng.randint(4, 6)
    return Program("terasort", 0, files, {REDUCERS: rng.randint(3, 4)})


def _ordinary_streaming(rng: Random) -> Program:
    each = rng.randrange(10_000, 20_000)
    rounds = int(rng.uniform(1.5, 2.5) * _digests_a_second() / each)
    # Without a lower limit, Streaming's input format cuts the input in two at least.
    whole_files = {"mapreduce.job.maps": 1, REDUCERS: rng.randint(2, 3)}
    return Program("streaming", rng.getrandbits(30), _files(rng, rng.randint(3, 4), each), whole_files, rounds)


def _ordinary_hive(rng: Random) -> Program:
    each, query = rng.randrange(500_000, 800_000), rng.choice((_PRICING_SUMMARY, _LARGE_ORDERS))
    one_map_a_file = {_SPLIT_BYTES: int(0.7 * each * _LINEITEM_ROW_BYTES)}
    return Program("hive", rng.getrandbits(30), _files(rng, rng.randint(3, 4), each), one_map_a_file, query=query)


def _paste(program: Program, advice: str) -> Program:
    return program.having(settings(advice))


def _rewrite_first_file(program: Program, advice: str) -> Program:
    pieces = number(r"as (\d+) or more files", advice)
    smaller = (File(program.files[0].rows // pieces, gzipped=True),) * pieces
    return replace(program, files=smaller + program.files[1:])


def _large_first_file(rng: Random, program: Program, gzipped: bool) -> Program:
    large = File(int(program.files[0].rows * rng.uniform(14, 20)), gzipped=gzipped)
    return replace(program, files=(large, *program.files[1:3]))


Planted = tuple[Program, Cause[Program]]


def _terasort_tiny_splits(rng: Random) -> Planted:
    program = _ordinary_terasort(rng)
    size = sum(file.rows for file in program.files) * _TERA_ROW_BYTES
    return program.having({_SPLIT_BYTES: size // rng.randint(40, 60)}), Cause("small-tasks", _paste)


def _terasort_many_reducers(rng: Random) -> Planted:
    program = replace(_ordinary_terasort(rng), files=(File(rng.randrange(100_000, 200_000)),) * 4)
    return program.having({REDUCERS: rng.randint(35, 55)}), Cause("too-many-reducers", _paste)


def _streaming_large_file(rng: Random) -> Planted:
    return _large_first_file(rng, _ordinary_streaming(rng), False), Cause("map-skew", _paste, "part-00000")


def _streaming_gzip(rng: Random) -> Planted:
    program = _large_first_file(rng, _ordinary_streaming(rng), True)
    return program, Cause("non-splittable-input", _rewrite_first_file, "part-00000")


def _streaming_one_reducer(rng: Random) -> Planted:
    program = _ordinary_streaming(rng)
    rounds = int(rng.uniform(30, 40) * _digests_a_second() / sum(file.rows for file in program.files))
    return replace(program, reduce_rounds=rounds).having({REDUCERS: 1}), Cause("too-few-reducers", _paste)


def _hive_gzip(rng: Random) -> Planted:
    program = _large_first_file(rng, replace(_ordinary_hive(rng), query=_PRICING_SUMMARY), True)
    return program.having({_SPLIT_BYTES: 8 << 20}), Cause("non-splittable-input", _rewrite_first_file, "part-00000")


def _hive_small_files(rng: Random) -> Planted:
    program = replace(_ordinary_hive(rng), files=(File(_LINEITEM_BLOCK),) * rng.randint(25, 35))
    each_file_apart = {"hive.input.format": "org.apache.hadoop.hive.ql.io.HiveInputFormat"}
    return program.having(each_file_apart), Cause("small-tasks", _paste)


def _hive_many_reducers(rng: Random) -> Planted:
    program = replace(_ordinary_hive(rng), query=_LARGE_ORDERS)
    return program.having({REDUCERS: rng.randint(24, 34)}), Cause("too-many-reducers", _paste)


_PLANTS = (
    _terasort_tiny_splits,
    _streaming_large_file,
    _hive_small_files,
    _streaming_one_reducer,
    _terasort_many_reducers,
    _hive_gzip,
    _streaming_gzip,
    _hive_many_reducers,
)
_ORDINARY = (_ordinary_terasort, _ordinary_streaming, _ordinary_hive)


def trials(seed: int, faulty: int, healthy: int) -> Iterator[tuple[str, Trial[Any]]]:
    layout = "one-node" if "shared" in os.environ["LAB_MODES"].split() else "three-nodes"

    def ordinary(rng: Random, index: int) -> Any:
        return _ORDINARY[index % len(_ORDINARY)](rng)

    return drawn(f"s{seed}-{layout}", _PLANTS, ordinary, faulty, healthy)
