# Starts, watches and ends the daemons. Each has a log and a pid file.

pid_dir=$stack_dir/run
log_dir=$stack_dir/logs
name_dir=$stack_dir/data/$LAB_MASTER/dfs/name
mode_daemons=()
curl_flags=()

daemon_names() {
  printf '%s\n' namenode resourcemanager jobhistory "${workers[@]/#/datanode-}" "${workers[@]/#/nodemanager-}" \
    "${mode_daemons[@]}"
}

# A pid file can outlive a reboot, so the process must also be this stack's.
running_pid() { # daemon name
  local pid
  pid=$(cat "$pid_dir/$1.pid" 2>/dev/null) && grep -qsF "$stack_dir/conf/" "/proc/$pid/cmdline" && echo "$pid"
}

start_process() { # name, command
  setsid "${@:2}" >"$log_dir/$1.log" 2>&1 </dev/null &
  echo $! >"$pid_dir/$1.pid"
}

start_daemon() { # name, conf dir, class under org.apache.hadoop
  java_command "$superuser" "$2:$hadoop_jars"
  start_process "$1" "${java[@]}" -Xmx1g "org.apache.hadoop.$3"
}

http() { # curl's arguments
  curl --silent --fail --noproxy '*' --max-time 60 --location-trusted "${curl_flags[@]}" "$@"
}

abandon_start() { # reason
  stop_cluster
  die "$1"
}

await() { # URL, text that its reply must hold
  local deadline=$((SECONDS + 180)) file name
  until [[ $(http "$1") == *"$2"* ]]; do
    sleep 0.5
    for file in "$pid_dir"/*.pid; do
      name=$(basename "$file" .pid)
      running_pid "$name" >/dev/null || abandon_start "$name has ended; see $log_dir/$name.log"
    done
    ((SECONDS < deadline)) || abandon_start "no $2 at $1; see $log_dir"
  done
}

format_hdfs() {
  [[ ! -d $name_dir ]] || return 0
  java_command "$superuser" "$client_conf:$hadoop_jars"
  "${java[@]}" org.apache.hadoop.hdfs.server.namenode.NameNode -format >"$log_dir/format.log" 2>&1 ||
    die "cannot format HDFS; see $log_dir/format.log"
  run_hooks formatted
}

make_hdfs_dir() { # path, owner, mode
  local operation
  for operation in MKDIRS "SETOWNER&owner=$2&group=hadoop" "SETPERMISSION&permission=$3"; do
    http -X PUT "$LAB_SCHEME://$LAB_MASTER:$LAB_HDFS_PORT/webhdfs/v1$1?user.name=$superuser&op=$operation" >/dev/null ||
      abandon_start "cannot make $1 in HDFS; see $log_dir/namenode.log"
  done
}

make_hdfs_dirs() {
  local path
  for path in /tmp /tmp/logs /tmp/hadoop-yarn/staging /user/hive/warehouse; do
    make_hdfs_dir "$path" "$superuser" 1777
  done
  for path in /data /out "/user/$job_user"; do
    make_hdfs_dir "$path" "$job_user" 755
  done
}

require_free_ports() {
  local port
  for port in 8020 "$LAB_RM_PORT" "$LAB_HDFS_PORT" "$LAB_HISTORY_PORT"; do
    ! (: <>"/dev/tcp/$LAB_MASTER/$port") 2>/dev/null || die "$LAB_MASTER:$port is taken; is the other stack up?"
  done
}

start_cluster() {
  local host master=$LAB_SCHEME://$LAB_MASTER
  local namenode="$master:$LAB_HDFS_PORT/jmx?qry=Hadoop:service=NameNode,name=FSNamesystemState"
  if ! show_status >/dev/null || [[ $(cat "$pid_dir/modes" 2>/dev/null) != "$LAB_MODES" ]]; then
    stop_cluster
    require_free_ports
    mkdir -p "$pid_dir" "$log_dir"
    cd "$stack_dir" || exit
    echo "$LAB_MODES" >"$pid_dir/modes"
    rm -rf "$stack_dir/conf" # of other modes
    run_hooks prepare
    write_all_confs
    format_hdfs
    start_daemon namenode "$client_conf" hdfs.server.namenode.NameNode
    start_daemon resourcemanager "$client_conf" yarn.server.resourcemanager.ResourceManager
    for host in "${workers[@]}"; do
      start_daemon "datanode-$host" "$stack_dir/conf/$host" hdfs.server.datanode.DataNode
      start_daemon "nodemanager-$host" "$stack_dir/conf/$host" yarn.server.nodemanager.NodeManager
    done
    run_hooks started
    await "$namenode" "\"NumLiveDataNodes\" : ${#workers[@]}"
    await "$namenode" '"FSState" : "Operational"'
    make_hdfs_dirs
    start_daemon jobhistory "$client_conf" mapreduce.v2.hs.JobHistoryServer
    run_hooks ready
  fi
  await "$master:$LAB_RM_PORT/ws/v1/cluster/metrics" "\"activeNodes\":${#workers[@]}"
  await "$master:$LAB_HISTORY_PORT/ws/v1/history/info" hadoopVersion
  echo "lab: stack $LAB_STACK is up" >&2
}

process_tree() { # pid
  local child
  echo "$1"
  for child in $(pgrep -P "$1"); do
    process_tree "$child"
  done
}

# HDFS keeps a journal, and a NodeManager asked politely holds its port for minutes, so SIGKILL it is.
stop_daemons() { # pid files
  local file pid pids=()
  for file; do
    if pid=$(running_pid "$(basename "$file" .pid)"); then
      mapfile -t -O "${#pids[@]}" pids < <(process_tree "$pid")
    fi
  done
  disown -a # or bash would report each death
  ((${#pids[@]} == 0)) || kill -KILL "${pids[@]}" 2>/dev/null || true
  for pid in "${pids[@]}"; do
    # A process holds its ports until its last thread has gone.
    while [[ $(ps -L -o state= -p "$pid") == *[RSDT]* ]]; do sleep 0.1; done
  done
  rm -f "$@"
}

stop_cluster() {
  stop_daemons "$pid_dir"/*.pid
}

show_status() {
  local name pid result=0
  for name in $(daemon_names); do
    pid=$(running_pid "$name") || result=1
    printf '%-26s %s\n' "$name" "${pid:-down}"
  done
  return "$result"
}
