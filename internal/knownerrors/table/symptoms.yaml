# The most telling symptom comes first.

- id: script-killed
  title: The script was killed
  kind: symptom
  match: subprocess failed with code (?P<code>137|139|134)\b
  cause: >-
    The script {{if eq .code "137"}}was killed with SIGKILL, most often by the kernel or a cgroup for its
    memory{{else}}crashed in native code{{end}} (exit code {{.code}}).
  fix: |
    {{if eq .code "137"}}The script shares the container with the task's JVM. Make it hold less in memory, or raise the
    container's memory and not the heap.{{end}}
    The script's stderr is in the failed attempt's log:
      {{logs}}
  examples:
    - text: 'java.lang.RuntimeException: PipeMapRed.waitOutputThreads(): subprocess failed with code 137'
      says: [SIGKILL]

- id: script-failed
  title: The Streaming script failed
  kind: symptom
  match: subprocess failed with code (?P<code>\d+)
  cause: >-
    The script exited with the code {{.code}}.
    {{if eq .code "127"}}That means a command was not found: its interpreter, one that it runs, or a #! line with a
    Windows line end (CRLF).{{else if eq .code "126"}}That means a command could not be executed.{{else}}Its stderr has
    the reason.{{end}}
  fix: |
    Read the script's stderr in the failed attempt's log:
      {{logs}}
  examples:
    - text: |
        Task Id : attempt_1700000000000_0007_m_000000_0, Status : FAILED
        Error: java.lang.RuntimeException: PipeMapRed.waitOutputThreads(): subprocess failed with code 1
      says: [code 1., yarn logs -applicationId application_1700000000000_0007]

- id: transform-failed
  title: The TRANSFORM script failed
  kind: symptom
  match: \[Error 2000[0-3]\]
  cause: The query's script could not be started, or ended with an error. Its stderr has the reason.
  fix: |
    Check that it was added with ADD FILE, and read its stderr in the failed attempt's log:
      {{logs}}
  examples:
    - text: 'HiveException: [Error 20003]: An error occurred when trying to close the Operator running your custom script.'
      says: [ADD FILE]

- id: script-stopped-reading
  title: The script stopped reading its input
  kind: symptom
  match: 'IOException: (?:Broken pipe|Stream closed)'
  with: PipeMapper|PipeReducer|PipeMapRed
  cause: The script ended before it had read all its input. If it failed, its stderr has the reason.
  fix: |
    Make the script read to the end, and read its stderr in the failed attempt's log:
      {{logs}}
  examples:
    - text: |
        Error: java.io.IOException: Broken pipe
          at org.apache.hadoop.streaming.PipeMapper.map(PipeMapper.java:106)
      says: [read to the end]

- id: sqoop-export-failed
  title: Sqoop's export failed in a task
  kind: symptom
  match: Can't export data, please check failed map task logs|Export job failed!
  cause: A map of the export failed. Its log has the line and the database's answer.
  fix: |
    Rows that were exported before the failure stay in the table. Look for "On input" and "Caused by" in:
      {{logs}}
  examples:
    - text: 'ERROR tool.ExportTool: Error during export: Export job failed!'
      says: [stay in the table]

- id: sqoop-no-columns
  title: Sqoop could not read the table's columns
  kind: symptom
  match: No columns to generate for ClassWriter
  cause: Sqoop's first query to the database failed or returned no columns.
  fix: Read the first ERROR above it. Try the same --connect with sqoop list-tables, and check the driver's version.
  examples:
    - text: 'Import failed: java.io.IOException: No columns to generate for ClassWriter'
      says: [list-tables]

- id: metastore-client
  title: Hive could not start its metastore client
  kind: symptom
  match: Unable to instantiate org\.apache\.hadoop\.hive\.\S*MetaStoreClient
  cause: Hive could not reach or open its metastore.
  fix: |
    Check that the service in hive.metastore.uris runs, and that its schema was created. This prints the reason:
      hive --hiveconf hive.root.logger=INFO,console -e 'SHOW DATABASES'
  examples:
    - text: 'java.lang.RuntimeException: Unable to instantiate org.apache.hadoop.hive.ql.metadata.SessionHiveMetaStoreClient'
      says: [hive.metastore.uris]

- id: kerberos-failed
  title: Kerberos authentication failed
  kind: symptom
  match: GSS initiate failed
  cause: Kerberos authentication failed, most often for lack of a valid ticket.
  fix: |
    Check the ticket, and renew it with kinit:
      klist
    To see the client's exchange with the KDC:
      export HADOOP_OPTS="$HADOOP_OPTS -Dsun.security.krb5.debug=true"
  examples:
    - text: 'org.apache.thrift.transport.TTransportException: GSS initiate failed'
      says: [klist]

- id: staging-folder-gone
  title: The job's staging folder is gone
  kind: symptom
  match: 'File does not exist: \S+/\.staging/job_'
  cause: The job's staging folder was removed, usually by an earlier ApplicationMaster that failed and cleaned up.
  fix: |
    Read the log of the first ApplicationMaster. If it did not fail, look for a clean-up of the staging folders.
      {{logs}}
  examples:
    - text: 'FileNotFoundException: File does not exist: /user/etl/.staging/job_1700000000000_0007/job.splitmetainfo'
      says: [first ApplicationMaster]

- id: am-failed
  title: The ApplicationMaster's container failed
  kind: symptom
  match: 'AM Container for \S+ exited with +exitCode: (?P<code>-?\d+)'
  cause: The ApplicationMaster's container ended with the exit code {{.code}}.
  fix: |
    Read its stderr and syslog:
      {{logs}}
  examples:
    - text: 'failed 2 times due to AM Container for appattempt_1700000000000_0007_000002 exited with  exitCode: 1'
      says: [application_1700000000000_0007]

- id: container-failed
  title: A container ended with an error
  kind: symptom
  match:
    - Container exited with a non-zero exit code (?P<code>\d+)
    - Exception from container-launch
  values: 'Exit code: (?P<code>\d+)'
  # Hadoop ends every finished or failed attempt's container with SIGTERM.
  unless: Container killed (?:by the ApplicationMaster|on request)
  cause: The container's process ended{{with .code}} with the exit code {{.}}{{end}} before it could report a reason.
  fix: |
    Read the container's stderr and stdout:
      {{logs}}
  examples:
    - text: Container exited with a non-zero exit code 1
      says: [exit code 1]

- id: container-stopped
  title: Hadoop stopped the container
  kind: symptom
  match: Exit code is 143
  unless: '(?m)^Error: |Exception|is running .*beyond|Timed out'
  cause: >-
    The exit code 143 says only that Hadoop ended the container, as it does after any attempt. The reason is in the lines
    above it: most often a memory limit, a timeout or an exception.
  fix: |
    Give diag the client's whole output, or the job's logs:
      {{logs}}
  examples:
    - text: Container killed on request. Exit code is 143
      says: [lines above]

- id: task-set-up-failed
  title: The task could not set up its mapper or reducer
  kind: symptom
  match: Error in configuring object
  cause: The reason is the last "Caused by" of the trace. Most often a script was not shipped, or a class is missing.
  fix: |
    Give diag the whole trace, or the job's logs:
      {{logs}}
  examples:
    - text: 'Error: java.lang.RuntimeException: Error in configuring object'
      says: [Caused by]

- id: tez-session-ended
  title: Tez's ApplicationMaster is not running
  kind: symptom
  match: TezSession has already shutdown
  cause: The Tez session's ApplicationMaster failed to start or has ended.
  fix: |
    YARN has the reason:
      yarn application -status {{app}}
  examples:
    - text: 'SessionNotRunning: TezSession has already shutdown. Application application_1700000000000_0007 failed 2 times'
      says: [-status application_1700000000000_0007]

- id: hive-am-never-ran
  title: Hive's job ended before it had any tasks
  kind: symptom
  match: return code 2 from org\.apache\.hadoop\.hive\.ql\.exec\.(?:mr\.)?MapRedTask
  with: 'number of mappers: 0; number of reducers: 0'
  unless: Diagnostic Messages for this Task
  cause: The job ended with no tasks, so its ApplicationMaster never started them. Only YARN has the reason.
  fix: |
    Read the application's diagnostics, and then its log:
      yarn application -status {{app}}
      {{logs}}
  examples:
    - text: |
        Hadoop job information for Stage-1: number of mappers: 0; number of reducers: 0
        FAILED: Execution Error, return code 2 from org.apache.hadoop.hive.ql.exec.mr.MapRedTask
      says: [yarn application -status]

- id: hive-local-task-failed
  title: A map join's local task failed
  kind: symptom
  match: return code [12] from org\.apache\.hadoop\.hive\.ql\.exec\.(?:mr\.)?MapredLocalTask
  cause: The process that loads a map join's small table failed, on the machine of Hive's client or HiveServer2.
  fix: |
    Its reason is in hive.log there, or in the file named after "Execution log at". A shuffle join needs no such task:
      {{set "hive.auto.convert.join" false}}
  examples:
    - text: 'FAILED: Execution Error, return code 1 from org.apache.hadoop.hive.ql.exec.mr.MapredLocalTask'
      says: [hive.log]

- id: hive-move-failed
  title: Hive could not move the result into place
  kind: symptom
  match: return code -?\d+ from org\.apache\.hadoop\.hive\.ql\.exec\.MoveTask
  cause: Hive could not move the files into the table's or the partition's folder.
  fix: Check that the user may write to the source and the target. The reason is in hive.log or HiveServer2's log.
  examples:
    - text: 'FAILED: Execution Error, return code 1 from org.apache.hadoop.hive.ql.exec.MoveTask'
      says: [may write]

- id: hive-job-failed
  title: Hive's job failed
  kind: symptom
  match: return code (?P<code>-?\d+) from org\.apache\.hadoop\.hive\.ql\.exec\.(?:mr\.MapRed|MapRed|tez\.Tez)Task
  cause: The return code {{.code}} says only that the query's job {{if eq .code "2"}}failed{{else}}could not be run{{end}}.
  fix: |
    {{if eq .code "2"}}
    The reason is in the failed task's log:
      {{logs}}
    {{else}}
    The reason is in hive.log or HiveServer2's log, at the time of the query.
    {{end}}
  examples:
    - text: 'FAILED: Execution Error, return code 2 from org.apache.hadoop.hive.ql.exec.mr.MapRedTask'
      says: [yarn logs]

- id: oozie-launcher-failed
  title: An Oozie action's program failed
  kind: symptom
  match: Main [Cc]lass \[org\.apache\.oozie\.action\.hadoop\.(?P<action>\w+)Main\], exit code \[(?P<code>-?\d+)\]
  cause: The {{.action}} action's program exited with the code {{.code}}. The launcher itself can still show as succeeded.
  fix: |
    Read the launcher's stdout and stderr:
      {{logs}}
  examples:
    - text: 'Failing Oozie Launcher, Main class [org.apache.oozie.action.hadoop.SqoopMain], exit code [1]'
      says: [The Sqoop action]
