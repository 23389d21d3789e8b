package engine

const atSessionStart = "Tez reads this when the session starts, so give it with --hiveconf or in the JDBC URL."

// hiveOnTez has one container size for all vertices, which falls back on that of MapReduce's maps.
var hiveOnTez = func() Profile {
	containerMB := Key{
		Name: "hive.tez.container.size", Read: []string{"hive.tez.container.size", "mapreduce.map.memory.mb"},
		Unset: "-1", Default: "1024",
	}
	options := orElse("hive.tez.java.opts", "mapreduce.map.java.opts")
	speculation := Key{Name: "tez.am.speculation.enabled", Default: "false"}
	failures := Key{Name: "tez.vertex.failures.maxpercent"}
	atOnce := Key{Name: "tez.am.vertex.max-task-concurrency"}

	return Profile{
		FileTask: "map task", ShuffleTask: "reducer task", NamesStages: true, ReusesContainers: true,
		TaskOverheadMS: 300, GroupsSplits: true, CountsKeys: true,
		History: "Tez's history or its ApplicationMaster's log", HistoryFile: "the DAG's history",
		Syntax: hiveStatement,
		Keys: map[Setting]Key{
			FileTaskMB:             containerMB,
			FileTaskOptions:        options,
			FileTaskSpeculation:    speculation,
			FileTaskFailures:       failures,
			FileTaskLimit:          atOnce,
			ShuffleTaskMB:          containerMB,
			ShuffleTaskOptions:     options,
			ShuffleTaskSpeculation: speculation,
			ShuffleTaskFailures:    failures,
			ShuffleTaskLimit:       atOnce,
			HeapRatio:              {Name: "tez.container.max.java.heap.fraction", Default: "0.8"},
			AMMB:                   {Name: "tez.am.resource.memory.mb", Scope: atSessionStart},
			AMOptions:              {Name: "tez.am.launch.cmd-opts", Scope: atSessionStart},

			MaxSplitBytes:  {Name: "tez.grouping.max-size", Default: "1073741824"},
			MinSplitBytes:  {Name: "tez.grouping.min-size", Default: "52428800"},
			ListingThreads: {Name: "mapreduce.input.fileinputformat.list-status.num-threads", Default: "1"},

			Parallelism: {
				Name:  "mapreduce.job.reduces",
				Scope: "That holds for every reducer vertex of the query; -1 lets Hive choose again.",
			},
			AutoParallelism:    {Name: "hive.tez.auto.reducer.parallelism"},
			ShuffleTaskBytes:   {Name: "hive.exec.reducers.bytes.per.reducer", Default: "256000000"},
			MaxParallelism:     {Name: "hive.exec.reducers.max", Default: "1009"},
			SlowStart:          {Name: "tez.shuffle-vertex-manager.min-src-fraction", Default: "0.25"},
			SlowStartEnd:       {Name: "tez.shuffle-vertex-manager.max-src-fraction", Default: "0.75"},
			SortBufferMB:       {Name: "tez.runtime.io.sort.mb", Default: "100"},
			SortFactor:         {Name: "tez.runtime.io.sort.factor", Default: "100"},
			SpillShare:         {Name: "tez.runtime.sort.spill.percent", Default: "0.8"},
			CompressShuffle:    {Name: "tez.runtime.compress"},
			ShuffleCodec:       {Name: "tez.runtime.compress.codec", Default: "DefaultCodec"},
			ParallelFetches:    {Name: "tez.runtime.shuffle.parallel.copies", Default: "20"},
			ShuffleBufferShare: {Name: "tez.runtime.shuffle.fetch.buffer.percent", Default: "0.9"},
			OneFetchShare:      {Name: "tez.runtime.shuffle.memory.limit.percent", Default: "0.25"},
			ShufflePort:        {Name: "mapreduce.shuffle.port", FixOnly: true},

			Queue:              {Name: "tez.queue.name", FixOnly: true},
			TaskTimeoutMS:      {Name: "tez.task.timeout-ms", Scope: atSessionStart},
			AMAttempts:         {Name: "tez.am.max.app.attempts", FixOnly: true},
			ContainerReuse:     {Name: "tez.am.container.reuse.enabled", Scope: atSessionStart},
			ContainerIdleMS:    {Name: "tez.am.container.idle.release-timeout-min.millis", Scope: atSessionStart},
			ContainerIdleMaxMS: {Name: "tez.am.container.idle.release-timeout-max.millis", Scope: atSessionStart},
			SessionIdleSeconds: {Name: "tez.session.am.dag.submit.timeout.secs", Default: "300", Scope: atSessionStart},

			HiveMergeMapFiles:  {Name: "hive.merge.tezfiles", FixOnly: true},
			HiveMergeFiles:     {Name: "hive.merge.tezfiles", FixOnly: true},
			HiveBroadcastBytes: {Name: "hive.auto.convert.join.noconditionaltask.size"},
		},
		Compared: []string{"tez.grouping.split-waves", "hive.vectorized.execution.enabled", "hive.cbo.enable"},
	}
}()
