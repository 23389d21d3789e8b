package main

import (
	"strings"
	"testing"
	"time"

	"diag/job"
)

func TestJobsAreFilteredAndSorted(t *testing.T) {
	now := time.Date(2026, 2, 1, 12, 0, 0, 0, time.UTC)
	ago := func(hours int) int64 { return now.Add(-time.Duration(hours) * time.Hour).UnixMilli() }
	for filter, want := range map[jobFilter]string{
		{}:                           "a b",
		{since: "7d"}:                "a b c",
		{since: "7d", limit: 1}:      "a",
		{since: "7d", user: "ann"}:   "b c",
		{name: "CLICK"}:              "b",
		{queue: "root.dw"}:           "a",
		{state: "running"}:           "a",
		{since: "7D", slowest: true}: "c a b",
		{since: "2026/1/29", until: "2026-02-01 09:30"}: "b c",
	} {
		if filter.since == "" {
			filter.since = "24h"
		}
		since, until, err := filter.validate(now)
		var ids []string
		for _, j := range filter.list([]*job.Job{
			{ID: "a", User: "etl", Queue: "dw.hourly", State: "RUNNING", SubmitMS: ago(2)},
			{ID: "b", User: "ann", Queue: "root.dwarf", Name: "daily clicks", SubmitMS: ago(3), FinishMS: ago(2)},
			{ID: "c", User: "ann", SubmitMS: ago(50), FinishMS: ago(40)},
		}, since, until, now).Jobs {
			ids = append(ids, j.ID)
		}
		if got := strings.Join(ids, " "); got != want || err != nil {
			t.Errorf("%+v lists %q, %v; want %q", filter, got, err, want)
		}
	}
}
