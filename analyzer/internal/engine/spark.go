package engine

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"diag/internal/human"
	"diag/job"
)

const (
	forSQL = "That holds for every shuffle of SQL and DataFrames. For an RDD, or after repartition(n), change the " +
		"number in the code."
	// Spark adds this share of a heap to its container, and at least minOverheadMB, unless the overhead is set.
	overheadShare, minOverheadMB = 0.1, 384
)

// spark has a fixed number of executors, and sparkDynamic lets that follow the work.
var (
	spark        = sparkWith(Key{Name: "spark.executor.instances", Default: "2"})
	sparkDynamic = sparkWith(Key{Name: "spark.dynamicAllocation.maxExecutors"})
)

const dynamicAllocationKey = "spark.dynamicAllocation.enabled"

func isSparkDynamic(j *job.Job) bool {
	return j.Engine == job.Spark && strings.EqualFold(strings.TrimSpace(j.Conf[dynamicAllocationKey]), "true")
}

func sparkWith(executors Key) Profile {
	options, speculation := Key{
		Name: "spark.executor.extraJavaOptions",
	}, Key{
		Name:    "spark.speculation",
		Default: "false",
	}
	return Profile{
		FileTask: "scan task", ShuffleTask: "shuffle task", NamesStages: true, ReusesContainers: true,
		TaskOverheadMS: 100, HasExecutors: true,
		History: "its event log", HistoryFile: "the event log",
		Syntax: func(key, value string) string { return "--conf " + human.ShellWord(key+"="+value) },
		Keys: map[Setting]Key{
			FileTaskOptions:        options,
			FileTaskSpeculation:    speculation,
			FileTaskLimit:          executors,
			ShuffleTaskOptions:     options,
			ShuffleTaskSpeculation: speculation,
			ShuffleTaskLimit:       executors,
			AMOptions:              {Name: "spark.driver.extraJavaOptions"},

			ExecutorHeap:      {Name: "spark.executor.memory", Default: "1g"},
			ExecutorOverhead:  orElse("spark.executor.memoryOverhead", "spark.yarn.executor.memoryOverhead"),
			ExecutorCores:     {Name: "spark.executor.cores", Default: "1"},
			TaskCores:         {Name: "spark.task.cpus", Default: "1"},
			DriverHeap:        {Name: "spark.driver.memory", Default: "1g"},
			DriverOverhead:    orElse("spark.driver.memoryOverhead", "spark.yarn.driver.memoryOverhead"),
			HeapSampling:      {Name: "spark.executor.metrics.pollingInterval"},
			DeployMode:        {Name: "spark.submit.deployMode"},
			DynamicAllocation: {Name: dynamicAllocationKey, Default: "false"},
			MinExecutors:      {Name: "spark.dynamicAllocation.minExecutors"},

			MaxSplitBytes: {
				Name: "spark.sql.files.maxPartitionBytes", Default: "128m",
				Scope: "That holds for the files of SQL and DataFrames. An RDD takes a number of partitions instead.",
			},
			FileOpenBytes: {Name: "spark.sql.files.openCostInBytes", Default: "4m"},

			Parallelism:       {Name: "spark.sql.shuffle.partitions", Default: "200", Scope: forSQL},
			AutoParallelism:   {Name: "spark.sql.adaptive.enabled"},
			Coalescing:        {Name: "spark.sql.adaptive.coalescePartitions.enabled", Default: "true"},
			CoalescedBytes:    {Name: "spark.sql.adaptive.advisoryPartitionSizeInBytes", Default: "64m"},
			MinCoalescedBytes: {Name: "spark.sql.adaptive.coalescePartitions.minPartitionSize", Default: "1m"},
			SkewJoin:          {Name: "spark.sql.adaptive.skewJoin.enabled", Default: "true"},
			SkewedBytes:       {Name: "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes", Default: "256m"},
			SkewedFactor:      {Name: "spark.sql.adaptive.skewJoin.skewedPartitionFactor", Default: "5"},
			ForcedSkewJoin:    {Name: "spark.sql.adaptive.forceOptimizeSkewedJoin", Default: "false"},
			BroadcastBytes:    {Name: "spark.sql.autoBroadcastJoinThreshold", Default: "10m"},
			CompressShuffle:   {Name: "spark.shuffle.compress", Default: "true"},

			ShufflePort: {Name: "spark.shuffle.service.port", FixOnly: true},
			Queue:       {Name: "spark.yarn.queue", FixOnly: true},
			NodeLabel:   {Name: "spark.yarn.executor.nodeLabelExpression", FixOnly: true},
			AMAttempts:  {Name: "spark.yarn.maxAppAttempts", FixOnly: true},
		},
		Compared: []string{"spark.default.parallelism", "spark.memory.fraction", "spark.serializer"},
	}
}

// TasksInContainer is how many run at once in one.
func (c Conf) TasksInContainer() int64 {
	return max(c.Size(ExecutorCores)/max(c.Size(TaskCores), 1), 1)
}

// MasterNoun is what to call the process that schedules the tasks.
func (c Conf) MasterNoun() string {
	if c.HasExecutors && c.Text(DeployMode) != "client" {
		return "driver"
	}
	return "ApplicationMaster"
}

// heapAndOverhead are the settings that size a container as a heap and what is added to it.
func (r Role) heapAndOverhead() (heap, overhead Setting) {
	if r == ApplicationMaster {
		return DriverHeap, DriverOverhead
	}
	return ExecutorHeap, ExecutorOverhead
}

func (c Conf) sparkMemory(role Role) Memory {
	heap, overhead := role.heapAndOverhead()
	heapMB := cmp.Or(c.megabytes(heap), defaultContainerMB)
	overheadMB := cmp.Or(c.megabytes(overhead), max(int64(overheadShare*float64(heapMB)), minOverheadMB))
	m := Memory{Role: role, ContainerMB: heapMB + overheadMB, conf: c}
	if c.Known() {
		m.HeapMB = heapMB
	}
	return m
}

// megabytes reads a size of which a bare number is in MB.
func (c Conf) megabytes(setting Setting) int64 {
	if mb, err := strconv.ParseInt(strings.TrimSpace(c.Text(setting)), 10, 32); err == nil {
		return max(mb, 0)
	}
	return c.Size(setting) >> 20
}

// HasOverhead reports whether the container is sized as a heap and an overhead.
func (m Memory) HasOverhead() bool { return m.conf.HasExecutors }

// SetOverhead sizes what the container has besides the heap.
func (m Memory) SetOverhead(mb int64) Assignment {
	_, overhead := m.Role.heapAndOverhead()
	return m.conf.Assign(overhead, fmt.Sprintf("%dm", max(mb, minOverheadMB)))
}
