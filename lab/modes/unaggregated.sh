# Logs stay on the workers. `lab run` waits for aggregated logs, so submit jobs with `lab hadoop jar`.

unaggregated_configure() { # conf dir, host, port offset
  add_properties "$1/yarn-site.xml" yarn.log-aggregation-enable=false
}
