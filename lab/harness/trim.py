"""Makes a recording small enough to commit. The history file and the plan stay whole."""

import json
import re

from .recording import CONF, LOGS, Recording
from .trim_logs import trimmed_logs

_RELEVANT_KEY = re.compile(
    r"""
    fs\.defaultFS | dfs\.(blocksize|replication)$ | io\.compression\.codecs | w\.
    | yarn\.client\.nodemanager-connect\.max
    | distcp\.(map\.bandwidth|copy\.strategy) | mapreduce\.jdbc\.(input\.orderby|\w+\.table\.name)
    | mapred\.(child\.java|\w+\.class|input|output|.*new-api)
    | mapreduce\.(
        (map|reduce)\.(memory|java|cpu|maxattempts|speculative|output|sort|input|merge)
        | reduce\.shuffle | job\.(speculative|reducer\.|maxtaskfailures|counters|split|acl-view|classloader$)
        | job\.(name|user|dir|queuename|maps|reduces|reduce\.slowstart|ubertask|heap|running|.*\.class$)
        | job\.cache\.(files|archives)
        | task\.(io\.sort|timeout) | input\.fileinputformat | output\.fileoutputformat
        | fileoutputcommitter\.algorithm | am\.max-attempts | jobhistory\.(webapp\.address|done-dir) | workflow
    )
    | yarn\.(app\.mapreduce\.am\.(resource|command-opts|staging|job\.reduce) | scheduler\.(min|max)imum-allocation-mb)
    | yarn\.(log-aggregation-enable | nodemanager\.(vmem-pmem-ratio|remote-app-log-dir$))
    | yarn\.nodemanager\.([pv]mem-check-enabled | resource\.(memory-mb|cpu-vcores))
    | yarn\.resourcemanager\.(hostname | webapp\.address | am\.max-attempts | scheduler\.class)
    | (mapreduce|yarn)\.application\.classpath | (mapreduce\.(map|reduce)|yarn\.app\.mapreduce\.am)\.env
    | mapreduce\.(job\.(jar$|shuffle\.provider|user\.classpath) | (map|reduce)\.failures | framework\.name)
    | yarn\.nodemanager\.aux-services$ | dfs\.checksum\.combine | stream\.(map|reduce)\.streamprocessor
    | hive\.(exec\.max\. | aux\.jars | added\.)
    | hive\.(
        query\.(id|string) | jar\.path | current\.database
        | execution\.engine | auto\.convert\.join | input\.format | map\.aggr(\.hash\.percentmemory)?$ | mapred\.mode
        | mapjoin\.(smalltable|hybrid|optimized\.hashtable$) | exec\.(reducers|parallel$|dynamic|compress|plan)
        | groupby\.skewindata | merge\.map | vectorized\.execution\.enabled | cbo\.enable | join\.emit\.interval
        | optimize\.(skewjoin|ppd|index\.filter|reducededuplication|remove\.identity\.project|sampling\.orderby)$
    )
    """,
    re.VERBOSE,
)
_PROPERTY = re.compile(r"<property><name>(.*?)</name>.*?</property>\n", re.DOTALL)
_EVENT_LOG = re.compile(r"application_[\d_]+")
_BULKY_ENVIRONMENT = re.compile(rb'("(?:Classpath Entries|System Properties|Hadoop Properties)":)\{".*?"\}(?=,"|\}\n)')


def trimmed(recording: Recording) -> Recording:
    files = dict(recording.files)
    if LOGS in files:
        files[LOGS] = trimmed_logs(files[LOGS])
    for name in filter(_EVENT_LOG.fullmatch, files):
        files[name] = _BULKY_ENVIRONMENT.sub(rb"\1{}", files[name])
    if CONF in files:
        files[CONF] = _trimmed_conf_xml(files[CONF].decode()).encode()
    replies = {
        path: _trimmed_conf_reply(body) if path.endswith("/conf") and not path.startswith("status ") else body
        for path, body in recording.replies.items()
    }
    return Recording(files, replies, recording.seconds)


def _trimmed_conf_xml(xml: str) -> str:
    return _PROPERTY.sub(lambda entry: entry[0] if _RELEVANT_KEY.match(entry[1]) else "", xml)


def _trimmed_conf_reply(body: str) -> str:
    reply = json.loads(body)
    if conf := reply.get("conf"):
        conf["property"] = [entry for entry in conf["property"] if _RELEVANT_KEY.match(entry["name"])]
    if own := reply.get("properties"):  # a running master's
        reply["properties"] = [entry for entry in own if _RELEVANT_KEY.match(entry["key"])]
    return json.dumps(reply, separators=(",", ":"))
