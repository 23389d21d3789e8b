"""The layout of a folder of recordings: CASE/, rest/CASE.json.gz and LABELS.tsv."""

import gzip
import json
import shutil
from dataclasses import dataclass
from pathlib import Path

HISTORY = "job.jhist"
CONF = "job_conf.xml"
LOGS = "yarn-logs.txt"
EXPLAIN = "explain.txt"
CONSOLE = "console.txt"
SAR = "sar.txt"

_COLUMNS = ("case", "stack", "job", "seconds", "first", "never", "twin", "planted")

# A request's path gives its body. For an error, "status PATH" also gives the HTTP code.
Replies = dict[str, str]
LabelRow = dict[str, str]


@dataclass(frozen=True)
class Recording:
    files: dict[str, bytes]
    replies: Replies
    seconds: float


def save(out: Path, recording: Recording, row: LabelRow) -> None:
    case = row["case"]
    shutil.rmtree(out / case, ignore_errors=True)
    (out / case).mkdir(parents=True)
    for name, data in recording.files.items():
        (out / case / name).parent.mkdir(exist_ok=True)
        (out / case / name).write_bytes(data)
    (out / "rest").mkdir(exist_ok=True)
    _replies_file(out, case).write_bytes(gzip.compress(json.dumps(recording.replies).encode(), mtime=0))
    _write_labels(out, read_labels(out) | {case: row})


def load(folder: Path, row: LabelRow) -> Recording:
    case = folder / row["case"]
    return Recording(
        files={str(file.relative_to(case)): file.read_bytes() for file in case.rglob("*") if file.is_file()},
        replies=json.loads(gzip.decompress(_replies_file(folder, row["case"]).read_bytes())),
        seconds=float(row["seconds"]),
    )


def read_labels(folder: Path) -> dict[str, LabelRow]:
    file = folder / "LABELS.tsv"
    lines = file.read_text().splitlines()[1:] if file.exists() else []
    rows = [dict(zip(_COLUMNS, line.split("\t"), strict=True)) for line in lines]
    return {row["case"]: row for row in rows}


def _write_labels(folder: Path, rows: dict[str, LabelRow]) -> None:
    lines = ["\t".join(rows[case][column] for column in _COLUMNS) for case in sorted(rows)]
    (folder / "LABELS.tsv").write_text("\n".join(["\t".join(_COLUMNS), *lines]) + "\n")


def _replies_file(folder: Path, case: str) -> Path:
    return folder / "rest" / f"{case}.json.gz"
