"""Runs a trial, asks diag about it, and runs it again with each fix."""

import json
import os
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from .. import jobs
from ..catalog import Run
from ..cluster import JOB_USER, STACK, STACK_DIR, LabError
from .results import Finding, Result
from .trial import Job, Trial

# By the kind of id, the user and the flags that leave a job without its files in HDFS. MapReduce then has REST, as for
# most users; a DAG has its ApplicationMaster's log; and Spark has its history server.
_WITHOUT_HISTORY_FILES: dict[str, tuple[str, tuple[str, ...]]] = {
    "job": ("analyst", ()),
    "dag": (JOB_USER, ("--tez-history=none", "--hive-hook-dir=none")),
    "application": (JOB_USER, ("--spark-event-dir=none",)),
}


def _finished(job: Job) -> Run:
    run = job.run()
    jobs.await_end(run.job)
    jobs.await_aggregated_logs(run.job)
    return run


def _diagnose(diag: Path, run: Run, user: str, *flags: str) -> Any:
    command = [str(diag), "job", run.job, "--format=json", "--agent=none", "--node-port=0", *flags]
    command += [f"--hadoop-conf={STACK_DIR}/conf/client", f"--hadoop-user={user}"]
    command += ["--plan=/dev/stdin"] if run.explain else []
    environment = {name: value for name, value in os.environ.items() if not name.startswith("DIAG_")}
    done = subprocess.run(command, input=run.explain, capture_output=True, text=True, env=environment, check=False)
    if done.returncode:
        raise LabError(f"diag job {run.job} exited with {done.returncode}:\n{done.stderr}")
    return json.loads(done.stdout)


def _seconds(diagnosis: Any) -> float:
    return float(diagnosis["job"]["finish_ms"] - diagnosis["job"]["submit_ms"]) / 1000


def _findings(diagnosis: Any, trial: Trial[Any]) -> list[Finding]:
    def planted(found: Any) -> str:
        named = (name for name, cause in trial.causes.items() if found["rule"] in cause.rules.split("|"))
        return next((name for name in named if trial.causes[name].subject in json.dumps(found["subject"])), "")

    def saving(found: Any) -> float | None:
        return None if found["saving_alone_ms"] is None else found["saving_alone_ms"] / 1000

    return [
        Finding(found["rule"], found["kind"], found["confidence"], found["fix"], planted(found), saving(found))
        for found in diagnosis["findings"]
    ]


def score(diag: Path, name: str, trial: Trial[Any], out: Path) -> Result:
    """Leaves a bundle of each run in `out`, for `diag job` to show why it said so."""
    print(f"lab: {name} {' and '.join(trial.causes)}", file=sys.stderr)
    run = _finished(trial.job)
    diagnosis = _diagnose(diag, run, JOB_USER, f"--save={out / name}.diag")
    user, flags = _WITHOUT_HISTORY_FILES[run.job.partition("_")[0]]
    over_rest = _diagnose(diag, run, user, *flags, f"--save={out / name}-rest.diag")
    findings = _findings(diagnosis, trial)
    for plant, cause in trial.causes.items():
        if cause.fix and (found := next((found for found in findings if found.planted == plant), None)):
            fixed = _finished(cause.fix(trial.job, found.fix))
            after = _diagnose(diag, fixed, JOB_USER, f"--save={out / name}-without-{plant}.diag")
            found.fix_worked = after["job"]["state"] == "SUCCEEDED"
            if found.fix_worked and diagnosis["job"]["state"] == "SUCCEEDED":
                found.measured_seconds = round(_seconds(diagnosis) - _seconds(after), 3)
    job = asdict(trial.job)
    return Result(name, STACK, job, list(trial.causes), _seconds(diagnosis), findings, _findings(over_rest, trial))
