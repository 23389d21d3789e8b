package advice

import (
	"fmt"

	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/stats"
	"diag/internal/human"
	"diag/job"
)

// GuessedContainerMB is above most clusters' defaults, and below the largest container that YARN allows by default.
const GuessedContainerMB = 4096

// LargerHeap is the fix for a full heap: twice as much, in a container that holds it.
func LargerHeap(m engine.Memory) Fix {
	if m.HasOverhead() && m.HeapMB == 0 {
		return Say("Raise the heap. Its present size is unknown; if it is this large already, double it:").
			Set(m.SetHeap(GuessedContainerMB))
	}
	if m.HasOverhead() {
		return Say("Raise the heap from %d MB; the container grows with it:", m.HeapMB).Set(m.SetHeap(2 * m.HeapMB))
	}
	if m.HeapMB == 0 && m.Known() {
		containerMB := stats.RoundUp(1.5*float64(m.ContainerMB), engine.ContainerStepMB)
		return Say("Raise the heap, and the %d MB container with it. If that is not enough, double both:",
			m.ContainerMB).Set(m.SetHeap(engine.HeapFor(containerMB)), m.SetContainer(containerMB))
	}
	if m.HeapMB == 0 {
		const containerMB = GuessedContainerMB
		return Say("Raise the heap, and the container with it. The heap's present size is unknown; if it is this "+
			"large already, double both:").Set(m.SetHeap(engine.HeapFor(containerMB)), m.SetContainer(containerMB))
	}
	changes := m.Grow(max(2*m.HeapMB, engine.HeapFor(m.ContainerMB)))
	if len(changes) == 1 {
		return Say("Raise the heap from %d MB; the %d MB container holds more:", m.HeapMB, m.ContainerMB).
			Set(changes...)
	}
	return Say("Raise the heap from %d MB, and the container with it:", m.HeapMB).Set(changes...)
}

// LogCommand prints a container's logs on every version of Hadoop.
func LogCommand(j *job.Job, place job.Place) string {
	command := "yarn logs -applicationId " + application(j)
	if place.Container == "" || place.Port == 0 { // Hadoop 2 needs the node to find a container
		return command
	}
	node := fmt.Sprintf("%s:%d", place.Host, place.Port)
	return command + " -containerId " + human.ShellWord(place.Container) + " -nodeAddress " + human.ShellWord(node)
}

// StatusCommand prints what the ResourceManager says of the job.
func StatusCommand(j *job.Job) string { return "yarn application -status " + application(j) }

// DiagnoseByID points from a console to the job's history, and says what that adds.
func DiagnoseByID(j *job.Job, adds string) Fix {
	return Say("Where it can reach the cluster, this %s:", adds).Paste("diag job " + application(j))
}

func application(j *job.Job) string {
	if j.ID == "" {
		return "APPLICATION_ID"
	}
	return human.ShellWord(job.ApplicationID(j.ID))
}

// NodeLost is the fix for work that was lost with a node, given the node's state now.
func NodeLost(host, state string) Fix {
	fix := Say("Nothing in the job is at fault.")
	switch state {
	case "UNHEALTHY":
		return fix.Say("Ask the administrator to fix what the health report of %s names.", host)
	case "DECOMMISSIONED", "DECOMMISSIONING", "SHUTDOWN":
		return fix.Say("Ask the administrator to let jobs finish before a node is removed (Hadoop 2.9 and later):").
			Paste("yarn rmadmin -refreshNodes -g SECONDS -client")
	}
	return fix.Say(`Ask the administrator why %s was lost; the ResourceManager's log has its "Node Transitioned" `+
		"line. If it was a spot instance, run long jobs that shuffle on nodes that stay.", host)
}
