"""Collects what Hadoop knows about an application that has ended, or is stuck."""

import json
import re
import socket
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import urlsplit

from . import hdfs, jobs, spark, tez
from .catalog import Run
from .cluster import HISTORY_SERVER, LAB_SCRIPT, RESOURCE_MANAGER, ROOT, WORKERS, request, wait_for
from .recording import CONF, CONSOLE, EXPLAIN, HISTORY, LOGS, SAR, Recording, Replies

# Tez writes JSON with its slashes escaped.
_ESCAPED_ROOT = re.compile(re.escape(bytes(ROOT).replace(b"/", b"\\/")))


def collect(run: Run) -> Recording:
    replies: Replies = {}
    files = {LOGS: jobs.aggregated_logs(run.job).encode()} if jobs.had_container(run.job) else {}
    if run.explain:
        files[EXPLAIN] = run.explain.encode()
    if run.console:
        files[CONSOLE] = run.console.encode()
    if run.job.startswith("dag_"):
        files |= tez.recorded_files(run.job, without_lab_root)
    if jobs.application(run.job)["applicationType"] == "SPARK":
        files |= spark.recorded_files(run.job)
    if run.sar:
        # The workers share one kernel, so each gets the same text under its own name.
        for host in WORKERS:
            files[f"{host}/{SAR}"] = run.sar.replace(f"({socket.gethostname()})", f"({host})").encode()
    application = _ask_resource_manager(run.job, replies)
    milliseconds = application["finishedTime"] - application["startedTime"]
    _ask(HISTORY_SERVER, "/ws/v1/history/info", replies)
    job_path = "/ws/v1/history/mapreduce/jobs/" + jobs.application_id(run.job).replace("application_", "job_")
    # The logs are aggregated, so the master has gone: history that is missing now will never come.
    if history := _ask(HISTORY_SERVER, job_path, replies):
        files |= _history_files(run.job, job_path)
        _ask_about_tasks(HISTORY_SERVER, job_path, replies)
        if history["job"]["submitTime"] > 0:
            milliseconds = history["job"]["finishTime"] - history["job"]["submitTime"]
    return Recording(
        files={name: without_lab_root(data) for name, data in files.items()},
        replies=json.loads(without_lab_root(json.dumps(replies).encode())),
        seconds=milliseconds / 1000,
    )


def collect_live(run: Run) -> Recording:
    replies: Replies = {}
    application = _ask_resource_manager(run.job, replies)
    apps = "/ws/v1/cluster/apps"
    replies[apps] = request(f"{RESOURCE_MANAGER}{apps}?states=ACCEPTED,RUNNING").body.decode()
    if application["state"] == "RUNNING":
        master = f"/proxy/{jobs.application_id(run.job)}"
        _ask_about_tasks(RESOURCE_MANAGER, f"{master}/ws/v1/mapreduce/jobs/{run.job}", replies)
        _ask(RESOURCE_MANAGER, f"{master}/ws/v1/mapreduce/jobs/{run.job}", replies)
        replies[f"{master}/conf"] = request(f"{RESOURCE_MANAGER}{master}/conf?format=json").body.decode()
    return Recording({}, json.loads(without_lab_root(json.dumps(replies).encode())), application["elapsedTime"] / 1000)


def _ask(server: str, path: str, replies: Replies) -> Any:
    """Notes the reply, and returns its JSON unless it is an error."""
    reply = request(server + path)
    replies[path] = reply.body.decode()
    if not reply.ok:
        replies[f"status {path}"] = str(reply.status)
        return None
    return reply.json()


def _ask_resource_manager(job: str, replies: Replies) -> Any:
    for resource in ("info", "nodes", "metrics", "scheduler"):
        _ask(RESOURCE_MANAGER, f"/ws/v1/cluster/{resource}", replies)
    _ask(RESOURCE_MANAGER, jobs.application_path(job) + "/appattempts", replies)
    return _ask(RESOURCE_MANAGER, jobs.application_path(job), replies)["app"]


def _ask_about_tasks(server: str, job_path: str, replies: Replies) -> None:
    def ask(path: str) -> Any:
        return _ask(server, path, replies)

    def ids(path: str, plural: str, singular: str) -> list[str]:
        # An empty list is null on Hadoop 2 and {} on Hadoop 3.
        listing = (ask(path) or {}).get(plural) or {}
        return [item["id"] for item in listing.get(singular, [])]

    for resource in ("jobattempts", "conf", "counters", "tasks?type=m", "tasks?type=r"):
        ask(f"{job_path}/{resource}")
    for task in ids(f"{job_path}/tasks", "tasks", "task"):
        task_path = f"{job_path}/tasks/{task}"
        ask(task_path)
        ask(f"{task_path}/counters")
        for attempt in ids(f"{task_path}/attempts", "taskAttempts", "taskAttempt"):
            ask(f"{task_path}/attempts/{attempt}")
            ask(f"{task_path}/attempts/{attempt}/counters")


def _history_files(job: str, job_path: str) -> dict[str, bytes]:
    def conf_in_done_dir() -> str | None:
        path: str = request(f"{HISTORY_SERVER}{job_path}/conf").json()["conf"]["path"]
        return urlsplit(path).path if "/done/" in path else None

    conf = wait_for(f"the history of {job} to reach the done dir", conf_in_done_dir)
    siblings = hdfs.list_dir(str(PurePosixPath(conf).parent))
    history = next(path for path in siblings if f"/{job}-" in path and path.endswith(".jhist"))
    return {HISTORY: hdfs.read(history), CONF: hdfs.read(conf)}


def without_lab_root(data: bytes) -> bytes:
    """The stand-in has the same length, because binary history and `yarn logs` both store lengths."""
    root = bytes(ROOT)
    stand_in = b"/srv/diag-lab".ljust(len(root), b"_")[: len(root)]
    data = _ESCAPED_ROOT.sub(lambda found: stand_in.rjust(len(found[0]), b"/"), data.replace(root, stand_in))
    for folder in map(bytes, (LAB_SCRIPT.parent, Path.home())):  # Spark names its jars and the script
        data = data.replace(folder + b"/", b"/opt/reports".ljust(len(folder), b"_")[: len(folder)] + b"/")
    return data
