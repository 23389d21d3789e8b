package history

import (
	"bytes"
	"context"
	"strconv"
	"strings"

	"diag/collectors/internal/mapreduce"
	"diag/job"
)

// attemptsPage returns the attempts of one kind of task, m or r, that ended one way. Their times are only sound for those
// that succeeded.
func (s Server) attemptsPage(ctx context.Context, id, kind, ending string) (attempts []job.Attempt, err error) {
	err = s.Lines(ctx, "/jobhistory/attempts/"+id+"/"+kind+"/"+ending, func(line []byte) {
		if !bytes.HasPrefix(line, []byte(`["`)) {
			return
		}
		// What users wrote is escaped, so only the server can have written this link.
		first, rest, _ := strings.Cut(string(line), `<a class='logslink' href='`)
		link, rest, _ := strings.Cut(rest, `'>logs</a>","`)
		first, _, _ = strings.Cut(first, `","`)
		first = strings.TrimSuffix(first, "</a>") // Hadoop 3 makes a link of it
		a := job.Attempt{ID: strings.Clone(first[max(strings.Index(first, "attempt_"), 0):]), State: job.Succeeded}
		if steps := strings.Split(link, "/"); len(steps) >= 4 {
			a.Place = mapreduce.Place(strings.Clone(steps[len(steps)-4]), strings.Clone(steps[len(steps)-3]))
		}
		var times [4]int64
		for i, cell := range strings.SplitN(rest, `","`, len(times)+1) {
			if i < len(times) {
				times[i], _ = strconv.ParseInt(cell, 10, 64) // the caller checks the result
			}
		}
		if a.StartMS, a.FinishMS = times[0], times[1]; kind == "r" {
			a.FetchedMS, a.FinishMS = times[2], times[3]
		}
		attempts = append(attempts, a)
	})
	return attempts, err
}

// counterPage tells of every task's value of one counter. Where a task lacks it, that is 0.
func (s Server) counterPage(ctx context.Context, id string, c counterName, each func(task []byte, value int64)) error {
	return s.Lines(ctx, "/jobhistory/singlejobcounter/"+id+"/"+c.group+"/"+c.name, func(line []byte) {
		_, cell, ok := bytes.Cut(line, []byte(`<br title="`))
		if ok {
			text, cell, _ := bytes.Cut(cell, []byte(`"`))
			_, cell, _ = bytes.Cut(cell, []byte("/singletaskcounter/"))
			task, _, _ := bytes.Cut(cell, []byte("/"))
			value, _ := strconv.ParseInt(string(text), 10, 64) // the caller checks the sum
			each(task, value)
		}
	})
}
