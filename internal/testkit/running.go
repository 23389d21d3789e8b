package testkit

import (
	"fmt"
	"strings"
	"time"
)

// RunningJob has a master that reports the given number of maps, which take a minute each. With straggles, the last has run
// for ten minutes on ten times the rows.
func RunningJob(maps int, straggles bool) *Template {
	const id = "1600000000000_0001"
	master, start := "/proxy/application_"+id+"/ws/v1/mapreduce/jobs/job_"+id, time.Now().Add(-11*time.Minute).UnixMilli()
	replies := Replies{
		"/ws/v1/cluster/apps/application_" + id: fmt.Sprintf(`{"app":{"id":"application_%s","user":"etl","name":"count events","queue":"default","state":"RUNNING",`+
			`"finalStatus":"UNDEFINED","applicationType":"MAPREDUCE","startedTime":%d,"launchTime":%[2]d,"elapsedTime":606000}}`, id, start-5000),
		master:           fmt.Sprintf(`{"job":{"id":"job_%s","state":"RUNNING","startTime":%d,"mapsTotal":%d}}`, id, start, maps),
		master + "/conf": `{"conf":{"property":[{"name":"mapreduce.job.maps","value":"1"}]}}`,
	}
	var tasks []string
	for i := range maps {
		name, tookMS, state := fmt.Sprintf("%s_m_%06d", id, i), int64(60_000), `"SUCCEEDED","progress":100`
		if i == maps-1 {
			if tookMS, state = 30_000, `"RUNNING","progress":50`; straggles {
				tookMS = 600_000
			}
		}
		timing := fmt.Sprintf(`"state":%s,"startTime":%d,"finishTime":%d,"elapsedTime":%d`, state, start, start+tookMS, tookMS)
		tasks = append(tasks, fmt.Sprintf(`{"id":"task_%s","type":"MAP","successfulAttempt":"attempt_%[1]s_0","status":"",%s}`, name, timing))
		attempts := master + "/tasks/task_" + name + "/attempts"
		replies[attempts] = fmt.Sprintf(`{"taskAttempts":{"taskAttempt":[{"id":"attempt_%s_0","nodeHttpAddress":"worker%d:8042","assignedContainerId":"container_%s_01_%06d",%s}]}}`,
			name, i%3, id, i+2, timing)
		replies[attempts+"/attempt_"+name+"_0/counters"] = fmt.Sprintf(`{"jobTaskAttemptCounters":{"taskAttemptCounterGroup":[{"counterGroupName":"org.apache.hadoop.mapreduce.TaskCounter",`+
			`"counter":[{"name":"MAP_INPUT_RECORDS","value":%d},{"name":"CPU_MILLISECONDS","value":%d}]}]}}`, 100*tookMS, tookMS)
	}
	replies[master+"/tasks"] = `{"tasks":{"task":[` + strings.Join(tasks, ",") + `]}}`
	return &Template{JobID: "job_" + id, Replies: replies}
}
