# A second ResourceManager and NameNode. They share state with the first through folders, and fail over on command.

second_master=127.0.0.2
LAB_MASTERS+=" $second_master"
mode_daemons+=(namenode-2 resourcemanager-2)
# HDFS is formatted differently, so it is kept apart from that of the other modes.
ha_dir=$stack_dir/data/ha
name_dir=$ha_dir/$LAB_MASTER/name

ha_configure() { # conf dir, host, port offset
  local host id=0 own_id=1
  [[ $2 != "$second_master" ]] || own_id=2
  add_properties "$1/core-site.xml" fs.defaultFS=hdfs://lab
  add_properties "$1/hdfs-site.xml" \
    dfs.nameservices=lab \
    dfs.ha.namenodes.lab=m1,m2 \
    "dfs.ha.namenode.id=m$own_id" \
    "dfs.namenode.name.dir=file://$ha_dir/$2/name" \
    "dfs.datanode.data.dir=file://$ha_dir/$2/data" \
    "dfs.namenode.shared.edits.dir=file://$ha_dir/edits" \
    'dfs.ha.fencing.methods=shell(true)' \
    dfs.client.failover.sleep.max.millis=1000 \
    dfs.client.failover.max.attempts=120 \
    dfs.client.failover.proxy.provider.lab=org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider
  add_properties "$1/yarn-site.xml" \
    yarn.resourcemanager.ha.enabled=true \
    yarn.resourcemanager.ha.automatic-failover.enabled=false \
    yarn.resourcemanager.cluster-id=lab \
    yarn.resourcemanager.ha.rm-ids=m1,m2 \
    "yarn.resourcemanager.ha.id=m$own_id" \
    yarn.resourcemanager.recovery.enabled=true \
    yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms=1000 \
    yarn.resourcemanager.connect.retry-interval.ms=500 \
    yarn.resourcemanager.store.class=org.apache.hadoop.yarn.server.resourcemanager.recovery.FileSystemRMStateStore \
    "yarn.resourcemanager.fs.state-store.uri=file://$ha_dir/applications"
  add_properties "$1/hive-site.xml" \
    "javax.jdo.option.ConnectionURL=jdbc:derby:;databaseName=$ha_dir/metastore;create=true"
  for host in $LAB_MASTERS; do
    id=$((id + 1))
    add_properties "$1/hdfs-site.xml" \
      "dfs.namenode.rpc-address.lab.m$id=$host:8020" \
      "dfs.namenode.$LAB_SCHEME-address.lab.m$id=$host:$LAB_HDFS_PORT"
    add_properties "$1/yarn-site.xml" \
      "yarn.resourcemanager.hostname.m$id=$host" \
      yarn.resourcemanager.webapp{,.https}".address.m$id=$host:$LAB_RM_PORT"
  done
}

# The store's tokens are of no use to a cluster with new keys.
ha_prepare() {
  rm -rf "$ha_dir/applications"
}

ha_formatted() {
  mkdir -p "$ha_dir/$second_master"
  cp -r "$name_dir" "$ha_dir/$second_master"
}

transition() { # Active or Standby, id; moves that master's NameNode and ResourceManager
  local class pids=() pid
  java_command "$superuser" "$client_conf:$hadoop_jars"
  for class in hdfs.tools.DFSHAAdmin yarn.client.cli.RMAdminCLI; do
    "${java[@]}" "org.apache.hadoop.$class" "-transitionTo$1" "$2" >>"$log_dir/failover.log" 2>&1 &
    pids+=($!)
  done
  for pid in "${pids[@]}"; do
    wait "$pid" || die "cannot make $2 ${1,}; see $log_dir/failover.log"
  done
}

ha_started() {
  local host
  start_daemon namenode-2 "$stack_dir/conf/$second_master" hdfs.server.namenode.NameNode
  start_daemon resourcemanager-2 "$stack_dir/conf/$second_master" yarn.server.resourcemanager.ResourceManager
  for host in $LAB_MASTERS; do
    await "$LAB_SCHEME://$host:$LAB_RM_PORT/ws/v1/cluster/info" STANDBY
    await "$LAB_SCHEME://$host:$LAB_HDFS_PORT/jmx?qry=Hadoop:service=NameNode,name=NameNodeStatus" standby
  done
  transition Active m1
}

# Between the two steps no master is active, for the seconds that a client takes to start.
command_failover() {
  local from=m1 to=m2
  [[ $(http "$LAB_SCHEME://$LAB_MASTER:$LAB_RM_PORT/ws/v1/cluster/info") == *'"ACTIVE"'* ]] || from=m2 to=m1
  transition Standby "$from"
  transition Active "$to"
  echo "lab: $to is active" >&2
}
