"""Drops the routine parts of what `yarn logs` prints. What is left is unchanged and correctly framed."""

import math
import re

_NOISY_FILES = (b"directory.info", b"launch_container.sh", b"prelaunch.out")
_NOISY_ENDINGS = (b".dot", b"_post")
_DUMPS_A_CONTAINER = 5

# Hadoop 3 names the container before each file, and rules a line after it.
_FILE = re.compile(
    rb"(?P<head>(?:Container: .*\nLogAggregationType: .*\n=+\n)?LogType:(?P<name>.+)\n.*\n)"
    rb"LogLength:(?P<length>\d+)\n(?P<label>Log ?Contents:\n)"
)
_FILE_END = re.compile(rb"\n?End of LogType:.*\n(?:\*+\n)?\n")

_RECORD_START = re.compile(rb"^(?=\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d{3} \[?[A-Z]+\]? )", re.MULTILINE)
_ROUTINE_WARNING = re.compile(rb"NativeCodeLoader|MetricsConfig|MetricsSystemImpl|AuthenticationFilter|HttpRequestLog")
_TELLING_INFO = re.compile(
    rb"Processing\ (split|file|alias) | Finished\ spill | Task\ '.*'\ done | Created\ MRAppMaster | Not\ uberizing"
    rb"| Uberizing | Job\ Transitioned | TaskAttemptImpl:\ Diagnostics\ report | Job\ failed | [Kk]ill\ [jJ]ob"
    rb"| received\ a\ signal | Recover(y|ing) | DefaultSpeculator | preempt | records\ read | RECORDS_ | LoadHashtable"
    rb"| Load\ (back|from) | Initializing\ (operator|Self) | <\w+>Id | records\ written | for\ join\ key"
    rb"| Using\ ShuffleConsumerPlugin | allowed\ to\ commit | OutputCommitter\ is | Submitted\ application"
    rb"| Before\ Scheduling | Got\ allocated | Killing\ the\ Job | PipeMapRed\ (exec|failed)"
    rb"| \[HISTORY\] | Running\ DAG | Source\ vertex\ started | Task\ completed | Creating\ DAGAppMaster"
    rb"| Allocation\ request\ for | Assigning\ container",
    re.VERBOSE,
)
_WEB_SERVER_CHATTER = re.compile(rb"^.* com\.(?:sun\.jersey|google\.inject)\..*\n.*\n|^log4j:WARN .*\n", re.MULTILINE)

_DUMP_START = re.compile(rb"^(?=\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\nFull thread dump)", re.MULTILINE)
_OTHER_THREAD = re.compile(rb'^"(?!main"|VM Thread").*\n(?:.+\n)*\n', re.MULTILINE)
_HEAP_SUMMARY = re.compile(rb"^Heap\n(?: .*\n)+\n?", re.MULTILINE)


def trimmed_logs(text: bytes) -> bytes:
    pieces = []
    position = 0
    while file := _FILE.search(text, position):
        content_end = file.end() + int(file["length"])
        end = _FILE_END.match(text, content_end)
        if not end:
            raise ValueError(f"the log file at byte {file.start()} does not end where its length says")
        pieces.append(text[position : file.start()])
        content = _trimmed_file(file["name"], text[file.end() : content_end])
        if content:
            pieces += [file["head"], b"LogLength:%d\n" % len(content), file["label"], content, end[0]]
        position = end.end()
    return b"".join(pieces) + text[position:]


def _trimmed_file(name: bytes, content: bytes) -> bytes:
    if name in _NOISY_FILES or name.endswith(_NOISY_ENDINGS):
        return b""
    if name.startswith(b"syslog"):
        # The first record dates the JVM's start.
        records = [record for record in _RECORD_START.split(content) if record]
        return b"".join(records[:1] + [record for record in records[1:] if _is_telling(record)])
    if name == b"stdout":
        return _thinned_thread_dumps(content)
    return _WEB_SERVER_CHATTER.sub(b"", content)


def _is_telling(record: bytes) -> bool:
    first_line = record.partition(b"\n")[0]
    if b" INFO [" in first_line or b" [INFO] [" in first_line:
        return bool(_TELLING_INFO.search(record) or b"\n\tat " in record)
    return not _ROUTINE_WARNING.search(first_line)


def _thinned_thread_dumps(stdout: bytes) -> bytes:
    """Keeps evenly spaced dumps, so that the share of samples in each frame stays fair."""
    before, *dumps = _DUMP_START.split(stdout)
    step = max(1, math.ceil(len(dumps) / _DUMPS_A_CONTAINER))
    return before + b"".join(_HEAP_SUMMARY.sub(b"", _OTHER_THREAD.sub(b"", dump)) for dump in dumps[step // 2 :: step])
