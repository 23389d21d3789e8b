- id: tez-grouping-sizes
  title: Tez's least group of splits is larger than its largest
  match: 'Invalid max/min group lengths\. Required min>0, max>=min\. +max: (?P<max>\d+) min: (?P<min>\d+)'
  cause: tez.grouping.max-size is {{.max}} and tez.grouping.min-size is {{.min}}, so no group of splits can have both.
  fix: |
    Whenever you set one of them, set the other too. To keep the largest size as it is:
      {{set "tez.grouping.min-size" .max}}
  examples:
    - text: >-
        org.apache.tez.dag.api.TezUncheckedException: Invalid max/min group lengths. Required min>0, max>=min.  max:
        16777216 min: 52428800
      client: hive
      says: [SET tez.grouping.min-size=16777216;]

- id: tez-slow-start-fractions
  title: Tez's slow start ends before it begins
  match: Invalid values for slowStartMinFraction
  cause: The two shares of finished map tasks, between which Tez starts the reducers, are not in order from 0 to 1.
  fix: |
    Set both. These are the defaults:
      {{set "tez.shuffle-vertex-manager.min-src-fraction" "0.25"}}
      {{set "tez.shuffle-vertex-manager.max-src-fraction" "0.75"}}
  examples:
    - text: 'java.lang.IllegalArgumentException: Invalid values for slowStartMinFraction/slowStartMaxFraction. Min cannot be < 0'
      client: hive
      says: [SET tez.shuffle-vertex-manager.max-src-fraction=0.75;]

- id: tez-session-busy
  title: The Tez session is running another DAG
  match: App master already running a DAG
  cause: A Tez session runs one DAG at a time, and was given a second.
  fix: |
    Give each thread of the client a connection of its own. If one query's stages ran side by side:
      {{set "hive.exec.parallel" false}}
  examples:
    - text: 'org.apache.tez.dag.api.TezException: App master already running a DAG'
      client: hive
      says: [connection of its own]

- id: tez-duplicate-resource
  title: Two different files were added under one name
  match: 'Duplicate Resources found with different size for \[(?P<name>[^\]]{1,200})\]'
  cause: The session and the query each ship a file named {{.name}}, and the two differ.
  fix: |
    Keep only one of them in hive.aux.jars.path, ADD JAR and the functions' USING JAR. If the jar was replaced while the
    session was open, connect again.
  examples:
    - text: 'org.apache.tez.dag.api.TezUncheckedException: Duplicate Resources found with different size for [udfs.jar]: old'
      says: [named udfs.jar]

- id: tez-resource-upload
  title: A jar's copy in Tez's session folder is incomplete
  match: Previous writer likely failed to write (?P<path>\S+?)\. Failing because
  cause: Hive could not copy a file to {{.path}}, and found no whole copy there.
  fix: |
    Check that each file in hive.aux.jars.path and ADD JAR exists and is no folder, that two of them do not share a name,
    and that the scratch folder is within its quota. HiveServer2's log has the first error.
  examples:
    - text: >-
        java.io.IOException: Previous writer likely failed to write hdfs://nn/tmp/hive/etl/_tez_session_dir/a/udfs.jar.
        Failing because I am unlikely to write too.
      says: [_tez_session_dir/a/udfs.jar]

- id: tez-submit-timeout
  title: The Tez session did not take the DAG in time
  match: DAG submission to session timed out
  kind: symptom
  cause: The session's ApplicationMaster was not running within tez.session.client.timeout.secs, as when its queue is full.
  fix: |
    To see what it waited for:
      diag job {{app}}
  examples:
    - text: 'org.apache.tez.dag.api.DAGSubmissionTimedOut: DAG submission to session timed out, stopping session'
      says: [diag job]
