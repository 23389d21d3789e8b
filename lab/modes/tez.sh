# Hive on Tez 0.10.2 behind a HiveServer2, on stack 3. Tez writes its simple history to HDFS, and Hive its hook's files.

[[ $LAB_STACK == 3 ]] || die "the mode tez needs LAB_STACK=3"

export LAB_HIVE_URL=jdbc:hive2://$LAB_MASTER:10000
mode_daemons+=(hiveserver2)

tez_prepare() {
  install_jars tez
  install_jars serverlog # beeline is sent only what HiveServer2 logs through Log4j 2
}

tez_configure() { # conf dir
  local hook=org.apache.hadoop.hive.ql.hooks.HiveProtoLoggingHook
  # Without a collector in launch.cmd-opts, Tez adds one of its own, and the JVM refuses to start with two.
  # The ApplicationMaster looks up a name for the host of each split; RES_OPTIONS keeps that from any name server.
  properties \
    "tez.lib.uris=hdfs://$LAB_MASTER:8020/apps/tez" \
    tez.use.cluster.hadoop-libs=true \
    tez.am.resource.memory.mb=512 \
    tez.am.launch.env=RES_OPTIONS=attempts:0 \
    tez.runtime.io.sort.mb=100 \
    tez.{am,task}".launch.cmd-opts=${quick_start[*]}" \
    tez.am.tez-ui.webservice.enable=true \
    "tez.simple.history.logging.dir=hdfs://$LAB_MASTER:8020/tmp/tez-history" >"$1/tez-site.xml"
  # HiveServer2 checks a table's folder as the connection's user.
  add_properties "$1/core-site.xml" "hadoop.proxyuser.$job_user."{hosts,groups}'=*'
  # With the registry of views, an idle second session would take the only ApplicationMaster that the queue admits.
  add_properties "$1/hive-site.xml" \
    "javax.jdo.option.ConnectionURL=jdbc:derby:;databaseName=$stack_dir/data/metastore-tez;create=true" \
    hive.execution.engine=tez \
    hive.tez.container.size=1024 \
    hive.tez.java.opts=-Xmx700m \
    hive.server2.materializedviews.registry.impl=DUMMY \
    "hive.server2.thrift.bind.host=$LAB_MASTER" \
    hive.server2.webui.port=0 \
    hive.metastore.event.db.notification.api.auth=false \
    hive.notification.event.poll.interval=0s \
    hive.exec.{pre,post,failure}".hooks=$hook" \
    hive.hook.proto.base-directory=/tmp/hive-queries
}

tez_ready() {
  local deadline=$((SECONDS + 180))
  make_hdfs_dir /apps "$job_user" 755
  make_hdfs_dir /tmp/tez-history "$job_user" 755
  make_hdfs_dir /tmp/hive-queries "$job_user" 755
  (hadoop_client fs -put -f "$stack_dir/tez" /apps)

  java_command "$job_user" "$client_conf:$stack_dir/serverlog/*:$hadoop_jars:$stack_dir/hive/*:$stack_dir/tez/*"
  start_process hiveserver2 "${java[@]}" -Xmx2g -Duser.home="$stack_dir" -Dhive.log.dir="$log_dir" \
    -Dderby.stream.error.file="$log_dir/derby.log" org.apache.hive.service.server.HiveServer2
  until (: <>"/dev/tcp/$LAB_MASTER/10000") 2>/dev/null; do
    sleep 0.5
    running_pid hiveserver2 >/dev/null || abandon_start "hiveserver2 has ended; see $log_dir/hiveserver2.log"
    ((SECONDS < deadline)) || abandon_start "HiveServer2 does not listen; see $log_dir/hiveserver2.log"
  done
}
