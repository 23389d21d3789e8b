package job

// These types are part of version 1 of the saved form too.

type roomV1 struct {
	Own       appV1      `json:"own"`
	AskedMS   int64      `json:"asked_ms,omitzero"`
	Scheduler string     `json:"scheduler,omitzero"`
	Queues    []queueV1  `json:"queues,omitzero"`
	Apps      []appV1    `json:"apps,omitzero"`
	Workers   *workersV1 `json:"workers,omitzero"`
}

type sizeV1 struct {
	MB    int64 `json:"mb"`
	Cores int64 `json:"cores"`
}

type appV1 struct {
	ID         string `json:"id"`
	Name       string `json:"name,omitzero"`
	User       string `json:"user,omitzero"`
	Queue      string `json:"queue,omitzero"`
	ElapsedMS  int64  `json:"elapsed_ms,omitzero"`
	Containers int    `json:"containers,omitzero"`
	Held       sizeV1 `json:"held,omitzero"`
	Asks       sizeV1 `json:"asks,omitzero"`
	Label      string `json:"label,omitzero"`
	MasterMB   int64  `json:"master_mb,omitzero"`
	Ahead      int    `json:"ahead,omitzero"`
	Hidden     bool   `json:"hidden,omitzero"` // version 2
}

type queueV1 struct {
	Name              string  `json:"name"`
	Leaf              bool    `json:"leaf,omitzero"`
	Used              sizeV1  `json:"used,omitzero"`
	Max               sizeV1  `json:"max,omitzero"`
	ShareMB           int64   `json:"share_mb,omitzero"`
	MastersMB         int64   `json:"masters_mb,omitzero"`
	MasterLimitMB     int64   `json:"master_limit_mb,omitzero"`
	MaxRunning        int     `json:"max_running,omitzero"`
	Running           int     `json:"running,omitzero"`
	Launchers         int     `json:"launchers,omitzero"`
	Idle              int     `json:"idle,omitzero"`
	Sessions          int     `json:"sessions,omitzero"` // version 2
	Waiting           int     `json:"waiting,omitzero"`
	Inactive          int     `json:"inactive,omitzero"`
	UserMB            int64   `json:"user_mb,omitzero"`
	UserLimitMB       int64   `json:"user_limit_mb,omitzero"`
	UserMastersMB     int64   `json:"user_masters_mb,omitzero"`
	UserMasterLimitMB int64   `json:"user_master_limit_mb,omitzero"`
	UserLimitFactor   float64 `json:"user_limit_factor,omitzero"`
	Partition         string  `json:"partition,omitzero"` // version 2
	Absolute          bool    `json:"absolute,omitzero"`  // version 2
}

type workersV1 struct {
	Healthy int               `json:"healthy"`
	Total   sizeV1            `json:"total"`
	Free    sizeV1            `json:"free"`
	Largest []sizeV1          `json:"largest,omitzero"`
	Freest  []sizeV1          `json:"freest,omitzero"`
	Down    int               `json:"down,omitzero"`
	Reports map[string]nodeV1 `json:"reports,omitzero"`

	Borrowed   int `json:"borrowed,omitzero"`     // version 2
	OutOfReach int `json:"out_of_reach,omitzero"` // version 2
}

func roomToV1(r *Room) *roomV1 {
	if r == nil {
		return nil
	}
	saved := &roomV1{appToV1(r.Own), r.AskedMS, r.Scheduler, each(r.Queues, queueToV1), each(r.Apps, appToV1), nil}
	if w := r.Workers; w != nil {
		saved.Workers = &workersV1{
			w.Healthy, sizeV1(w.Total), sizeV1(w.Free), each(w.Largest, sizeToV1), each(w.Freest, sizeToV1), w.Down,
			eachValue(w.Reports, func(n Node) nodeV1 { return nodeV1(n) }), w.Borrowed, w.OutOfReach,
		}
	}
	return saved
}

func (r *roomV1) model() *Room {
	if r == nil {
		return nil
	}
	room := &Room{r.Own.model(), r.AskedMS, r.Scheduler, each(r.Queues, queueV1.model), each(r.Apps, appV1.model), nil}
	if w := r.Workers; w != nil {
		room.Workers = &Workers{
			w.Healthy, Size(w.Total), Size(w.Free), each(w.Largest, sizeV1.model), each(w.Freest, sizeV1.model), w.Down,
			eachValue(w.Reports, func(n nodeV1) Node { return Node(n) }), w.Borrowed, w.OutOfReach,
		}
	}
	return room
}

func sizeToV1(s Size) sizeV1 { return sizeV1(s) }
func (s sizeV1) model() Size { return Size(s) }

func appToV1(a App) appV1 {
	return appV1{
		a.ID,
		a.Name,
		a.User,
		a.Queue,
		a.ElapsedMS,
		a.Containers,
		sizeV1(a.Held),
		sizeV1(a.Asks),
		a.Label,
		a.MasterMB,
		a.Ahead,
		a.Hidden,
	}
}

func (a appV1) model() App {
	return App{
		a.ID,
		a.Name,
		a.User,
		a.Queue,
		a.ElapsedMS,
		a.Containers,
		Size(a.Held),
		Size(a.Asks),
		a.Label,
		a.MasterMB,
		a.Ahead,
		a.Hidden,
	}
}

func queueToV1(q Queue) queueV1 {
	return queueV1{
		q.Name,
		q.Leaf,
		sizeV1(q.Used),
		sizeV1(q.Max),
		q.ShareMB,
		q.MastersMB,
		q.MasterLimitMB,
		q.MaxRunning,
		q.Running,
		q.Launchers,
		q.Idle,
		q.Sessions,
		q.Waiting,
		q.Inactive,
		q.UserMB,
		q.UserLimitMB,
		q.UserMastersMB,
		q.UserMasterLimitMB,
		q.UserLimitFactor,
		q.Partition,
		q.Absolute,
	}
}

func (q queueV1) model() Queue {
	return Queue{
		q.Name,
		q.Leaf,
		Size(q.Used),
		Size(q.Max),
		q.ShareMB,
		q.MastersMB,
		q.MasterLimitMB,
		q.MaxRunning,
		q.Running,
		q.Launchers,
		q.Idle,
		q.Sessions,
		q.Waiting,
		q.Inactive,
		q.UserMB,
		q.UserLimitMB,
		q.UserMastersMB,
		q.UserMasterLimitMB,
		q.UserLimitFactor,
		q.Partition,
		q.Absolute,
	}
}
