package engine

// Setting is something that can be configured, whatever an engine calls it. Its value describes it, for the fixes of an
// engine that has no key for it.
type Setting string

// The settings of one kind of container. A Role groups these.
const (
	FileTaskMB             Setting = "the container size in MB of the tasks that read files"
	FileTaskOptions        Setting = "the JVM options of the tasks that read files"
	FileTaskSpeculation    Setting = "speculative execution of the tasks that read files"
	ShuffleTaskMB          Setting = "the container size in MB of the tasks that read a shuffle"
	ShuffleTaskOptions     Setting = "the JVM options of the tasks that read a shuffle"
	ShuffleTaskSpeculation Setting = "speculative execution of the tasks that read a shuffle"
	FileTaskFailures       Setting = "the percentage of the tasks that read files which may fail"
	ShuffleTaskFailures    Setting = "the percentage of the tasks that read a shuffle which may fail"
	FileTaskLimit          Setting = "the most tasks that read files at once"
	ShuffleTaskLimit       Setting = "the most tasks that read a shuffle at once"
	AMMB                   Setting = "the ApplicationMaster's container size in MB"
	AMOptions              Setting = "the ApplicationMaster's JVM options"
	HeapRatio              Setting = "the heap's share of a task's container"
)

// Input.
const (
	BlockBytes        Setting = "the block size"
	MaxSplitBytes     Setting = "the largest split size in bytes"
	SplitCount        Setting = "the least number of splits"
	MinSplitBytes     Setting = "the smallest split size in bytes"
	MinNodeSplitBytes Setting = "the smallest split size on one node, in bytes"
	MinRackSplitBytes Setting = "the smallest split size on one rack, in bytes"
	ListingThreads    Setting = "the number of threads that list the input"
	InputFolders      Setting = "the input folders"
	InputFormat       Setting = "the input format"
	Mapper            Setting = "the mapper's class"
)

// The shuffle.
const (
	Parallelism        Setting = "the number of tasks that read the shuffle"
	AutoParallelism    Setting = "choosing the number of those tasks while the job runs"
	ShuffleTaskBytes   Setting = "the input in bytes for each task that reads the shuffle"
	MaxParallelism     Setting = "the most tasks that read a shuffle"
	Partitioner        Setting = "the partitioner's class"
	SlowStart          Setting = "the share of a stage's tasks that end before the next stage starts"
	SlowStartEnd       Setting = "the share of them that end before all of the next stage starts"
	SortBufferMB       Setting = "the sort buffer's size in MB"
	SortFactor         Setting = "the number of files merged at once"
	SpillShare         Setting = "how full the sort buffer is when it spills"
	CompressShuffle    Setting = "compression of the shuffle"
	ShuffleCodec       Setting = "the shuffle's codec"
	ParallelFetches    Setting = "the number of fetches at once"
	ShuffleBufferShare Setting = "the heap's share for fetched output"
	OneFetchShare      Setting = "the shuffle buffer's share for one fetched output"
	ShufflePort        Setting = "the shuffle's port"
)

// Output.
const (
	OutputFolder    Setting = "the output folder"
	OutputFormat    Setting = "the output format"
	CommitAlgorithm Setting = "the version of the commit algorithm"
	S3ACommitter    Setting = "the S3A committer"
	GCSCommitter    Setting = "the committer for gs"
	ABFSCommitter   Setting = "the committer for abfs"
	ABFSSCommitter  Setting = "the committer for abfss"
)

// The job as a whole.
const (
	Queue                    Setting = "the queue"
	NodeLabel                Setting = "the node label"
	TaskTimeoutMS            Setting = "the task timeout in ms"
	Uber                     Setting = "running the tasks inside the ApplicationMaster"
	AMAttempts               Setting = "the number of ApplicationMaster attempts"
	ContainerReuse           Setting = "the reuse of containers"
	ContainerIdleMS          Setting = "how long an idle container is kept, in ms"
	ContainerIdleMaxMS       Setting = "how long an idle container is kept at most, in ms"
	SessionIdleSeconds       Setting = "how long an idle session is kept, in seconds"
	NodeConnectMS            Setting = "how long to wait for a NodeManager, in ms"
	CacheFiles               Setting = "the cache files"
	CacheFileSizes           Setting = "the cache files' sizes"
	CacheFileVisibilities    Setting = "whether the cache files are public"
	CacheArchives            Setting = "the cache archives"
	CacheArchiveSizes        Setting = "the cache archives' sizes"
	CacheArchiveVisibilities Setting = "whether the cache archives are public"
)

// Spark's.
const (
	ExecutorHeap      Setting = "an executor's heap"
	ExecutorOverhead  Setting = "an executor's memory besides its heap"
	ExecutorCores     Setting = "an executor's cores"
	TaskCores         Setting = "the cores of one task"
	DriverHeap        Setting = "the driver's heap"
	DriverOverhead    Setting = "the driver's memory besides its heap"
	HeapSampling      Setting = "how often an executor's heap is sampled"
	DeployMode        Setting = "where the driver runs"
	DynamicAllocation Setting = "the dynamic allocation of executors"
	MinExecutors      Setting = "the fewest executors under dynamic allocation"
	FileOpenBytes     Setting = "the bytes that opening a file counts for"
	Coalescing        Setting = "the joining of small partitions"
	CoalescedBytes    Setting = "the size to which partitions are joined or split"
	MinCoalescedBytes Setting = "the least size of a joined partition"
	SkewJoin          Setting = "the splitting of a join's skewed partitions"
	SkewedBytes       Setting = "the size from which a partition is skewed"
	SkewedFactor      Setting = "the multiple of the median from which a partition is skewed"
	ForcedSkewJoin    Setting = "splitting them even at the cost of another shuffle"
	BroadcastBytes    Setting = "the largest side of a join that is broadcast"
)

// YARN's own, which an administrator sets.
const (
	MinAllocationMB    Setting = "the smallest container in MB"
	VirtualMemoryCheck Setting = "the check of virtual memory"
	VirtualMemoryRatio Setting = "the virtual memory allowed for each MB"
	NodeMB             Setting = "a NodeManager's memory in MB"
	NodeCores          Setting = "a NodeManager's cores"
	NodeLocalFolders   Setting = "a NodeManager's local folders"
	NodeDiskThreshold  Setting = "how full a NodeManager's disk may be"
)

// Hive's.
const (
	HiveEngine          Setting = "Hive's execution engine"
	HiveParallelStages  Setting = "Hive's running of stages at once"
	HiveMapJoin         Setting = "Hive's conversion to map joins"
	HiveBroadcastBytes  Setting = "the most that Hive broadcasts for a map join, in bytes"
	HiveSessionPool     Setting = "the sessions that HiveServer2 keeps open in each queue"
	HiveMapAggregation  Setting = "Hive's aggregation before the shuffle"
	HiveAggregationHeap Setting = "the heap's share for Hive's aggregation"
	HiveSkewedGroupBy   Setting = "Hive's two-stage GROUP BY"
	HiveSortPartitions  Setting = "Hive's sorting by dynamic partition"
	HiveMergeMapFiles   Setting = "Hive's merging of a map-only job's files"
	HiveMergeFiles      Setting = "Hive's merging of a job's files"
	HiveInputFormat     Setting = "Hive's input format"
)

// Those of Sqoop, DistCp and the launchers.
const (
	SplitColumn         Setting = "the column that splits an import"
	DatabaseTable       Setting = "the database's table"
	CopyBandwidthMB     Setting = "DistCp's bandwidth for each map"
	CopyStrategy        Setting = "DistCp's strategy"
	Oozie4LauncherQueue Setting = "the queue of Oozie 4's launchers"
	Oozie5LauncherQueue Setting = "the queue of Oozie 5's launchers"
	WebHCatQueue        Setting = "the queue of WebHCat's launchers"
)

// Role is a kind of container, with the settings that apply to it.
type Role struct {
	ContainerMB, JVMOptions, Speculation, AllowedFailures, RunningLimit Setting
}

// The roles.
var (
	FileTasks    = Role{FileTaskMB, FileTaskOptions, FileTaskSpeculation, FileTaskFailures, FileTaskLimit}
	ShuffleTasks = Role{
		ShuffleTaskMB,
		ShuffleTaskOptions,
		ShuffleTaskSpeculation,
		ShuffleTaskFailures,
		ShuffleTaskLimit,
	}
	ApplicationMaster = Role{ContainerMB: AMMB, JVMOptions: AMOptions}
)
