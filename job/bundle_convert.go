package job

func toV1(j *Job) jobV1 {
	return jobV1{
		ID:            j.ID,
		Name:          j.Name,
		User:          j.User,
		Queue:         j.Queue,
		Engine:        j.Engine,
		State:         j.State,
		Diagnostics:   j.Diagnostics,
		SubmitMS:      j.SubmitMS,
		AdmitMS:       j.AdmitMS,
		LaunchMS:      j.LaunchMS,
		FinishMS:      j.FinishMS,
		AsOfMS:        j.AsOfMS,
		SessionWaitMS: j.SessionWaitMS,
		Uber:          j.Uber,
		Excerpt:       j.Excerpt,
		Conf:          j.Conf,
		ClusterMB:     j.ClusterMB,
		Past:          j.Past,
		Driver:        j.Driver,
		Query:         queryToV1(j.Query),
		Console:       consoleToV2(j.Console),
		Room:          roomToV1(j.Room),
		Masters:       each(j.Masters, func(m Master) masterV1 { return masterV1{placeV1(m.Place), m.StartMS} }),
		Stages:        each(j.Stages, stageToV1),
		Jobs:          each(j.Jobs, toV1),
		Logs:          eachValue(j.Logs, logToV1),
		Hosts:         eachValue(j.Hosts, hostToV1),
		Nodes:         eachValue(j.Nodes, func(n Node) nodeV1 { return nodeV1(n) }),
		Sources:       each(j.Sources, func(s Source) sourceV1 { return sourceV1(s) }),
	}
}

func (j jobV1) model() *Job {
	return &Job{
		ID:            j.ID,
		Name:          j.Name,
		User:          j.User,
		Queue:         j.Queue,
		Engine:        j.Engine,
		State:         j.State,
		Diagnostics:   j.Diagnostics,
		SubmitMS:      j.SubmitMS,
		AdmitMS:       j.AdmitMS,
		LaunchMS:      j.LaunchMS,
		FinishMS:      j.FinishMS,
		AsOfMS:        j.AsOfMS,
		SessionWaitMS: j.SessionWaitMS,
		Uber:          j.Uber,
		Excerpt:       j.Excerpt,
		Conf:          j.Conf,
		ClusterMB:     j.ClusterMB,
		Past:          j.Past,
		Driver:        j.Driver,
		Query:         j.Query.model(),
		Console:       j.Console.model(),
		Room:          j.Room.model(),
		Masters:       each(j.Masters, func(m masterV1) Master { return Master{Place(m.placeV1), m.StartMS} }),
		Stages:        each(j.Stages, stageV1.model),
		Jobs:          each(j.Jobs, jobV1.model),
		Logs:          eachValue(j.Logs, logV1.model),
		Hosts:         eachValue(j.Hosts, hostV1.model),
		Nodes:         eachValue(j.Nodes, func(n nodeV1) Node { return Node(n) }),
		Sources:       each(j.Sources, func(s sourceV1) Source { return Source(s) }),
	}
}

func stageToV1(s Stage) stageV1 {
	return stageV1{
		s.Name,
		s.Parents,
		s.Planned,
		s.Tasks,
		s.Reads,
		s.Broadcasts,
		splitsV2(s.Splits),
		s.SubmitMS,
		s.CallSite,
		s.Plan,
	}
}

func (s stageV1) model() Stage {
	return Stage{
		s.Name, s.Parents, s.Planned, s.Tasks, s.Reads, s.Broadcasts, SplitGeneration(s.Splits),
		s.SubmitMS, s.CallSite, s.Plan,
	}
}

func attemptToV1(a Attempt) attemptV1 {
	measures := map[string]int64{}
	for which, name := range measureNamesV1 {
		if value, ok := a.Measures.Get(Measure(which)); ok {
			measures[name] = value
		}
	}

	return attemptV1{
		ID:           a.ID,
		State:        a.State,
		Diagnostics:  a.Diagnostics,
		StartMS:      a.StartMS,
		FinishMS:     a.FinishMS,
		FetchedMS:    a.FetchedMS,
		Locality:     a.Locality,
		Unread:       a.Unread,
		SliceMS:      a.SliceMS,
		Progress:     a.Progress,
		StillMS:      a.StillMS,
		placeV1:      placeV1(a.Place),
		Measures:     measures,
		OperatorRows: each(a.OperatorRows, rowsToV1),
	}
}

func (a attemptV1) model() Attempt {
	var measures Measures
	for which, name := range measureNamesV1 {
		if value, ok := a.Measures[name]; ok {
			measures.Set(Measure(which), value)
		}
	}

	return Attempt{
		ID:           a.ID,
		State:        a.State,
		Diagnostics:  a.Diagnostics,
		StartMS:      a.StartMS,
		FinishMS:     a.FinishMS,
		FetchedMS:    a.FetchedMS,
		Locality:     a.Locality,
		Unread:       a.Unread,
		SliceMS:      a.SliceMS,
		Progress:     a.Progress,
		StillMS:      a.StillMS,
		Place:        Place(a.placeV1),
		Measures:     measures,
		OperatorRows: each(a.OperatorRows, operatorRowsV1.model),
	}
}

func logToV1(l Log) logV1 {
	return logV1{
		FirstMS:         l.FirstMS,
		WorkMS:          l.WorkMS,
		DoneMS:          l.DoneMS,
		InputFormat:     l.InputFormat,
		Trace:           l.Trace,
		Stderr:          l.Stderr,
		Stdout:          l.Stdout,
		CommitMS:        l.CommitMS,
		ContainerWaitMS: l.ContainerWaitMS,
		Committer:       l.Committer,
		FailedServers:   l.FailedServers,
		UnfetchedMaps:   l.UnfetchedMaps,
		Children:        l.Children,
		ActionError:     l.ActionError,
		LastError:       l.LastError,
		ReadyMS:         l.ReadyMS,
		HiveVersion:     l.HiveVersion,
		HashTableMS:     l.HashTableMS,
		HotKey:          l.HotKey,
		HotKeyRows:      l.HotKeyRows,
		Inputs:          each(l.Inputs, func(i Input) inputV1 { return inputV1(i) }),
		Operators:       each(l.Operators, func(o Operator) operatorV1 { return operatorV1(o) }),
		OperatorRows:    each(l.OperatorRows, rowsToV1),
		Stacks:          each(l.Stacks, func(s Stack) stackV1 { return stackV1(s) }),
	}
}

func (l logV1) model() Log {
	return Log{
		FirstMS:         l.FirstMS,
		WorkMS:          l.WorkMS,
		DoneMS:          l.DoneMS,
		InputFormat:     l.InputFormat,
		Trace:           l.Trace,
		Stderr:          l.Stderr,
		Stdout:          l.Stdout,
		CommitMS:        l.CommitMS,
		ContainerWaitMS: l.ContainerWaitMS,
		Committer:       l.Committer,
		FailedServers:   l.FailedServers,
		UnfetchedMaps:   l.UnfetchedMaps,
		Children:        l.Children,
		ActionError:     l.ActionError,
		LastError:       l.LastError,
		ReadyMS:         l.ReadyMS,
		HiveVersion:     l.HiveVersion,
		HashTableMS:     l.HashTableMS,
		HotKey:          l.HotKey,
		HotKeyRows:      l.HotKeyRows,
		Inputs:          each(l.Inputs, func(i inputV1) Input { return Input(i) }),
		Operators:       each(l.Operators, func(o operatorV1) Operator { return Operator(o) }),
		OperatorRows:    each(l.OperatorRows, operatorRowsV1.model),
		Stacks:          each(l.Stacks, func(s stackV1) Stack { return Stack(s) }),
	}
}

func rowsToV1(r OperatorRows) operatorRowsV1 { return operatorRowsV1(r) }

func (r operatorRowsV1) model() OperatorRows { return OperatorRows(r) }

func queryToV1(q *Query) *queryV1 {
	if q == nil {
		return nil
	}
	return &queryV1{q.ID, q.SQL, q.Database, q.Stage, q.Version, q.Plan, localTaskV1(q.Local)}
}

func (q *queryV1) model() *Query {
	if q == nil {
		return nil
	}
	return &Query{q.ID, q.SQL, q.Database, q.Stage, q.Version, q.Plan, LocalTask(q.Local)}
}

// each keeps nil apart from empty, because nil means that the evidence is missing.
func each[A, B any](from []A, convert func(A) B) []B {
	if from == nil {
		return nil
	}
	to := make([]B, len(from))
	for i, a := range from {
		to[i] = convert(a)
	}
	return to
}

func eachValue[A, B any](from map[string]A, convert func(A) B) map[string]B {
	if from == nil {
		return nil
	}
	to := make(map[string]B, len(from))
	for key, a := range from {
		to[key] = convert(a)
	}
	return to
}
