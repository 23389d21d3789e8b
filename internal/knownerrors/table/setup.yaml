- id: no-mrappmaster
  title: MapReduce's jars are not on the containers' class path
  match:
    - Could not find or load main class org\.apache\.hadoop\.(?:mapreduce\.v2\.app\.MRAppMaster|mapred\.YarnChild)
    - (?:ClassNotFoundException|NoClassDefFoundError):? org.apache.hadoop.mapreduce.v2.app.MRAppMaster
  cause: The container could not start, because MapReduce's own jars are not on its class path.
  fix: |
    Hadoop 3 does not pass HADOOP_MAPRED_HOME to containers. Set it to Hadoop's folder on the nodes, in place of
    /opt/hadoop, for this job or for all in mapred-site.xml:
      {{set "yarn.app.mapreduce.am.env" "HADOOP_MAPRED_HOME=/opt/hadoop"}}
      {{set "mapreduce.map.env" "HADOOP_MAPRED_HOME=/opt/hadoop"}}
      {{set "mapreduce.reduce.env" "HADOOP_MAPRED_HOME=/opt/hadoop"}}
    If it is set, compare mapreduce.application.classpath with what this prints on a node:
      hadoop classpath
  examples:
    - text: 'Error: Could not find or load main class org.apache.hadoop.mapreduce.v2.app.MRAppMaster'
      says: [-Dyarn.app.mapreduce.am.env=HADOOP_MAPRED_HOME=]

- id: no-tez-jars
  title: Tez's jars are not where tez.lib.uris says
  match:
    - Could not find or load main class org\.apache\.tez\.
    - tez\.lib\.uris is not defined in the configuration
  cause: Tez's containers cannot start, because tez.lib.uris does not lead to Tez's jars.
  fix: |
    In tez-site.xml, set tez.lib.uris to the HDFS path of share/tez.tar.gz from Tez's distribution, not of the
    distribution's own archive. The client needs that file's folder in TEZ_CONF_DIR and on its class path.
  examples:
    - text: 'Error: Could not find or load main class org.apache.tez.dag.app.DAGAppMaster'
      says: [share/tez.tar.gz]

- id: no-shuffle-service
  title: The NodeManagers lack the shuffle service
  match: The auxService:(?P<service>[\w.-]+) does not exist
  cause: The NodeManager does not run the auxiliary service {{.service}}, which the job needs for its shuffle.
  fix: |
    Add {{.service}} to yarn.nodemanager.aux-services in yarn-site.xml on every node, keeping any that are listed, and
    restart the NodeManagers.
    {{if eq .service "mapreduce_shuffle"}}
      {{property "yarn.nodemanager.aux-services" .service}}
    {{else}}
    If the job does not need it, take it out of mapreduce.job.shuffle.provider.services or
    tez.am.shuffle.auxiliary-service.id.
    {{end}}
  examples:
    - text: 'InvalidAuxServiceException: The auxService:mapreduce_shuffle does not exist'
      says: [<value>mapreduce_shuffle</value>]

- id: clock-skew
  title: A node's clock is ahead of the ResourceManager's
  match: This token is expired\. current time is (?P<now>\d+) found (?P<expiry>\d+)
  cause: >-
    By the node's clock, the container's token had expired {{duration (minus .now .expiry)}} earlier. A token lasts 10
    minutes by default, so that clock is ahead of the ResourceManager's.
  fix: |
    Synchronise the clocks of all nodes with NTP. Compare this on the node and on the ResourceManager's machine:
      date -u
  examples:
    - text: |
        YarnException: Unauthorized request to start container.
        This token is expired. current time is 1700007800000 found 1700000600000
      says: [2h, NTP]

- id: java-not-found
  title: The node has no Java at JAVA_HOME
  match:
    - '(?P<java>[^\s:]*/bin/java): No such file or directory'
    - JAVA_HOME is not set and could not be found
    - 'ERROR: JAVA_HOME \S+ does not exist'
  cause: JAVA_HOME is not set, or names a folder without Java{{with .java}}, so {{.}} was not found{{end}}.
  fix: Set JAVA_HOME in hadoop-env.sh on that machine. On a node, restart the NodeManager afterwards.
  examples:
    - text: '/bin/bash: /bin/java: No such file or directory'
      says: [so /bin/java was not found, hadoop-env.sh]

- id: class-version
  title: A class was compiled for a newer Java
  match:
    - (?P<class>[\w/.$]+) has been compiled by a more recent version of the Java Runtime \(class file version (?P<version>\d+)
    - '(?P<class>[\w/.$]+) : Unsupported major\.minor version (?P<version>\d+)'
  values: recognizes class file versions up to (?P<runs>\d+)
  cause: >-
    {{dotted .class}} was compiled for Java {{minus .version 44}}, and the JVM that loads it is
    {{if .runs}}Java {{minus .runs 44}}{{else}}older{{end}}.
  fix: |
    Compile it for the cluster's Java{{if .runs}}, with javac --release {{minus .runs 44}} or maven.compiler.release{{end}}.
    If it is a library's class, use a release of that library for the older Java.
  examples:
    - text: >-
        Error: com/example/Parse has been compiled by a more recent version of the Java Runtime (class file version
        55.0), this version of the Java Runtime only recognizes class file versions up to 52.0
      says: [com.example.Parse was compiled for Java 11, --release 8]
    - text: 'java.lang.UnsupportedClassVersionError: com/example/Parse : Unsupported major.minor version 52.0'
      says: [Java 8]

- id: java-too-new
  title: This Hadoop or Hive does not run on so new a Java
  match:
    - AppClassLoader cannot be cast to (?:class )?java\.net\.URLClassLoader
    - '(?:NoClassDefFoundError|ClassNotFoundException): javax.(?:activation|xml.bind)\b'
    - module java\.base does not "opens [\w.]+" to unnamed module
  cause: The program uses parts of Java 8 that later versions have removed or closed.
  fix: |
    Point JAVA_HOME, in hadoop-env.sh, at a Java that your versions support. Hive up to 3.1 and Hadoop up to 3.2 need
    Java 8, and Hadoop 3.3 also runs on Java 11.
  examples:
    - text: >-
        java.lang.ClassCastException: class jdk.internal.loader.ClassLoaders$AppClassLoader cannot be cast to class
        java.net.URLClassLoader
      says: [Java 8]

- id: jvm-heap-option
  title: The JVM's heap size is mistyped
  match: 'Invalid (?:maximum|initial) heap size: (?P<option>\S+)'
  cause: The JVM did not start, because it cannot read {{.option}}.
  values: 'heap size: (?P<mended>-Xm[sx]\d+[kKmMgG])[bB]\b'
  fix: |
    Correct {{.option}} in {{javaKey}}. A size is a whole number and one letter, as in -Xmx2048m or -Xmx2g.
    {{if and .mended role (ne role "client")}}
    With any other options that it has:
      {{set javaKey .mended}}
    {{end}}
  examples:
    - text: 'Invalid maximum heap size: -Xmx2048mb'
      role: map
      says: [-Xmx2048mb in mapreduce.map.java.opts, "-Dmapreduce.map.java.opts=-Xmx2048m"]

- id: jvm-unknown-option
  title: The JVM does not know an option
  match:
    - Unrecognized VM option '(?P<option>[^']+)'
    - '^Unrecognized option: (?P<option>-\S+)'
    - Improperly specified VM option '(?P<option>[^']+)'
  with: Could not create the Java Virtual Machine|exit code 1|exitCode
  cause: The JVM did not start, because this version of Java does not accept the option {{.option}}.
  fix: Take {{.option}} out of {{javaKey}}, or correct it.
  examples:
    - text: |
        Application application_1700000000000_0007 failed 2 times due to AM Container for appattempt_1 exited with  exitCode: 1
        Unrecognized VM option 'UseZGC'
      says: [UseZGC out of yarn.app.mapreduce.am.command-opts]

- id: jvm-option-conflict
  title: The JVM's options contradict each other
  match:
    - Initial heap size set to a larger value than the maximum heap size
    - Incompatible minimum and maximum heap sizes specified
    - Conflicting collector combinations in option list
    - Multiple garbage collectors selected
    - Too small (?:initial|maximum) heap
  cause: >-
    The JVM did not start, because of its options: -Xms is above -Xmx, a size has no unit, or two garbage collectors are
    chosen.
  fix: Correct {{javaKey}}. The site's own options are added to it, and launch_container.sh shows them all.
  examples:
    - text: |
        Error occurred during initialization of VM
        Initial heap size set to a larger value than the maximum heap size
      role: reduce
      says: [mapreduce.reduce.java.opts]

- id: jvm-heap-not-reserved
  title: The JVM cannot reserve its heap
  match: Could not reserve enough space for (?:\d+KB )?object heap
  cause: The JVM did not start, because its heap is more than the machine or the process's limits allow.
  fix: |
    Lower -Xmx in {{javaKey}}, and check that machine's limit on address space:
      ulimit -v
  examples:
    - text: Could not reserve enough space for object heap
      role: client
      says: [HADOOP_CLIENT_OPTS]

- id: jvm-option-without-dash
  title: A JVM option lacks its dash
  match: Could not find or load main class (?P<word>Xm[xs]\w+|XX:\S+|\d+[mMgG]?)$
  cause: Java took {{.word}} for the class to run, because it stands among the options without a dash.
  fix: Correct it in {{javaKey}}. A heap size is written -Xmx2048m, with no space.
  examples:
    - text: 'Error: Could not find or load main class Xmx2048m'
      role: map
      says: [took Xmx2048m]

- id: jvm-crash
  title: The JVM crashed
  match: A fatal error has been detected by the Java Runtime Environment
  values: '^# +[CVJj] +\[(?P<library>[^+\]]+)'
  unsure: true
  cause: The JVM crashed in native code{{with .library}}, in {{.}}{{end}}.
  fix: |
    Read "Problematic frame" in the container's stdout. Check that the native library there was built for this system
    and this Hadoop. A crash on only one node points to that node's memory or disk.
  examples:
    - text: |
        # A fatal error has been detected by the Java Runtime Environment:
        # C  [libgplcompression.so+0x2f1a]
      says: [in libgplcompression.so]

- id: resourcemanager-unreachable
  title: The ResourceManager cannot be reached
  match:
    - 'Retrying connect to server: (?:[^\s/]*/)?(?P<address>\S+:(?:8032|8050))\b'
    - to (?P<address>\S+:(?:8032|8050)) failed on (?:connection|socket timeout) exception
    - to (?P<address>\S+:\d+) failed on connection exception
  with: :(?:8032|8050)\b|ApplicationClientProtocol
  cause: Nothing answers at {{.address}}. The ResourceManager is down, or that is not its address.
  fix: |
    Check that the ResourceManager runs, and that yarn.resourcemanager.hostname or yarn.resourcemanager.address is set in
    the yarn-site.xml under HADOOP_CONF_DIR. The address 0.0.0.0 means that neither is.
  examples:
    - text: '24/03/01 10:00:01 INFO ipc.Client: Retrying connect to server: 0.0.0.0/0.0.0.0:8032. Already tried 3 time(s)'
      says: ['at 0.0.0.0:8032']

- id: scheduler-unreachable
  title: The ApplicationMaster cannot reach the ResourceManager
  match:
    - 'Retrying connect to server: (?:[^\s/]*/)?(?P<address>\S+:8030)\b'
    - to (?P<address>\S+:8030) failed on connection exception
  cause: The ApplicationMaster cannot reach the ResourceManager's scheduler at {{.address}}.
  fix: Set yarn.resourcemanager.hostname in yarn-site.xml on every node and on the client.
  examples:
    - text: '2024-03-01 10:00:01,000 INFO [main] ipc.Client: Retrying connect to server: 0.0.0.0/0.0.0.0:8030. Already tried'
      says: ['0.0.0.0:8030']

- id: history-server-unreachable
  title: The history server cannot be reached
  match:
    - 'Retrying connect to server: (?:[^\s/]*/)?(?P<address>\S+:10020)\b'
    - to (?P<address>\S+:10020) failed on connection exception
  cause: The job ended, and the client could not ask the history server at {{.address}} how. It may have succeeded.
  fix: |
    Start the history server, and set mapreduce.jobhistory.address in mapred-site.xml. Before you run the job again,
    see how it ended:
      yarn application -status {{app}}
  examples:
    - text: 'java.net.ConnectException: Call From edge/192.0.2.5 to 0.0.0.0:10020 failed on connection exception'
      says: [mapreduce.jobhistory.address]

- id: namenode-unreachable
  title: The NameNode cannot be reached
  match:
    - 'Retrying connect to server: (?:[^\s/]*/)?(?P<address>\S+:(?:8020|9000|9820|54310))\b'
    - to (?P<address>\S+:(?:8020|9000|9820|54310)) failed on (?:connection|socket timeout) exception
  cause: Nothing answers at {{.address}}. The NameNode is down, or that is not its address.
  fix: |
    Check that the NameNode runs, and if not, read its log. Do not format it, which erases HDFS. Compare the address with:
      hdfs getconf -confKey fs.defaultFS
  examples:
    - text: 'java.net.ConnectException: Call From edge/192.0.2.5 to nn1:8020 failed on connection exception'
      says: ['at nn1:8020']

- id: node-is-localhost
  title: A node calls itself localhost
  match: Error launching appattempt\S+ Got exception.* to localhost(?:\.localdomain)?:\d+ failed on connection exception
  cause: A NodeManager registered under the name localhost, so the ResourceManager called itself to start the container.
  fix: Give each node a host name that resolves to its real address, not to 127.0.0.1, and restart its NodeManager.
  examples:
    - text: >-
        Error launching appattempt_1700000000000_0007_000002. Got exception: java.net.ConnectException: Call From
        rm/192.0.2.2 to localhost:41234 failed on connection exception
      says: [host name]

- id: connection-refused
  title: A Hadoop service refuses connections
  kind: general
  unsure: true
  match: Call From \S+ to (?P<address>\S+:\d+) failed on connection exception
  cause: Nothing listens at {{.address}}. The service there is down, or the address is wrong.
  fix: |
    Find the address in the configuration: yarn.resourcemanager.address for the ResourceManager, fs.defaultFS for the
    NameNode. Check that the service runs, and listens on more than 127.0.0.1. If it is a node's address, a NodeManager
    or the ApplicationMaster has ended, and its log says why.
  examples:
    - text: 'java.net.ConnectException: Call From edge/192.0.2.5 to rm1:18032 failed on connection exception'
      says: ['rm1:18032']

- id: no-route-to-host
  title: A firewall or a dead host is in the way
  kind: general
  match: 'NoRouteToHostException: No [Rr]oute to [Hh]ost(?: from +\S+ to (?P<address>\S+))?'
  values: No Route to Host from +\S+ to (?P<address>\S+)
  cause: The network has no route to {{or .address "another host"}}. The host is down, or a firewall rejects the port.
  fix: |
    Check that the host is up and its address in /etc/hosts is right. Open the firewall between the cluster's machines:
    ApplicationMasters listen on any free port unless yarn.app.mapreduce.am.job.client.port-range is set.
  examples:
    - text: 'java.net.NoRouteToHostException: No Route to Host from  wk1/192.0.2.11 to wk2:40123 failed on socket timeout'
      says: ['wk2:40123']

- id: unknown-host
  title: A host name does not resolve
  match:
    - 'UnknownHostException: Invalid host name: .*destination host is: "(?P<host>[^"]+)"'
    - 'UnknownHostException: (?P<host>[\w.-]+)(?:$|[:;,)''\]])'
  cause: The name {{.host}} does not resolve on the machine that failed.
  fix: |
    If it is an HDFS nameservice, that machine's hdfs-site.xml lacks its dfs.nameservices settings. If it is a host,
    correct the name, DNS or /etc/hosts. Check on that machine:
      getent hosts {{sh .host}}
  examples:
    - text: 'java.lang.IllegalArgumentException: java.net.UnknownHostException: nameservice1'
      says: [getent hosts nameservice1]

- id: standby-namenode
  title: The NameNode is the standby
  kind: general
  match: Operation category (?:READ|WRITE) is not supported in state standby
  cause: The client reached a standby NameNode. A path names one NameNode's host, or no NameNode is active.
  fix: |
    Use the nameservice in paths and in tables' locations, not a host. This shows which NameNode is active:
      hdfs haadmin -getAllServiceState
  examples:
    - text: 'RemoteException(org.apache.hadoop.ipc.StandbyException): Operation category READ is not supported in state standby'
      says: [nameservice]

- id: safe-mode
  title: The NameNode is in safe mode
  match: Name node is in safe mode
  values:
    - (?P<low>Resources are low on NN)
    - (?P<manual>It was turned on manually)
  cause: >-
    HDFS is read-only, because the NameNode is in safe mode{{if .low}}: its own disk is nearly full{{else if .manual}},
    which an administrator turned on{{end}}.
  fix: |
    {{if .low}}
    An administrator must free space on the NameNode's disk, and only then leave safe mode.
    {{else if .manual}}
    Ask the administrator when the maintenance ends.
    {{else}}
    It leaves safe mode once the DataNodes have reported their blocks. If that takes long, start the missing DataNodes.
    Forcing it out leaves their blocks missing.
    {{end}}
    This waits until it has left:
      hdfs dfsadmin -safemode wait
  examples:
    - text: 'SafeModeException: Cannot create directory /tmp/a. Name node is in safe mode.'
      says: [-safemode wait, missing DataNodes]
    - text: "Cannot delete /tmp/a. Name node is in safe mode.\nResources are low on NN. Please add or free up more resources"
      says: [nearly full]

- id: no-datanode-for-write
  title: No DataNode can take a block
  match: could only be (?:replicated|written) to \d+ .*There are (?P<running>\d+) datanode\(s\) running and (?P<excluded>\w+) node
  cause: >-
    HDFS could not place a block. {{if eq .running "0"}}No DataNode is running.{{else if eq .running .excluded}}The
    writer could reach none of the {{.running}} DataNodes.{{else}}The {{.running}} DataNodes are full or too busy.{{end}}
  fix: |
    {{if eq .running "0"}}Start the DataNodes, and read their logs if they stop again.
    {{else if eq .running .excluded}}Check that the writer can resolve the DataNodes and reach their port, 9866 or 50010.
    {{else}}Check the DataNodes' free space, and how many files the job writes at once.{{end}}
    This shows their state:
      hdfs dfsadmin -report
  examples:
    - text: >-
        File /out/a could only be written to 0 of the 1 minReplication nodes. There are 3 datanode(s) running and 3
        node(s) are excluded in this operation.
      says: [none of the 3 DataNodes]
    - text: >-
        File /out/a could only be replicated to 0 nodes instead of minReplication (=1).  There are 0 datanode(s) running
        and no node(s) are excluded in this operation.
      says: [No DataNode is running]

- id: write-pipeline
  title: The DataNodes of a write failed
  unsure: true
  match:
    - Failed to replace a bad datanode on the existing pipeline
    - All datanodes .* are bad\. Aborting
    - Unable to close file because the last block.* does not have enough number of replicas
  cause: The DataNodes that held a block being written failed or were too slow, and HDFS could not go on without them.
  fix: |
    Read those DataNodes' logs for that time. Look for restarts, full disks, and limits on open files or
    dfs.datanode.max.transfer.threads, which a task that writes many files at once can reach. Then run the job again.
  examples:
    - text: 'java.io.IOException: All datanodes [DatanodeInfoWithStorage[192.0.2.11:9866,DS-1,DISK]] are bad. Aborting...'
      says: [dfs.datanode.max.transfer.threads]

- id: cannot-initialize-cluster
  title: No client exists for the configured framework
  kind: general
  match: Cannot initialize Cluster\. Please check your configuration for mapreduce\.framework\.name
  cause: mapreduce.framework.name has a value for which the client has no jar, or that jar's client could not start.
  fix: |
    Use YARN, and keep hadoop-mapreduce-client-jobclient on the class path:
      {{set "mapreduce.framework.name" "yarn"}}
  examples:
    - text: >-
        java.io.IOException: Cannot initialize Cluster. Please check your configuration for mapreduce.framework.name and
        the correspond server addresses.
      says: [-Dmapreduce.framework.name=yarn]

- id: unknown-file-system
  title: No file system is installed for the scheme
  match:
    - No FileSystem for scheme:? "?(?P<scheme>\w+)
    - Class org\.apache\.hadoop\.fs\.(?P<scheme>s3a|azure|azurebfs)\.\S+ not found
  cause: No file system for {{.scheme}} paths is on the class path.
  fix: |
    {{if or (eq .scheme "s3") (eq .scheme "s3n")}}
    Write the path with s3a://, and put hadoop-aws and its AWS SDK jar on the class path.
    {{else if or (eq .scheme "hdfs") (eq .scheme "file")}}
    Start the program with hadoop jar. In a single jar with all dependencies, merge the files in META-INF/services, as
    the Shade plugin's ServicesResourceTransformer does.
    {{else}}
    Check the scheme's spelling, and put its connector on the class path of the client and the nodes: hadoop-aws for
    s3a, hadoop-azure for abfs and wasb, gcs-connector for gs. Hadoop's own must have Hadoop's version.
    {{end}}
  examples:
    - text: 'org.apache.hadoop.fs.UnsupportedFileSystemException: No FileSystem for scheme "s3"'
      says: ['s3a://']
    - text: 'java.io.IOException: No FileSystem for scheme: hdfs'
      says: [META-INF/services]

- id: bad-configuration-file
  title: A configuration file is not valid XML
  match:
    - error parsing conf (?P<file>\S+)
    - '\[Fatal Error\] (?P<file>\S+-site\.xml):\d+:\d+'
  cause: Hadoop cannot parse {{.file}}.
  fix: Correct the XML. xmllint --noout on the file shows the line. An & in a value is written &amp;.
  examples:
    - text: '24/03/01 10:00:01 ERROR conf.Configuration: error parsing conf mapred-site.xml'
      says: [parse mapred-site.xml]

- id: no-winutils
  title: Hadoop's Windows programs are missing
  match:
    - 'UnsatisfiedLinkError: .*NativeIO\$Windows'
    - \(null\) entry in command string
    - 'RuntimeException: .*HADOOP_HOME and hadoop\.home\.dir are unset'
  cause: On Windows, Hadoop needs winutils.exe and hadoop.dll, and did not find them.
  fix: Put both, built for your Hadoop version, in %HADOOP_HOME%\bin, and add that folder to PATH.
  examples:
    - text: 'java.lang.UnsatisfiedLinkError: org.apache.hadoop.io.nativeio.NativeIO$Windows.access0(Ljava/lang/String;I)Z'
      says: [winutils.exe]

- id: submitted-from-windows
  title: A job from Windows has Windows commands
  match: 'fg: no job control'
  cause: The client wrote the container's command for Windows, and the node runs Linux.
  fix: |
    Have the client write a command for any system:
      {{set "mapreduce.app-submission.cross-platform" true}}
  examples:
    - text: '/bin/bash: line 0: fg: no job control'
      says: [cross-platform=true]

- id: hdp-version-unset
  title: hdp.version is not set
  match: '\$\{hdp\.version\}.*(?:bad substitution|as a URI)'
  cause: The configuration uses ${hdp.version}, and nothing gives it a value.
  fix: |
    Set hdp.version, in mapred-site.xml or for the job, to what this prints:
      hdp-select versions
  examples:
    - text: "Unable to parse '/hdp/apps/${hdp.version}/mapreduce/mapreduce.tar.gz#mr-framework' as a URI"
      says: [hdp-select]

- id: staging-on-local-disk
  title: The job was staged on the client's own disk
  match: File file:\S*/\.(?:staging|sparkStaging)/\S+ does not exist
  cause: The client's default file system is its local one, so the other nodes cannot read the job's files.
  fix: |
    Point HADOOP_CONF_DIR at the cluster's conf folder, whose core-site.xml sets fs.defaultFS to the NameNode. This shows
    what the client uses:
      hdfs getconf -confKey fs.defaultFS
  examples:
    - text: 'java.io.FileNotFoundException: File file:/tmp/hadoop-yarn/staging/etl/.staging/job_1700000000000_0007/job.jar does not exist'
      says: [fs.defaultFS]
