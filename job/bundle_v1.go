package job

// These types fix the saved form. Fields may be added; none may be renamed or change its meaning. Version 2 is the same
// form with the fields that are marked so, which a reader of version 1 could not safely ignore.

type jobV1 struct {
	ID          string            `json:"id"`
	Name        string            `json:"name"`
	User        string            `json:"user"`
	Queue       string            `json:"queue"`
	Engine      string            `json:"engine"`
	State       State             `json:"state"`
	Diagnostics string            `json:"diagnostics,omitzero"`
	SubmitMS    int64             `json:"submit_ms,omitzero"`
	AdmitMS     int64             `json:"admit_ms,omitzero"`
	LaunchMS    int64             `json:"launch_ms,omitzero"`
	FinishMS    int64             `json:"finish_ms,omitzero"`
	AsOfMS      int64             `json:"as_of_ms,omitzero"`
	Uber        bool              `json:"uber,omitzero"`
	Masters     []masterV1        `json:"masters,omitzero"`
	Stages      []stageV1         `json:"stages,omitzero"`
	Conf        map[string]string `json:"conf,omitzero"`
	Query       *queryV1          `json:"query,omitzero"`
	Logs        map[string]logV1  `json:"logs,omitzero"`
	Hosts       map[string]hostV1 `json:"hosts,omitzero"`
	Nodes       map[string]nodeV1 `json:"nodes,omitzero"`
	ClusterMB   int64             `json:"cluster_mb,omitzero"`
	Room        *roomV1           `json:"room,omitzero"`
	Past        *Past             `json:"past,omitzero"`
	Sources     []sourceV1        `json:"sources,omitzero"`

	Jobs    []jobV1    `json:"jobs,omitzero"`    // version 2
	Excerpt bool       `json:"excerpt,omitzero"` // version 2
	Console *consoleV2 `json:"console,omitzero"` // version 2

	SessionWaitMS int64   `json:"session_wait_ms,omitzero"` // version 2
	Driver        *Driver `json:"driver,omitzero"`          // version 2
}

type placeV1 struct {
	Host      string `json:"host,omitzero"`
	Port      int    `json:"port,omitzero"`
	Container string `json:"container,omitzero"`
	LogKey    string `json:"log_key,omitzero"` // version 2
}

type masterV1 struct {
	placeV1
	StartMS int64 `json:"start_ms,omitzero"`
}

type stageV1 struct {
	Name    string   `json:"name"`
	Parents []string `json:"parents,omitzero"`
	Planned int      `json:"planned"`
	Tasks   tasksV1  `json:"tasks,omitzero"`

	Reads      StageInput `json:"reads,omitzero"`      // version 2
	Broadcasts []string   `json:"broadcasts,omitzero"` // version 2
	Splits     splitsV2   `json:"splits,omitzero"`     // version 2
	SubmitMS   int64      `json:"submit_ms,omitzero"`  // version 2
	CallSite   string     `json:"call_site,omitzero"`  // version 2
	Plan       []PlanNode `json:"plan,omitzero"`       // version 2
}

type splitsV2 struct {
	FromMS int64 `json:"from_ms"`
	ToMS   int64 `json:"to_ms"`
	Files  int64 `json:"files,omitzero"`
}

type taskV1 struct {
	ID       string      `json:"id"`
	State    State       `json:"state"`
	Attempts []attemptV1 `json:"attempts,omitzero"`
}

type attemptV1 struct {
	ID string `json:"id"`
	placeV1
	State        State            `json:"state"`
	Diagnostics  string           `json:"diagnostics,omitzero"`
	StartMS      int64            `json:"start_ms,omitzero"`
	FinishMS     int64            `json:"finish_ms,omitzero"`
	FetchedMS    int64            `json:"fetched_ms,omitzero"`
	Locality     string           `json:"locality,omitzero"`
	Measures     map[string]int64 `json:"measures,omitempty"`
	Unread       bool             `json:"unread,omitzero"`
	SliceMS      []int64          `json:"slice_ms,omitzero"`
	OperatorRows []operatorRowsV1 `json:"operator_rows,omitzero"`
	Progress     float64          `json:"progress,omitzero"`
	StillMS      int64            `json:"still_ms,omitzero"`
}

type logV1 struct {
	FirstMS     int64     `json:"first_ms,omitzero"`
	WorkMS      int64     `json:"work_ms,omitzero"`
	DoneMS      int64     `json:"done_ms,omitzero"`
	Inputs      []inputV1 `json:"inputs,omitzero"`
	InputFormat string    `json:"input_format,omitzero"`
	Trace       string    `json:"trace,omitzero"`

	Stderr string `json:"stderr,omitzero"` // version 2
	Stdout string `json:"stdout,omitzero"` // version 2

	ContainerWaitMS int64 `json:"container_wait_ms,omitzero"` // version 2

	CommitMS      int64    `json:"commit_ms,omitzero"`
	Committer     string   `json:"committer,omitzero"`
	FailedServers []string `json:"failed_servers,omitzero"`
	UnfetchedMaps []string `json:"unfetched_maps,omitzero"`
	Children      []string `json:"children,omitzero"`
	ActionError   string   `json:"action_error,omitzero"`
	LastError     string   `json:"last_error,omitzero"`

	Operators    []operatorV1     `json:"operators,omitzero"`
	ReadyMS      int64            `json:"ready_ms,omitzero"`
	HiveVersion  string           `json:"hive_version,omitzero"`
	OperatorRows []operatorRowsV1 `json:"operator_rows,omitzero"`
	HashTableMS  int64            `json:"hash_table_ms,omitzero"`
	HotKey       string           `json:"hot_key,omitzero"`
	HotKeyRows   int64            `json:"hot_key_rows,omitzero"`
	Stacks       []stackV1        `json:"stacks,omitzero"`
}

type queryV1 struct {
	ID       string      `json:"id,omitzero"`
	SQL      string      `json:"sql,omitzero"`
	Database string      `json:"database,omitzero"`
	Stage    string      `json:"stage,omitzero"`
	Version  string      `json:"version,omitzero"`
	Plan     string      `json:"plan,omitzero"`
	Local    localTaskV1 `json:"local_task,omitzero"`
}

type localTaskV1 struct {
	MS          int64 `json:"ms,omitzero"`
	Rows        int64 `json:"rows,omitzero"`
	HeapBytes   int64 `json:"heap_bytes,omitzero"`
	OutOfMemory bool  `json:"out_of_memory,omitzero"`
}

type operatorV1 struct {
	Name   string `json:"name"`
	Parent string `json:"parent,omitzero"`
}

type operatorRowsV1 struct {
	Name string `json:"name"`
	Rows int64  `json:"rows"`
}

type stackV1 struct {
	Operators   string `json:"operators,omitzero"`
	Function    string `json:"function,omitzero"`
	InHashTable bool   `json:"in_hash_table,omitzero"`
	Samples     int    `json:"samples"`
}

type inputV1 struct {
	Path   string `json:"path"`
	Offset int64  `json:"offset"`
	Length int64  `json:"length"`
}

type sourceV1 struct {
	Name   string       `json:"name"`
	Status SourceStatus `json:"status"`
	Detail string       `json:"detail"`
}
