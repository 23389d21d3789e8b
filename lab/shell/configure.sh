# Writes a Hadoop conf dir for the master and its clients, and one for each other host.

read -ra workers <<<"$LAB_WORKERS"

# The daemons run as HDFS's superuser and jobs as an ordinary user, so that permissions mean something.
superuser=hdfs
job_user=etl

# These halve JVM start-up on a small machine.
quick_start=(-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xverify:none -Xshare:auto)

properties() { # KEY=VALUE...
  local pair
  echo '<configuration>'
  for pair; do
    echo "  <property><name>${pair%%=*}</name><value>${pair#*=}</value></property>"
  done
  echo '</configuration>'
}

# A later property replaces an earlier one of the same name.
add_properties() { # file, KEY=VALUE...
  sed -i '$d' "$1"
  properties "${@:2}" | tail -n +2 >>"$1"
}

core_site() { # host
  # The history server's done dir belongs to the group hadoop: the job user may read it, and no one else.
  # The secret file need not exist; its default would put the user's home into the logs.
  properties \
    "fs.defaultFS=hdfs://$LAB_MASTER:8020" \
    "hadoop.tmp.dir=$stack_dir/data/$1" \
    "hadoop.http.authentication.signature.secret.file=$stack_dir/http-secret" \
    "hadoop.user.group.static.mapping.overrides=dr.who=;$superuser=hadoop;$job_user=hadoop"
}

hdfs_site() { # host, port offset
  properties \
    dfs.replication=3 \
    dfs.blocksize=33554432 \
    dfs.permissions.enabled=true \
    dfs.namenode.safemode.extension=0 \
    dfs.namenode.datanode.registration.ip-hostname-check=false \
    dfs.{client,datanode}.use.datanode.hostname=true \
    "dfs.namenode.http-address=$LAB_MASTER:9870" \
    "dfs.datanode.hostname=$1" \
    "dfs.datanode.address=$1:$((9800 + $2))" \
    "dfs.datanode.http.address=$1:$((9810 + $2))" \
    "dfs.datanode.ipc.address=$1:$((9820 + $2))"
}

yarn_site() { # host
  # A worker has room for one application master and one task.
  # Hadoop 3 kills a container over its limit only when it does not count on cgroups to enforce it.
  properties \
    "yarn.resourcemanager.hostname=$LAB_MASTER" \
    yarn.resourcemanager.nodemanagers.heartbeat-interval-ms=250 \
    yarn.scheduler.minimum-allocation-mb=256 \
    "yarn.nodemanager.hostname=$1" \
    "yarn.nodemanager.address=$1:8041" \
    yarn.nodemanager.resource.memory-mb=1536 \
    yarn.nodemanager.resource.memory.enforced=false \
    yarn.nodemanager.vmem-check-enabled=false \
    yarn.nodemanager.aux-services=mapreduce_shuffle \
    yarn.nodemanager.disk-health-checker.enable=false \
    "yarn.nodemanager.log-dirs=$stack_dir/data/$1/userlogs" \
    yarn.log-aggregation-enable=true \
    "yarn.log.server.url=$LAB_SCHEME://$LAB_MASTER:$LAB_HISTORY_PORT/jobhistory/logs" \
    "yarn.application.classpath=$client_conf,$hadoop_jars"
}

mapred_site() { # port offset
  properties \
    mapreduce.framework.name=yarn \
    "mapreduce.shuffle.port=$((13560 + $1))" \
    "mapreduce.jobhistory.address=$LAB_MASTER:10020" \
    "mapreduce.jobhistory.webapp.address=$LAB_MASTER:19888" \
    "mapreduce.jobhistory.admin.address=$LAB_MASTER:10033" \
    "mapreduce.application.classpath=$hadoop_jars" \
    yarn.app.mapreduce.am.resource.mb=512 \
    "yarn.app.mapreduce.am.command-opts=-Xmx300m ${quick_start[*]}" \
    yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms=250 \
    mapreduce.{map,reduce}.memory.mb=1024 \
    mapreduce.{map,reduce}".java.opts=-Xmx700m ${quick_start[*]}" \
    mapreduce.{map,reduce}.speculative=false \
    mapreduce.job.reduce.slowstart.completedmaps=1.0 \
    mapreduce.client.completion.pollinterval=500
}

capacity_scheduler() {
  # The share for application masters admits one at a time, so a second job waits in the queue.
  properties \
    yarn.scheduler.capacity.maximum-am-resource-percent=0.15 \
    yarn.scheduler.capacity.node-locality-delay=-1 \
    yarn.scheduler.capacity.root.queues=default \
    yarn.scheduler.capacity.root.default.capacity=100
}

hive_site() {
  local exec_jar=("$stack_dir"/hive/hive-exec-*.jar) scratch=$stack_dir/data/hive
  # A child JVM for the local task would need the bin/hadoop script, which is not among Maven's jars.
  properties \
    "javax.jdo.option.ConnectionURL=jdbc:derby:;databaseName=$stack_dir/data/metastore;create=true" \
    datanucleus.schema.autoCreateAll=true \
    hive.metastore.schema.verification=false \
    hive.execution.engine=mr \
    "hive.exec.local.scratchdir=$scratch" \
    "hive.downloaded.resources.dir=$scratch/resources" \
    "hive.querylog.location=$scratch" \
    "hive.server2.logging.operation.log.location=$scratch/operations" \
    hive.server2.enable.doAs=false \
    "hive.jar.path=${exec_jar[0]}" \
    hive.exec.submit.local.task.via.child=false \
    hive.stats.column.autogather=false
}

log4j_properties() {
  cat <<'PROPERTIES'
log4j.rootLogger=INFO,err
log4j.appender.err=org.apache.log4j.ConsoleAppender
log4j.appender.err.target=System.err
log4j.appender.err.layout=org.apache.log4j.PatternLayout
log4j.appender.err.layout.ConversionPattern=%d{yy/MM/dd HH:mm:ss} %p %c{2}: %m%n
log4j.logger.org.apache.hadoop.util.NativeCodeLoader=ERROR
PROPERTIES
}

write_conf() { # conf dir, host, port offset
  mkdir -p "$1"/webapps/{hdfs,datanode} # Maven's HDFS jar has no pages, but its servers want the folders.
  core_site "$2" >"$1/core-site.xml"
  hdfs_site "$2" "$3" >"$1/hdfs-site.xml"
  yarn_site "$2" >"$1/yarn-site.xml"
  mapred_site "$3" >"$1/mapred-site.xml"
  capacity_scheduler >"$1/capacity-scheduler.xml"
  hive_site >"$1/hive-site.xml"
  log4j_properties >"$1/log4j.properties"
  run_hooks configure "$@"
}

write_all_confs() {
  local index host
  write_conf "$client_conf" "$LAB_MASTER" 0
  for host in $LAB_MASTERS; do
    [[ $host == "$LAB_MASTER" ]] || write_conf "$stack_dir/conf/$host" "$host" 0
  done
  for index in "${!workers[@]}"; do
    write_conf "$stack_dir/conf/${workers[index]}" "${workers[index]}" $((index + 1))
  done
}
