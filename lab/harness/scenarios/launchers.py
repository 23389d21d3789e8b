"""Oozie's own launcher runs DistCp as a Java action. The lab stands in for Oozie's server, which would submit it."""

import json
import os
import re
import time
from xml.sax.saxutils import escape

from .. import hdfs, tools
from ..catalog import Knobs, Labels, Run, scenario
from ..cluster import JOB_USER, RESOURCE_MANAGER, STACK, STACK_DIR, request
from ..jobs import Settings
from .common import NO_CAUSE
from .transfers import DISTCP, copy_arguments

_PACKAGE = "org.apache.oozie.action.hadoop"
_WORKFLOW = "0000007-260101000000000-oozie-oozi-W"
_NAME = f"oozie:launcher:T=java:W=archive:A=copy:ID={_WORKFLOW}"
_INNOCENT = "slow-host task-stall"


def _xml(settings: Settings) -> str:
    properties = (
        f"<property><name>{key}</name><value>{escape(str(value))}</value></property>" for key, value in settings.items()
    )
    return f"<configuration>{''.join(properties)}</configuration>"


def _launch(arguments: list[str]) -> Run:
    folder = f"/user/{JOB_USER}/oozie/{time.time_ns()}"
    action = _xml({"oozie.action.java.main": DISTCP})
    hdfs.write(f"{folder}/action.xml", action.encode())
    launcher = {
        "yarn.resourcemanager.hostname": os.environ["LAB_MASTER"],
        "oozie.job.id": _WORKFLOW,
        "oozie.action.id": f"{_WORKFLOW}@copy",
        "oozie.action.dir.path": folder,
        "oozie.action.recovery.id": _WORKFLOW,
        "oozie.submitter.user": JOB_USER,
        "oozie.launcher.action.main.class": f"{_PACKAGE}.JavaMain",
        "oozie.action.main.arg.count": len(arguments),
    } | {f"oozie.action.main.arg.{index}": argument for index, argument in enumerate(arguments)}
    return Run(_submit_map(launcher) if STACK == "2" else _submit_master(launcher, action))


def _submit_map(launcher: Settings) -> str:
    """Oozie 4's launcher is a job of one map."""
    settings = {
        "mapreduce.job.name": _NAME,
        "mapred.mapper.class": f"{_PACKAGE}.LauncherMapper",
        "mapred.input.format.class": f"{_PACKAGE}.OozieLauncherInputFormat",
        "mapred.output.format.class": f"{_PACKAGE}.OozieLauncherOutputFormat",
        "mapred.output.committer.class": f"{_PACKAGE}.OozieLauncherOutputCommitter",
        "mapreduce.job.reduces": 0,
        "mapreduce.map.memory.mb": 512,
        "mapreduce.map.java.opts": "-Xmx300m -XX:+UseSerialGC -XX:TieredStopAtLevel=1",
        "mapreduce.application.classpath": tools.CLASS_PATH.replace(":", ","),
    }
    file = STACK_DIR / "launcher.xml"
    file.write_text(_xml({**launcher, **settings}))
    return str(re.findall(r"job_\d+_\d+", tools.run("org.apache.hadoop.mapred.JobClient", "-submit", str(file)))[0])


def _submit_master(launcher: Settings, action: str) -> str:
    """Oozie 5's is an application master."""
    (STACK_DIR / "launcher.xml").write_text(_xml(launcher))
    (STACK_DIR / "action.xml").write_text(action)
    java = f"{tools.JAVA} -Xmx300m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -cp '{tools.CLASS_PATH}'"
    command = f"cp {STACK_DIR}/launcher.xml {STACK_DIR}/action.xml . && {java} {_PACKAGE}.LauncherAM"
    apps = f"{RESOURCE_MANAGER}/ws/v1/cluster/apps"
    application: str = request(f"{apps}/new-application?user.name={JOB_USER}", "POST").json()["application-id"]
    submission = {
        "application-id": application,
        "application-name": _NAME,
        "application-type": "Oozie Launcher",
        "max-app-attempts": 1,
        "resource": {"memory": 512, "vCores": 1},
        "am-container-spec": {"commands": {"command": f"{command} ><LOG_DIR>/stdout 2><LOG_DIR>/stderr"}},
    }
    request(f"{apps}?user.name={JOB_USER}", "POST", json.dumps(submission).encode()).checked()
    return application


@scenario("an Oozie action waits for a DistCp that is held to 1 MB/s", Labels(NO_CAUSE, never=_INNOCENT))
def oozie(_: Knobs) -> Run:
    return _launch(copy_arguments([30], "-bandwidth", "1"))


@scenario(
    "an Oozie action fails, as its DistCp has no source",
    Labels("task-exception", never=_INNOCENT),
    on_stack_3=Labels("master-failure", never=_INNOCENT),
)
def oozie_failed(_: Knobs) -> Run:
    tools.require_mode("tools")
    return _launch(["/data/absent", f"/out/{time.time_ns()}"])
