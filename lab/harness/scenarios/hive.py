"""Hive queries. The join bugs are Hive 1.2.1's; on Hive 3.1.3 the same queries are healthy."""

import random
import re

from ..catalog import Knobs, Labels, Run, scenario
from ..cluster import LabError, client
from ..interference import thread_dumps
from ..tables import ROW_BYTES, equal_files, write_table
from .common import NO_CAUSE

_DOUBLE_KEY = Labels("mapjoin-double-key", never="slow-host map-skew non-splittable-input")
_FAST_JOIN = Labels(NO_CAUSE, never="mapjoin-double-key slow-host")
_LOG_ROW_BYTES = 11


def _external_table(name: str, columns: str, files: list[bytes]) -> str:
    """Writes the files, and returns the statements that make a table of them."""
    return (
        f"DROP TABLE IF EXISTS {name}; CREATE EXTERNAL TABLE {name} ({columns}) "
        f"ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t' LOCATION '{write_table(name, files)}';"
    )


def one_map_a_file(file_bytes: int) -> str:
    return f"SET mapreduce.input.fileinputformat.split.maxsize={file_bytes};"


def run_query(setup: str, query: str, explain: str = "EXPLAIN") -> Run:
    """Returns the query's first job. The plan and the query's rows share stdout, so a marker parts them."""
    marker = "SET hivevar:marker=end; SET hivevar:marker;"
    done = client("hive", "-e", f"{setup} {explain} {query}; {marker} {query};")
    job = re.search(r"Starting Job = (job_\d+_\d+)", done.stderr)
    if not job:
        raise LabError(f"Hive started no job:\n{done.stderr[-3000:]}")
    return Run(job[1], explain=done.stdout.partition("hivevar:marker=")[0], console=done.stderr)


def run_map_join(knobs: Knobs, styles: int, key: str = "{}", explain: str = "EXPLAIN") -> Run:
    """Joins a string column to two int columns. `key` wraps the int side."""
    rng = random.Random(knobs.seed)

    def log_file(passing_share: float) -> bytes:
        # Only the rows that pass the filter reach the joins, so equal files can differ in cost.
        kinds = (rng.choice(("xxID", "yyID")) if rng.random() < passing_share else "zzID" for _ in range(knobs.rows))
        return "".join(f"{kind}\t{rng.randint(10_000, styles)}\n" for kind in kinds).encode()

    def dimension(count: int) -> list[bytes]:
        return ["".join(f"{number}\tmake_{number % 200}\n" for number in range(1, count + 1)).encode()]

    log = [log_file(1 if (index - knobs.odd) % 6 in (1, 5) else 0.01) for index in range(6)]
    setup = (
        _external_table("event_log", "exk string, exv string", log)
        + _external_table("model_info", "modelid int, makename string", dimension(3118))
        + _external_table("style_info", "styleid int, makename string", dimension(styles))
        + one_map_a_file(knobs.rows * _LOG_ROW_BYTES)
        + "SET mapreduce.map.java.opts=-Xmx700m -XX:+UseSerialGC;"
    )
    query = (
        "INSERT OVERWRITE DIRECTORY '/out/joined' SELECT t1.exk, t1.exv, m.makename, s.makename "
        "FROM (SELECT exk, exv FROM event_log WHERE exk IN ('xxID', 'yyID')) t1 "
        f"LEFT JOIN model_info m ON ({key.format('m.modelid')} = t1.exv AND t1.exk = 'xxID') "
        f"LEFT JOIN style_info s ON ({key.format('s.styleid')} = t1.exv AND t1.exk = 'yyID')"
    )
    return run_query(setup, query, explain)


@scenario(
    "string joined to int, 20,000 rows in the hash table; the filter passes most rows of two of six equal files",
    Labels(_DOUBLE_KEY.first, _DOUBLE_KEY.never, twin="double-key-fixed"),
    on_stack_3=_FAST_JOIN,
)
def double_key(knobs: Knobs) -> Run:
    return run_map_join(knobs, styles=20_000)


@scenario("double-key with 12,000 rows in the hash table, and thread dumps", _DOUBLE_KEY, on_stack_3=_FAST_JOIN)
def double_key_dumps(knobs: Knobs) -> Run:
    with thread_dumps(every_seconds=3):
        return run_map_join(knobs, styles=12_000, explain="EXPLAIN EXTENDED")


@scenario("double-key with the int cast to string", _FAST_JOIN)
def double_key_fixed(knobs: Knobs) -> Run:
    return run_map_join(knobs, styles=20_000, key="CAST({} AS STRING)")


@scenario(
    "a backtracking pattern in a filter slows every map alike; with thread dumps",
    Labels("slow-operator", never="slow-host map-skew mapjoin-double-key"),
)
def regex_filter(knobs: Knobs) -> Run:
    setup = _external_table("visits", "id string, kind string, payload string", equal_files(3, knobs.rows, knobs.seed))
    query = (
        "SELECT kind, count(*) FROM visits WHERE NOT substr(payload, 1, 48) RLIKE '([0-9a-f]+)[0-9a-f]*z' GROUP BY kind"
    )
    with thread_dumps(every_seconds=3):
        return run_query(setup + one_map_a_file(knobs.rows * ROW_BYTES), query)


@scenario(
    "a join on an aggregate; on Hive 1.2.1 it loses its one row",
    Labels("hive-10996"),
    on_stack_3=Labels(NO_CAUSE, never="hive-10996"),
)
def wrong_join(_: Knobs) -> Run:
    setup = "".join(_external_table(name, "s2 int, s1 string", [b"1\ta\n"]) for name in ("tmp_test_a", "tmp_test_b"))
    query = (
        "SELECT a.s1, b.s2 FROM (SELECT s2, max(s1) AS s1 FROM tmp_test_a GROUP BY s2) a "
        "JOIN tmp_test_b b ON a.s1 = b.s1"
    )
    return run_query(setup, query, "EXPLAIN EXTENDED")


def _run_shuffle_join(left: list[bytes], right: bytes, join: str) -> Run:
    setup = (
        _external_table("clicks", "userid int, page string", left)
        + _external_table("accounts", "userid int, country string", [right])
        + one_map_a_file(len(left[0]))
        + "DROP TABLE IF EXISTS joined; SET hive.auto.convert.join=false; SET mapreduce.job.reduces=3;"
    )
    query = f"SELECT c.page, a.country FROM clicks c {join} accounts a ON c.userid = a.userid"
    return run_query(setup, f"CREATE TABLE joined AS {query}")


@scenario("a left join whose key is NULL in 97% of the rows", Labels("reduce-skew", never="slow-host"))
def null_key_join(knobs: Knobs) -> Run:
    rng = random.Random(knobs.seed)
    keys = ("" if rng.random() < 0.97 else rng.randrange(100_000) for _ in range(40 * knobs.rows))
    clicks = "".join(f"{key}\tp\n" for key in keys).encode()
    accounts = "".join(f"{number}\tc{number % 50}\n" for number in range(100_000)).encode()
    return _run_shuffle_join([clicks] * 3, accounts, "LEFT JOIN")


@scenario(
    "a join whose six keys each have thousands of rows on both sides",
    Labels("slow-operator", never="slow-host reduce-skew cross-join"),
)
def multiplying_join(knobs: Knobs) -> Run:
    rows = "".join(f"{number % 6}\tv\n" for number in range(knobs.rows // 3)).encode()
    return _run_shuffle_join([rows], rows, "JOIN")
