package job

var measureNamesV1 = [measureCount]string{
	InputRows: "input_rows", InputBytes: "input_bytes", InputKeys: "input_keys", OutputRows: "output_rows",
	OutputBytes: "output_bytes", SpilledRows: "spilled_rows", CPUMS: "cpu_ms", GCMS: "gc_ms",
	MemoryBytes: "memory_bytes", HeapBytes: "heap_bytes", VirtualBytes: "virtual_bytes", SortedRows: "sorted_rows",
	CombinedRows: "combined_rows", ShuffleBytes: "shuffle_bytes", FailedFetches: "failed_fetches", CreatedFiles: "created_files",
	WriteOps: "write_ops", ReadBytes: "read_bytes", WrittenBytes: "written_bytes",
	ObjectReadBytes: "object_read_bytes", ObjectWrittenBytes: "object_written_bytes", LocalWrittenBytes: "local_written_bytes",
	ActionErrors: "action_errors",
}
