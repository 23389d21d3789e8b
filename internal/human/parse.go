package human

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// ParseDuration adds whole days to Go's durations, and takes none below zero.
func ParseDuration(text string) (time.Duration, error) {
	plain := strings.ToLower(strings.TrimSpace(text))
	length, err := time.ParseDuration(plain)
	if number, ok := strings.CutSuffix(plain, "d"); ok {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 16)
		length = time.Duration(days) * 24 * time.Hour
	}
	if err != nil || length < 0 {
		return 0, fmt.Errorf("%q is not a time such as 7d or 36h", text)
	}
	return length, nil
}
