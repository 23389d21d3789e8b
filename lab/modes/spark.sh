# Spark 3.5.5 on YARN, with its history server, on stack 3. PyPI's pyspark is a whole Spark.

[[ $LAB_STACK == 3 ]] || die "the mode spark needs LAB_STACK=3"

spark_version=3.5.5
spark_home=$stack_dir/spark/pyspark
mode_daemons+=(spark-history)

spark_prepare() {
  [[ ! -d $stack_dir/spark/pyspark-$spark_version.dist-info ]] || return 0
  echo "lab: installing Spark $spark_version" >&2
  python3 -m pip install --quiet --no-deps --no-compile --upgrade --target "$stack_dir/spark" "pyspark==$spark_version"
}

spark_configure() { # conf dir
  local events=hdfs://$LAB_MASTER:8020/tmp/spark-events options="${quick_start[*]} -Djava.net.preferIPv4Stack=true"
  local python_path=$spark_home/python/lib/pyspark.zip:$spark_home/python/lib/py4j-0.10.9.7-src.zip
  # SPARK_LOCAL_IP keeps each process from announcing an address beyond loopback, and RES_OPTIONS from a name server.
  printf '%s\n' \
    "spark.master yarn" \
    "spark.yarn.jars local:$spark_home/jars/*" \
    "spark.eventLog.enabled true" \
    spark.{eventLog.dir,history.fs.logDirectory}" $events" \
    "spark.history.fs.update.interval 1s" \
    "spark.yarn.historyServer.address $LAB_MASTER:18080" \
    "spark.ui.enabled false" \
    "spark.pyspark.python $(python3 -c 'import sys; print(sys.executable)')" \
    spark.{executorEnv,yarn.appMasterEnv}.{"SPARK_LOCAL_IP $LAB_MASTER","RES_OPTIONS attempts:0"} \
    spark.{executorEnv,yarn.appMasterEnv}".PYTHONPATH $python_path" \
    spark.{executor,driver,yarn.am}".extraJavaOptions $options" \
    "spark.executor.instances 3" \
    "spark.executor.memory 640m" \
    "spark.executor.memoryOverhead 384m" \
    "spark.scheduler.minRegisteredResourcesRatio 1.0" \
    "spark.yarn.am.memory 320m" \
    "spark.yarn.am.memoryOverhead 192m" \
    "spark.yarn.report.interval 500ms" \
    "spark.driver.memory 512m" \
    "spark.driver.memoryOverhead 256m" \
    "spark.sql.warehouse.dir hdfs://$LAB_MASTER:8020/user/$job_user/warehouse" >"$1/spark-defaults.conf"
}

# An event log records its driver's environment, so Spark gets only this.
spark_command() { # sets the array spark
  spark=(env -i PATH="$stack_dir/bin:/usr/bin:/bin" JAVA_HOME="$jdk" SPARK_HOME="$spark_home" LANG=C.UTF-8 TZ=UTC
    {HADOOP,SPARK}_CONF_DIR="$client_conf" HADOOP_USER_NAME="${HADOOP_USER_NAME:-$job_user}"
    SPARK_LOCAL_IP="$LAB_MASTER" RES_OPTIONS=attempts:0 SPARK_DAEMON_MEMORY=1g "$spark_home/bin/spark-class")
}

spark_ready() {
  make_hdfs_dir /tmp/spark-events "$job_user" 1777
  spark_command
  start_process spark-history "${spark[@]}" org.apache.spark.deploy.history.HistoryServer
}

command_submit() {
  spark_command
  exec "${spark[@]}" org.apache.spark.deploy.SparkSubmit "$@"
}
