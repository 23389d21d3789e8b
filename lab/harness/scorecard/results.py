"""What is kept of a trial: NAME.json in the scorecard's folder."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any


@dataclass
class Finding:
    rule: str
    kind: str
    confidence: str
    fix: str
    planted: str  # the plant that it rightly names, if any
    predicted_seconds: float | None
    measured_seconds: float | None = None
    fix_worked: bool | None = None  # whether the job succeeded with it


@dataclass(frozen=True)
class Result:
    name: str
    stack: str
    job: Any
    planted: list[str]
    seconds: float
    findings: list[Finding]
    findings_over_rest: list[Finding]


def done(out: Path, name: str) -> bool:
    return (out / f"{name}.json").exists()


def save(out: Path, result: Result) -> None:
    # An interrupted write must not pass for a result.
    partial = out / f"{result.name}.partial"
    partial.write_text(json.dumps(asdict(result), indent=1) + "\n")
    partial.rename(out / f"{result.name}.json")


def load(out: Path) -> list[Result]:
    def read(file: Path) -> Result:
        fields = json.loads(file.read_text())
        lists = {key: [Finding(**found) for found in fields[key]] for key in ("findings", "findings_over_rest")}
        return Result(**(fields | lists))

    return [read(file) for file in sorted(out.glob("*.json"))]
