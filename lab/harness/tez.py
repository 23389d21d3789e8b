"""Runs a query on Tez, through HiveServer2 and beeline, and collects what Tez and Hive recorded of it."""

import contextlib
import os
import struct
import subprocess
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from random import Random

from . import hdfs, jobs
from .catalog import Run
from .cluster import JOB_USER, LAB_SCRIPT, STACK_DIR, LabError
from .interference import starved
from .jobs import Settings
from .tables import write_table

ACCOUNTS = 20_000
VISIT_BYTES = 47
_HISTORY = "/tmp/tez-history"
_HOOK = "/tmp/hive-queries"
_TEXT = "org.apache.hadoop.mapred.TextInputFormat"


@dataclass(frozen=True)
class Query:
    """SQL on the tables visits (account, note) and accounts (account, region)."""

    sql: str
    files: tuple[int, ...]  # the rows in each file of visits
    seed: int = 0
    settings: Settings = field(default_factory=dict)
    hot_share: float = 0
    accounts: int = ACCOUNTS
    gzipped: tuple[int, ...] = ()
    input_format: str = _TEXT
    slow_host: str = ""

    def having(self, more: Settings) -> "Query":
        return replace(self, settings={**self.settings, **more})

    def run(self) -> Run:
        """Each connection has a Tez session of its own, which ends with it."""
        if "LAB_HIVE_URL" not in os.environ:
            raise LabError("this needs LAB_STACK=3 LAB_MODES=tez")
        script = STACK_DIR / "query.sql"
        script.write_text(";\n".join([*self._setup(), self.sql, ""]))
        before = jobs.applications("TEZ")
        command = [str(LAB_SCRIPT), "beeline", "-u", os.environ["LAB_HIVE_URL"], "-n", JOB_USER, "-f", str(script)]
        with starved(self.slow_host, 0.12) if self.slow_host else contextlib.nullcontext():
            done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
        if not (started := jobs.applications("TEZ") - before):
            raise LabError(f"Hive started no Tez session:\n{done.stdout[-3000:]}")
        return Run(min(started).replace("application_", "dag_") + "_1", console=done.stdout, slow_host=self.slow_host)

    def _setup(self) -> list[str]:
        visits = [visit_rows(rows, self.seed + index, self.hot_share) for index, rows in enumerate(self.files)]
        return [
            f"ADD JAR {STACK_DIR}/workload.jar",
            "DROP TABLE IF EXISTS result",
            *_table("visits", "note", write_table("visits", visits, self.gzipped), self.input_format),
            *_table("accounts", "region", write_table("accounts", [account_rows(self.accounts)]), _TEXT),
            *(f"SET {key}={value}" for key, value in self.settings.items()),
        ]


def visit_rows(count: int, seed: int, hot_share: float) -> bytes:
    rng = Random(seed)
    keys = (7 if rng.random() < hot_share else rng.randrange(ACCOUNTS) for _ in range(count))
    return "".join(f"{key}\t{rng.getrandbits(160):040x}\n" for key in keys).encode()


def account_rows(count: int) -> bytes:
    return "".join(f"{number}\tregion {number % 97}\n" for number in range(count)).encode()


def _table(name: str, column: str, folder: str, input_format: str) -> list[str]:
    return [
        f"DROP TABLE IF EXISTS {name}",
        f"CREATE EXTERNAL TABLE {name} (account int, {column} string) ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t' "
        f"STORED AS INPUTFORMAT '{input_format}' "
        f"OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat' LOCATION '{folder}'",
    ]


def digest(column: str, rounds: int) -> str:
    """An expression that costs CPU time."""
    return f"length(sha2(repeat({column}, {rounds}), 512))"


def recorded_files(dag: str, clean: Callable[[bytes], bytes]) -> dict[str, bytes]:
    name = "history.txt." + jobs.application_id(dag).replace("application_", "appattempt_") + "_000001"
    history = hdfs.read(f"{_HISTORY}/{name}")
    query_id = history.partition(b'"callerId":"')[2].partition(b'"')[0]
    hook_files = (hdfs.read(file) for day in hdfs.list_dir(_HOOK) for file in hdfs.list_dir(day))
    of_query = (kept for file in hook_files if (kept := _records_with(file, query_id, clean)))
    return {name: history, "hive_queries": next(of_query, b"")}


def _records_with(file: bytes, text: bytes, clean: Callable[[bytes], bytes]) -> bytes:
    """Cuts a SequenceFile down to the records that hold a text. Each value is compressed by itself."""
    metadata_and_sync = 4 + 16
    header = at = file.find(b"DefaultCodec") + len(b"DefaultCodec") + metadata_and_sync
    kept = b""
    while at < len(file):
        (length,) = struct.unpack_from(">i", file, at)
        if length < 0:
            at += metadata_and_sync
            continue
        value = zlib.decompress(file[at + 8 : at + 8 + length])
        if text in value:
            packed = zlib.compress(clean(value))
            kept += struct.pack(">ii", len(packed), 0) + packed
        at += 8 + length
    return file[:header] + kept if kept else b""
