# The Fair Scheduler with preemption, and the queues that the stuck scenarios use. capacity.sh has the same queues.

fair_configure() { # conf dir
  # Until the scheduling wait is over, the ResourceManager accepts requests that are larger than its largest worker.
  add_properties "$1/yarn-site.xml" \
    yarn.resourcemanager.scheduler.class=org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler \
    yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms=86400000 \
    "yarn.scheduler.fair.allocation.file=$1/fair-scheduler.xml" \
    yarn.scheduler.increment-allocation-mb=256 \
    yarn.scheduler.fair.user-as-default-queue=false \
    yarn.scheduler.fair.preemption=true \
    yarn.scheduler.fair.preemption.cluster-utilization-threshold=0.1 \
    yarn.scheduler.fair.{preemptionInterval,waitTimeBeforeKill}=1000
  cat >"$1/fair-scheduler.xml" <<'XML'
<allocations>
  <queue name="default"><maxAMShare>0.2</maxAMShare></queue>
  <queue name="small"><maxAMShare>-1</maxAMShare><maxResources>2048 mb, 8 vcores</maxResources></queue>
  <queue name="single"><maxRunningApps>1</maxRunningApps></queue>
  <queue name="teams"><queue name="ads"/><queue name="search"/></queue>
  <queue name="urgent">
    <weight>7</weight>
    <minResources>3072 mb, 3 vcores</minResources>
    <minSharePreemptionTimeout>1</minSharePreemptionTimeout>
  </queue>
</allocations>
XML
}
