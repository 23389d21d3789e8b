"""Runs SQL through spark-submit, and collects its event logs."""

import contextlib
import os
import subprocess
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from . import hdfs, jobs
from .catalog import Run
from .cluster import LAB_SCRIPT, LabError
from .interference import starved
from .jobs import Settings
from .tables import write_table
from .tez import ACCOUNTS, account_rows, visit_rows


@dataclass(frozen=True)
class Application:
    """Statements for workload/report.py."""

    statements: tuple[str, ...]
    files: tuple[int, ...]  # the rows in each file of visits
    seed: int = 0
    settings: Settings = field(default_factory=dict)
    hot_share: float = 0
    accounts: int = ACCOUNTS
    gzipped: tuple[int, ...] = ()
    slow_host: str = ""

    def having(self, more: Settings) -> "Application":
        return replace(self, settings={**self.settings, **more})

    def run(self) -> Run:
        if "spark" not in os.environ["LAB_MODES"].split():
            raise LabError("this needs LAB_STACK=3 LAB_MODES=spark")

        visits = [visit_rows(rows, self.seed + index, self.hot_share) for index, rows in enumerate(self.files)]
        write_table("visits", visits, self.gzipped)
        write_table("accounts", [account_rows(self.accounts)])

        before = jobs.applications("SPARK")
        flags = [word for key, value in self.settings.items() for word in ("--conf", f"{key}={value}")]
        command = [str(LAB_SCRIPT), "submit", *flags, str(LAB_SCRIPT.parent / "workload" / "report.py")]
        with starved(self.slow_host, 0.12) if self.slow_host else contextlib.nullcontext():
            done = subprocess.run(
                [*command, *self.statements], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
            )
        if not (started := jobs.applications("SPARK") - before):
            raise LabError(f"Spark submitted no application:\n{done.stdout[-3000:]}")
        return Run(min(started), console=done.stdout, slow_host=self.slow_host)


def recorded_files(application: str) -> dict[str, bytes]:
    logs = [path for path in hdfs.list_dir("/tmp/spark-events") if application in path]
    return {PurePosixPath(path).name: hdfs.read(path) for path in logs}
