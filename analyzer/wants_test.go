package analyzer_test

import (
	"slices"
	"testing"

	"diag/analyzer"
	"diag/analyzer/internal/ruletest"
)

func TestWantedLogsAreTheSlowTheFailedAndAPeer(t *testing.T) {
	j := ruletest.Cluster{
		Hosts:  10,
		NoLogs: true,
	}.Run(ruletest.Tasks(500, map[int]ruletest.Task{7: {Input: 90}, 9: {Failures: []string{"Error: Java heap space"}}}))
	var containers []string
	for _, place := range analyzer.Wanted(j).Logs {
		containers = append(containers, place.Container)
	}
	want := []string{"container_9_0", "container_7_0", "container_0_0", "container_1_0"}
	if !slices.Equal(containers, want) {
		t.Errorf("wanted %v, not %v", containers, want)
	}
}
