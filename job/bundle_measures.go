package job

var measureNamesV1 = [measureCount]string{
	InputRows: "input_rows", InputBytes: "input_bytes", InputKeys: "input_keys", OutputRows: "output_rows",
	OutputBytes: "output_bytes", SpilledRows: "spilled_rows", CPUMS: "cpu_ms", GCMS: "gc_ms",
	MemoryBytes: "memory_bytes", HeapBytes: "heap_bytes",
}
