# The Capacity Scheduler with preemption, and the queues that the stuck scenarios use. fair.sh has the same queues.

capacity_configure() { # conf dir
  local root=yarn.scheduler.capacity.root preemption=yarn.resourcemanager.monitor.capacity.preemption
  # Until the scheduling wait is over, the ResourceManager accepts requests that are larger than its largest worker.
  add_properties "$1/yarn-site.xml" \
    yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms=86400000 \
    yarn.resourcemanager.scheduler.monitor.enable=true \
    "$preemption".{monitoring_interval,max_wait_before_kill}=1000 \
    "$preemption".{total_preemption_per_round,natural_termination_factor}=1
  add_properties "$1/capacity-scheduler.xml" \
    "$root.queues=default,small,urgent,single" \
    "$root".{default,small,single}.capacity=10 \
    "$root".{default,small}.user-limit-factor=10 \
    "$root".{small,urgent,single}.maximum-am-resource-percent=1 \
    "$root.small.maximum-capacity=44.45" \
    "$root.single.user-limit-factor=2" \
    "$root.urgent.capacity=70"
}
