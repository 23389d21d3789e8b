package job

import "strings"

// The schedulers whose queues can be read.
const (
	CapacityScheduler = "capacityScheduler"
	FairScheduler     = "fairScheduler"
)

// Room is the scheduler's state for a job that had not ended: the capacity left, and who used the rest.
type Room struct {
	// Own is the job itself. The rest is empty unless the scheduler was asked.
	Own App
	// AskedMS is when the job began to wait for a second or later ApplicationMaster.
	AskedMS   int64
	Scheduler string
	// Queues lists parents before their children.
	Queues []Queue
	// Apps are the job, its launcher or children, and the largest applications in its queue and each above that.
	Apps []App
	// Workers counts only the nodes on which the job may get the container that it asks for. It is nil if they could
	// not be listed.
	Workers *Workers
}

// Size is an amount of a cluster. A limit of zero is unknown.
type Size struct{ MB, Cores int64 }

// App is an application that has not ended.
type App struct {
	ID, Name, User, Queue string
	ElapsedMS             int64
	Containers            int
	// Held is all its containers together. Asks is the most urgent container that it waits for, on a node with Label.
	Held, Asks Size
	Label      string
	// MasterMB is the size of its ApplicationMaster, where that is shown.
	MasterMB int64
	// Ahead counts those in its queue that have waited longer for an ApplicationMaster.
	Ahead int
	// Hidden says that ACLs keep its figures from the reader. If it runs, it counts as one container.
	Hidden bool
}

// Queue is one of the scheduler's queues. Its figures include those of the queues below it.
type Queue struct {
	// Name is the whole path: root.etl.daily.
	Name      string
	Leaf      bool
	Used, Max Size
	// ShareMB is its capacity under the Capacity Scheduler, and its present fair share under the Fair Scheduler.
	ShareMB int64
	// MasterLimitMB is the most that its ApplicationMasters may hold: the AM resource limit. The Fair Scheduler
	// shows it from Hadoop 2.9 on.
	MastersMB, MasterLimitMB int64
	// MaxRunning is the limit on Running.
	MaxRunning int
	// Running applications have an ApplicationMaster. Of them, Launchers only start other jobs, and Idle others wait
	// for their first task's container.
	Running, Launchers, Idle int
	// Sessions counts those of them that are Tez sessions with no container but their ApplicationMaster's, and that
	// ask for none.
	Sessions int
	// Waiting ones have no ApplicationMaster. Of them, Inactive ones are held back by the Capacity Scheduler's AM
	// resource limit.
	Waiting, Inactive int
	// The Capacity Scheduler's figures for the job's user.
	UserMB, UserLimitMB, UserMastersMB, UserMasterLimitMB int64
	// UserLimitFactor is negative where one user may have the whole queue.
	UserLimitFactor float64
	// Partition is the node label that the figures are for. Absolute says that the queue's capacity is configured in
	// resources, and not in percent.
	Partition string
	Absolute  bool
}

// Holds reports whether the named queue is this one or below it.
func (q *Queue) Holds(name string) bool {
	rest, ok := strings.CutPrefix(name, q.Name)
	return ok && (rest == "" || rest[0] == '.')
}

// Workers sums up the cluster's NodeManagers.
type Workers struct {
	Healthy     int
	Total, Free Size
	// Largest and Freest are the healthy nodes' total and free capacity, without those that another equals or exceeds.
	Largest, Freest []Size
	// Down counts the unhealthy and the lost, and Reports has the first few of them by host.
	Down    int
	Reports map[string]Node
	// Borrowed counts the healthy ones that have a label which is not exclusive, and OutOfReach the healthy nodes that
	// are left out for their label.
	Borrowed, OutOfReach int
}
