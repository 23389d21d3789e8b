package testkit

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
)

var (
	inflatedTime    = regexp.MustCompile(`"(startTime|finishTime|mapFinishTime|shuffleFinishTime|sortFinishTime)":(\d+)`)
	inflatedCounter = regexp.MustCompile(`("name":"(?:HDFS_BYTES_READ|BYTES_READ|MAP_INPUT_RECORDS|CPU_MILLISECONDS)","displayName":"[^"]*","value":)(\d+)`)
	inflatedHost    = regexp.MustCompile(`"(trackerName|hostname)":"[^"]*"`)
	inflatedTotal   = regexp.MustCompile(`"totalMaps":\d+`)
)

// Inflate grows a recorded Avro-Json history file to the given number of maps. Each is a noisy copy of the first, on one of
// 500 hosts, except the middle one, which reads 40 times the input.
func Inflate(out io.Writer, path string, maps int) error {
	var head, first, tail []string
	var start, end, lastMapEnd int64
	for line := range strings.Lines(string(Must(os.ReadFile(path)))) {
		switch {
		case strings.Contains(line, "_m_000000"):
			first = append(first, line)
			start, end = widen(start, end, line)
		case strings.Contains(line, "_m_0"):
			_, lastMapEnd = widen(0, lastMapEnd, line)
		case strings.Contains(line, "_r_0") || strings.Contains(line, `"type":"JOB_FINISHED"`):
			tail = append(tail, line)
		default:
			head = append(head, inflatedTotal.ReplaceAllString(line, fmt.Sprintf(`"totalMaps":%d`, maps)))
		}
	}
	w := bufio.NewWriter(out)
	fmt.Fprint(w, strings.Join(head, ""))
	random, template := rand.New(rand.NewPCG(1, 1)), strings.Join(first, "")
	free, latest := make([]int64, max(maps/5, 1)), end
	for i := range maps {
		size := 0.95 + random.Float64()/10
		if i == maps/2 {
			size *= 40
		}
		slot := i % len(free)
		if free[slot]-start > 20*(end-start) {
			slot = (slot + 1) % len(free) // the straggler holds this one
		}
		begin, stretch := max(free[slot], start), size*(0.9+random.Float64()/5)
		text := rewrite(inflatedTime, template, func(ms int64) int64 { return begin + int64(float64(ms-start)*stretch) })
		text = rewrite(inflatedCounter, text, func(n int64) int64 { return int64(float64(n) * size) })
		text = inflatedHost.ReplaceAllString(text, fmt.Sprintf(`"$1":"worker%d"`, slot%500))
		fmt.Fprint(w, strings.ReplaceAll(text, "_m_000000", fmt.Sprintf("_m_%06d", i)))
		free[slot] = begin + int64(float64(end-start)*stretch) + 200
		latest = max(latest, free[slot])
	}
	fmt.Fprint(w, rewrite(inflatedTime, strings.Join(tail, ""), func(ms int64) int64 { return ms + latest - max(lastMapEnd, end) }))
	return w.Flush()
}

func widen(low, high int64, line string) (int64, int64) {
	for _, match := range inflatedTime.FindAllStringSubmatch(line, -1) {
		ms := Must(strconv.ParseInt(match[2], 10, 64))
		if high = max(high, ms); low == 0 || ms < low {
			low = ms
		}
	}
	return low, high
}

// rewrite changes the number that ends each match.
func rewrite(pattern *regexp.Regexp, text string, change func(int64) int64) string {
	return pattern.ReplaceAllStringFunc(text, func(match string) string {
		colon := strings.LastIndexByte(match, ':') + 1
		return match[:colon] + strconv.FormatInt(change(Must(strconv.ParseInt(match[colon:], 10, 64))), 10)
	})
}
