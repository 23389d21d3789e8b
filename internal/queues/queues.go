// Package queues compares the names of YARN's queues.
package queues

import "strings"

// Within reports whether a queue is the chosen one, or below it. Schedulers differ on whether a name has its path.
func Within(queue, chosen string) bool {
	return strings.Contains("."+queue+".", "."+strings.TrimPrefix(chosen, "root.")+".")
}
