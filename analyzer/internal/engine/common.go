package engine

import "fmt"

// commonKeys are the same on every engine.
var commonKeys = map[Setting]Key{
	BlockBytes:    {Name: "dfs.blocksize", Default: "128m"},
	NodeConnectMS: {Name: "yarn.client.nodemanager-connect.max-wait-ms", Default: "180000"},

	MinAllocationMB:    {Name: "yarn.scheduler.minimum-allocation-mb", Default: "1024"},
	VirtualMemoryCheck: {Name: "yarn.nodemanager.vmem-check-enabled"},
	VirtualMemoryRatio: {Name: "yarn.nodemanager.vmem-pmem-ratio", Default: "2.1"},
	NodeMB:             {Name: "yarn.nodemanager.resource.memory-mb", FixOnly: true},
	NodeCores:          {Name: "yarn.nodemanager.resource.cpu-vcores", FixOnly: true},
	NodeLocalFolders:   {Name: "yarn.nodemanager.local-dirs", FixOnly: true},
	NodeDiskThreshold: {
		Name: "yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage", FixOnly: true,
	},

	HiveEngine:          {Name: "hive.execution.engine", FixOnly: true},
	HiveParallelStages:  {Name: "hive.exec.parallel", FixOnly: true},
	HiveMapJoin:         {Name: "hive.auto.convert.join"},
	HiveSessionPool:     {Name: "hive.server2.tez.sessions.per.default.queue", FixOnly: true},
	HiveMapAggregation:  {Name: "hive.map.aggr", FixOnly: true},
	HiveAggregationHeap: {Name: "hive.map.aggr.hash.percentmemory", Default: "0.5"},
	HiveSkewedGroupBy:   {Name: "hive.groupby.skewindata"},
	HiveSortPartitions:  {Name: "hive.optimize.sort.dynamic.partition", FixOnly: true},
	HiveMergeMapFiles:   {Name: "hive.merge.mapfiles", FixOnly: true},
	HiveMergeFiles:      {Name: "hive.merge.mapredfiles", FixOnly: true},
	HiveInputFormat:     {Name: "hive.input.format", FixOnly: true},

	SplitColumn:         {Name: "mapreduce.jdbc.input.orderby"},
	DatabaseTable:       {Read: []string{"mapreduce.jdbc.output.table.name", "mapreduce.jdbc.input.table.name"}},
	CopyBandwidthMB:     {Name: "distcp.map.bandwidth.mb"},
	CopyStrategy:        {Name: "distcp.copy.strategy"},
	Oozie4LauncherQueue: {Name: "oozie.launcher.mapreduce.job.queuename", FixOnly: true},
	Oozie5LauncherQueue: {Name: "oozie.launcher.queue", FixOnly: true},
	WebHCatQueue:        {Name: "templeton.hadoop.queue.name", FixOnly: true},
}

// CommonKey is the key of a setting that does not depend on the engine.
func CommonKey(setting Setting) string { return commonKeys[setting].Name }

// QueueLimit is a limit of a scheduler's queue.
type QueueLimit string

// The limits of the Capacity Scheduler.
const (
	MaximumCapacity    QueueLimit = "maximum-capacity"
	MaximumAMPercent   QueueLimit = "maximum-am-resource-percent"
	MaxParallelApps    QueueLimit = "max-parallel-apps"
	UserLimitFactor    QueueLimit = "user-limit-factor"
	MinimumUserPercent QueueLimit = "minimum-user-limit-percent"
)

// The limits of the Fair Scheduler.
const (
	MinResources   QueueLimit = "minResources"
	MaxResources   QueueLimit = "maxResources"
	MaxAMShare     QueueLimit = "maxAMShare"
	MaxRunningApps QueueLimit = "maxRunningApps"
)

// InCapacityScheduler writes the limit for capacity-scheduler.xml. The label is empty for the nodes that have none.
func (l QueueLimit) InCapacityScheduler(queue, label string, value any) string {
	if label != "" {
		queue += ".accessible-node-labels." + label
	}
	return fmt.Sprintf("yarn.scheduler.capacity.%s.%s=%v", queue, l, value)
}

// InFairScheduler writes the limit for a queue's element in fair-scheduler.xml.
func (l QueueLimit) InFairScheduler(value string) string {
	return fmt.Sprintf("<%s>%s</%[1]s>", l, value)
}
