- id: spark-result-size
  title: The result is too large to bring to the driver
  spark: true
  match: 'Total size of serialized results of \d+ tasks \((?P<size>[\d.]+ \w+)\) is bigger than spark\.driver\.maxResultSize \((?P<limit>[\d.]+ \w+)\)'
  cause: The tasks had sent the driver {{.size}} when they passed the limit of {{.limit}}.
  fix: |
    Write the rows from the executors, or aggregate them, in place of collect() or toPandas(). If a join's broadcast
    brought them, remove its hint. Raise spark.driver.maxResultSize only together with spark.driver.memory, or the driver
    runs out of memory instead.
  examples:
    - text: >-
        org.apache.spark.SparkException: Job aborted due to stage failure: Total size of serialized results of 16 tasks
        (1048.5 MiB) is bigger than spark.driver.maxResultSize (1024.0 MiB)
      says: [1048.5 MiB]

- id: spark-result-lost
  title: The driver could not take in the tasks' results
  spark: true
  unsure: true
  match:
    - \bTaskResultLost\b
    - 'Exception while getting task result: \S+(?:OutOfMemoryError|IllegalStateException: unread block data)'
  cause: >-
    The tasks ended well, and their results were lost on the way to the driver. That mostly means that the driver's heap
    was full, and otherwise that their executor had ended.
  fix: |
    Bring the driver less with collect(), toPandas() and broadcast joins, or give it twice the memory:
      {{set "spark.driver.memory" (twice (or (setting "spark.driver.memory") "2g"))}}
    {{if not (setting "spark.driver.memory")}}Its present size is unknown; if it is this large already, double it.{{end}}
  examples:
    - text: >-
        org.apache.spark.SparkException: Job aborted due to stage failure: Task 13 in stage 0.0 failed 4 times, most
        recent failure: Lost task 13.3 in stage 0.0 (TID 26) (dn1 executor 2): TaskResultLost (result lost from block manager)
      says: [--conf spark.driver.memory=4g, is unknown]
    - text: >-
        org.apache.spark.SparkException: Job aborted due to stage failure: Exception while getting task result:
        java.lang.IllegalStateException: unread block data
      settings: {spark.driver.memory: 512m}
      says: [--conf spark.driver.memory=1024m]

- id: spark-broadcast-timeout
  title: A broadcast was not ready in time
  spark: true
  match: Could not execute broadcast in (?P<seconds>\d+) secs
  cause: Computing the side of a join that is broadcast took more than {{.seconds}} seconds, any wait for executors included.
  fix: |
    If that side is small but slow to compute, allow more time:
      {{set "spark.sql.broadcastTimeout" (times 4 .seconds)}}
    If it is large, remove its broadcast hint or set spark.sql.autoBroadcastJoinThreshold to -1.
  examples:
    - text: 'org.apache.spark.SparkException: Could not execute broadcast in 300 secs. You can increase the timeout'
      says: [--conf spark.sql.broadcastTimeout=1200]

- id: spark-broadcast-size
  title: A join's side is too large to broadcast
  spark: true
  match:
    - Cannot broadcast the table (?:that is larger than|over \d+ rows|with (?:more than )?\d+ millions)
    - Not enough memory to build and broadcast the table
  cause: Spark chose a broadcast join by an estimate or a hint, and that side did not fit in the driver or passed Spark's limit.
  fix: |
    Remove any broadcast hint, and join by a shuffle:
      {{set "spark.sql.autoBroadcastJoinThreshold" -1}}
    A join without an equality, and NOT IN, are broadcast whatever is set.
  examples:
    - text: 'org.apache.spark.SparkException: Cannot broadcast the table that is larger than 8.0 GiB: 10.4 GiB'
      says: [--conf spark.sql.autoBroadcastJoinThreshold=-1]

- id: spark-kryo-buffer
  title: An object is larger than Kryo's buffer
  spark: true
  match: 'Kryo serialization failed: Buffer overflow'
  cause: One object that was broadcast or collected is larger than spark.kryoserializer.buffer.max.
  fix: |
    Raise it, which is possible up to 2047m:
      {{set "spark.kryoserializer.buffer.max" "1024m"}}
  examples:
    - text: 'org.apache.spark.SparkException: Kryo serialization failed: Buffer overflow. Available: 0, required: 9'
      says: [buffer.max=1024m]

- id: spark-task-size
  title: A task is too large to send
  spark: true
  match: 'Serialized task \S+ was (?P<size>\d+) bytes, which exceeds max allowed: spark\.(?:rpc\.message\.maxSize|akka\.frameSize)'
  cause: The driver put {{bytes .size}} of its own data into one task, as parallelize() and createDataFrame() do.
  fix: Read that data from a file, spread it over more partitions, or send it as a broadcast variable.
  examples:
    - text: >-
        org.apache.spark.SparkException: Job aborted due to stage failure: Serialized task 0:0 was 282712176 bytes, which
        exceeds max allowed: spark.rpc.message.maxSize (134217728 bytes).
      says: [broadcast variable]

- id: spark-not-serializable
  title: A function holds an object that cannot be sent to the executors
  spark: true
  match: 'NotSerializableException: (?P<class>[\w.$]+)'
  cause: A function that runs in the executors refers to an object of {{.class}}, which is not serializable.
  fix: |
    Make that object inside the function, as in mapPartitions, or copy the fields that the function needs into local
    values first.
  examples:
    - text: |
        org.apache.spark.SparkException: Task not serializable
        Caused by: java.io.NotSerializableException: com.example.Client
      says: [com.example.Client]

- id: spark-pickling
  title: A Python function holds an object that cannot be sent to the executors
  spark: true
  match: 'PicklingError: (?P<why>.{1,300})'
  cause: 'A UDF or a function on an RDD refers to an object that cannot be pickled: {{.why}}'
  fix: Open connections inside the function, and use no DataFrame, RDD or SparkSession in it. Join instead.
  examples:
    - text: "_pickle.PicklingError: Could not serialize object: TypeError: cannot pickle '_thread.RLock' object"
      client: spark
      says: [_thread.RLock]

- id: spark-python-module
  title: Python lacks a module
  spark: true
  match: (?:ModuleNotFoundError|ImportError):\ No module named '?(?P<module>[\w.]+)
  cause: The Python that ran this code has no module {{.module}}.
  fix: |
    Ship your own modules with --py-files. For a library, pack an environment that has it, ship that with --archives,
    and point spark.pyspark.python at its Python.
  examples:
    - text: "ModuleNotFoundError: No module named 'numpy'"
      client: spark
      says: [no module numpy]

- id: spark-python-version
  title: The driver and the executors run different versions of Python
  spark: true
  match: Python in worker has different version:? \(?(?P<worker>\d+[., ]+\d+)\)? than that in driver:? (?P<driver>\d+\.\d+)
  cause: The driver runs Python {{.driver}}, and the executors another version.
  fix: |
    Name one that every node has:
      {{set "spark.pyspark.python" (print "python" .driver)}}
  examples:
    - text: 'Exception: Python in worker has different version 2.7 than that in driver 3.8, PySpark cannot run'
      client: spark
      says: [--conf spark.pyspark.python=python3.8]

- id: spark-python-missing
  title: A node has no such Python
  spark: true
  match: 'Cannot run program "(?P<python>[^"]*python[^"]*)": error=(?:2|13),'
  cause: '{{.python}} cannot be run on that node.'
  fix: Point spark.pyspark.python at a Python that every node has, or ship one with --archives.
  examples:
    - text: 'java.io.IOException: Cannot run program "/opt/py/bin/python": error=2, No such file or directory'
      client: spark
      says: [/opt/py/bin/python]

- id: spark-python-worker
  title: A Python worker ended without a word
  spark: true
  unsure: true
  match: Python worker exited unexpectedly \(crashed\)
  cause: The Python process was killed, usually for its memory, or crashed in native code.
  fix: |
    Raise spark.executor.memoryOverhead, which holds Python's memory. From Spark 3.2 this shows where a crash happened:
      {{set "spark.python.worker.faulthandler.enabled" true}}
  examples:
    - text: 'org.apache.spark.SparkException: Python worker exited unexpectedly (crashed)'
      says: [memoryOverhead]

- id: spark-executor-too-large
  title: An executor or the driver is larger than YARN allows
  spark: true
  match: Required (?P<who>executor|AM) memory \(.*is above the max threshold \((?P<max>\d+) MB\)
  cause: Its heap and overhead together are more than the cluster's largest container, of {{.max}} MB.
  fix: |
    Make it fit, with room for an overhead of a fifth:
      {{set (or (and (eq .who "AM") "spark.driver.memory") "spark.executor.memory") (print (minus (percent 80 .max) 384) "m")}}
  examples:
    - text: >-
        java.lang.IllegalArgumentException: Required executor memory (16384 MB), offHeap memory (0) MB, overhead (1638
        MB), and PySpark memory (0 MB) is above the max threshold (8192 MB) of this cluster!
      client: spark
      says: [--conf spark.executor.memory=6169m]

- id: spark-no-shuffle-service
  title: The NodeManagers lack Spark's shuffle service
  spark: true
  match:
    - The auxService:\s?spark\w*_shuffle does not exist
    - Dynamic allocation of executors requires (?:the external shuffle service|one of the following)
  cause: Dynamic allocation needs a place that keeps the shuffle of an executor which is given back.
  fix: |
    From Spark 3, keep such executors instead:
      {{set "spark.shuffle.service.enabled" false}}
      {{set "spark.dynamicAllocation.shuffleTracking.enabled" true}}
    Or have the administrator add spark_shuffle to yarn.nodemanager.aux-services.
  examples:
    - text: 'org.apache.spark.SparkException: Dynamic allocation of executors requires the external shuffle service.'
      says: [shuffleTracking.enabled=true]

- id: spark-no-context
  title: The program made no SparkSession in time
  spark: true
  match:
    - 'Futures timed out after \[100000 milliseconds\]'
    - User did not initialize spark context
    - SparkContext did not initialize after waiting
  cause: In cluster mode the ApplicationMaster waits 100 seconds for the program's SparkSession on YARN.
  fix: Make the session before any long work, and do not set a master such as local in the code.
  examples:
    - text: 'java.util.concurrent.TimeoutException: Futures timed out after [100000 milliseconds]'
      client: spark
      says: [master such as local]

- id: spark-unknown-column
  title: The query names a column that is not there
  spark: true
  match:
    - '\[UNRESOLVED_COLUMN[\w.]*\] .*? with name (?P<column>\S+) cannot be resolved'
    - "cannot resolve '(?P<column>[^']{1,200})' given input columns"
    - Column '(?P<column>[^']{1,200})' does not exist
  cause: Nothing at that point of the query has a column {{.column}}.
  fix: Correct the name; the message lists the columns that there are. Put a name with a dot or a space in backticks.
  examples:
    - text: "org.apache.spark.sql.AnalysisException: cannot resolve '`acount`' given input columns: [account, note]"
      says: ['`acount`']

- id: spark-ambiguous-column
  title: A column's name fits more than one
  spark: true
  match: Reference ['`](?P<column>[^'`]{1,200})['`] is ambiguous
  cause: Both sides of a join have a column {{.column}}.
  fix: Give each side an alias and put that before the name, or join on a list of names, which keeps one of each.
  examples:
    - text: "org.apache.spark.sql.AnalysisException: Reference 'id' is ambiguous, could be: id, id."
      says: [column id]

- id: spark-table-not-found
  title: Spark does not know the table
  spark: true
  match:
    - 'Table or view not found: (?P<table>[\w.`]+)'
    - The table or view (?P<table>[\w.`]+) cannot be found
  cause: Spark's catalog has no {{.table}}.
  fix: |
    Check the name and its database. If Hive has the table, the session needs enableHiveSupport(), and in cluster mode
    hive-site.xml in --files.
  examples:
    - text: 'org.apache.spark.sql.AnalysisException: Table or view not found: sales.orders; line 1 pos 14'
      says: [no sales.orders]

- id: spark-path-missing
  title: The input path does not exist
  spark: true
  match: 'Path does not exist: (?P<path>\S+?)[;.]?(?:\s|$)'
  cause: There is nothing at {{.path}}.
  fix: Correct the path, or wait for the job that writes it. A path with no scheme is in HDFS, not on the local disk.
  examples:
    - text: 'org.apache.spark.sql.AnalysisException: Path does not exist: hdfs://nn/data/day=07;'
      says: [at hdfs://nn/data/day=07.]

- id: spark-path-exists
  title: The output path exists already
  spark: true
  match: '[pP]ath (?P<path>\S+) already exists'
  cause: Spark does not write over {{.path}} unless it is told to.
  fix: Write elsewhere, or use mode("append"). mode("overwrite") deletes all that is there first.
  examples:
    - text: 'org.apache.spark.sql.AnalysisException: path hdfs://nn/out/day already exists.;'
      says: [hdfs://nn/out/day]

- id: spark-no-schema
  title: The folder has no file to take a schema from
  spark: true
  match: Unable to infer schema for (?P<format>\w+)
  cause: The folder has no {{.format}} file, or only empty or hidden ones.
  fix: Check that the job before has written it. To accept an empty folder, give the schema.
  examples:
    - text: 'org.apache.spark.sql.AnalysisException: Unable to infer schema for Parquet. It must be specified manually.'
      says: [no Parquet file]

- id: spark-files-changed
  title: The input's files changed while they were read
  spark: true
  match: It is possible the underlying files have been updated
  cause: Files that Spark had listed were removed, by another job or by this one's overwriting of its own input.
  fix: |
    Write to another folder than the one that is read. If another job replaced the files, run REFRESH TABLE or make the
    DataFrame again.
  examples:
    - text: |
        org.apache.spark.SparkFileNotFoundException: File does not exist: hdfs://nn/t/part-0
        It is possible the underlying files have been updated. You can explicitly invalidate the cache in Spark
      says: [REFRESH TABLE]

- id: spark-parquet-type
  title: A Parquet file has another type than the table
  spark: true
  match: 'Parquet column cannot be converted in file (?P<file>\S+?)\.? Column: (?P<column>\S+?), Expected: (?P<want>\S+?), Found: (?P<got>\w+)'
  cause: In {{.file}}, {{.column}} is {{.got}}, and the schema says {{.want}}.
  fix: Write those files again with the table's type, or read them apart and cast the column.
  examples:
    - text: >-
        org.apache.spark.sql.execution.QueryExecutionException: Parquet column cannot be converted in file
        hdfs://nn/t/a.parquet. Column: [price], Expected: double, Found: INT64
      says: [is INT64]

- id: spark-ansi-value
  title: A value failed a cast or a calculation in ANSI mode
  spark: true
  match: '\[(?P<error>CAST_INVALID_INPUT|CAST_OVERFLOW|DIVIDE_BY_ZERO|ARITHMETIC_OVERFLOW|INVALID_ARRAY_INDEX)\w*\]'
  cause: A row gave {{.error}}. With spark.sql.ansi.enabled, which is the default from Spark 4, that fails the query.
  fix: Correct the row. Where NULL is the right result for it, use try_cast, try_divide or try_element_at.
  examples:
    - text: 'org.apache.spark.SparkArithmeticException: [DIVIDE_BY_ZERO] Division by zero.'
      says: [try_divide]

- id: spark-date-parser
  title: A date's pattern means something else from Spark 3
  spark: true
  match: 'You may get a different result due to the upgrading (?:of|to) Spark (?:>= )?3\.0:? ?Fail to (?:parse|recognize|format)'
  cause: Spark 2 accepted this date or pattern, and the stricter parser of Spark 3 does not.
  fix: |
    Make the pattern match the whole text. Or parse as Spark 2 did:
      {{set "spark.sql.legacy.timeParserPolicy" "LEGACY"}}
  examples:
    - text: "org.apache.spark.SparkUpgradeException: You may get a different result due to the upgrading of Spark 3.0: Fail to parse '1/2/2020'"
      says: [timeParserPolicy=LEGACY]

- id: spark-data-source
  title: Spark lacks a data source's jar
  spark: true
  match: 'Failed to find (?:the )?data source: (?P<source>[\w.-]*\w)'
  cause: No jar on the class path provides {{.source}}.
  fix: Add its jar, built for this Spark's version of Scala, with --packages or --jars.
  examples:
    - text: 'org.apache.spark.sql.AnalysisException: Failed to find data source: kafka. Please deploy the application'
      says: [provides kafka]

- id: spark-class-not-found
  title: A class is not on the class path
  spark: true
  kind: general
  match: '(?:ClassNotFoundException|NoClassDefFoundError): (?P<class>[\w./$]+)'
  cause: No jar of the application has {{dotted .class}}.
  fix: Ship its jar with --jars or --packages. If it is the main class, check --class.
  examples:
    - text: 'java.lang.ClassNotFoundException: com.mysql.jdbc.Driver'
      client: spark
      says: [--jars]

- id: spark-scala-version
  title: A jar was built for another version of Scala
  spark: true
  match: '(?:NoSuchMethodError|NoClassDefFoundError|ClassNotFoundException): ''?(?:\S+ )?scala[./]'
  cause: A jar calls a part of Scala's library that Spark's own version does not have.
  fix: |
    Use jars whose suffix, such as _2.12, is the version of Scala that this prints:
      spark-submit --version
  examples:
    - text: 'java.lang.NoSuchMethodError: scala.Predef$.refArrayOps([Ljava/lang/Object;)Lscala/collection/mutable/ArrayOps;'
      client: spark
      says: [_2.12]

- id: spark-heartbeat
  title: An executor stopped answering
  spark: true
  unsure: true
  match: Executor heartbeat timed out after (?P<ms>\d+) ms
  cause: The driver heard nothing from it for {{duration .ms}}. Usually it was collecting garbage in a heap that is nearly full.
  fix: Raise spark.executor.memory, or give each task less. If it is always one node, have that checked.
  examples:
    - text: 'ExecutorLostFailure: Executor heartbeat timed out after 125000 ms'
      client: spark
      says: [spark.executor.memory]

- id: spark-executor-failures
  title: Too many executors failed
  spark: true
  kind: symptom
  match: Max number of executor failures \((?P<count>\d+)\) reached
  cause: The application gave up after {{.count}} executors had failed.
  fix: |
    Their logs say why:
      {{logs}}
  examples:
    - text: Max number of executor failures (6) reached
      client: spark
      says: [yarn logs]

- id: spark-driver-failed
  title: The driver failed on the cluster
  spark: true
  kind: symptom
  match:
    - Application \S+ finished with failed status
    - User application exited with (?:status )?[1-9]
  cause: In cluster mode, the client learns only that the program failed.
  fix: |
    The driver's log has the reason:
      {{logs}} | diag job -
  examples:
    - text: 'org.apache.spark.SparkException: Application application_1700000000000_0007 finished with failed status'
      says: [application_1700000000000_0007]

- id: spark-context-stopped
  title: The SparkContext was stopped
  spark: true
  kind: symptom
  match:
    - cancelled because SparkContext was shut down
    - Cannot call methods on a stopped SparkContext
    - Yarn application has already (?:ended|exited)
  cause: The application or its driver was killed, its ApplicationMaster failed, or the program called stop() too early.
  fix: |
    YARN has the reason:
      yarn application -status {{app}}
    If it says SUCCEEDED, look at what ran spark-submit, as a time limit there ends the driver in this way.
  examples:
    - text: 'org.apache.spark.SparkException: Job 3 cancelled because SparkContext was shut down'
      says: [yarn application -status]
