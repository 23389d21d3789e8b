package wire

import (
	"cmp"
	"slices"

	"diag/job"
)

const (
	// MaxUsers is the most users in an interval.
	MaxUsers = 48
	// diskBytesPerCore puts both resources on one scale: a busy disk counts like a busy core or two.
	diskBytesPerCore = 50e6
)

// Top returns the largest users first, at most MaxUsers of them. When there are more, each application's containers are
// first summed under its largest, so that a job's share of the machine stays whole.
func Top(users []User) []User {
	slices.SortFunc(users, largestFirst)
	if len(users) > MaxUsers {
		users = byApplication(users)
		slices.SortFunc(users, largestFirst)
	}
	top := make([]User, min(len(users), MaxUsers))
	for i := range top {
		top[i] = users[i]
		top[i].Cores, top[i].DiskBytes = round(users[i].Cores), round(users[i].DiskBytes)
	}
	return top
}

func largestFirst(a, b User) int {
	if order := cmp.Compare(b.Cores+b.DiskBytes/diskBytesPerCore, a.Cores+a.DiskBytes/diskBytesPerCore); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Container, b.Container), cmp.Compare(a.Name, b.Name), cmp.Compare(a.User, b.User))
}

func byApplication(users []User) (summed []User) {
	first := map[string]int{}
	for _, user := range users {
		if id, err := job.ParseID(user.Container); err == nil {
			if i, ok := first[id]; ok {
				summed[i].Cores += user.Cores
				summed[i].DiskBytes += user.DiskBytes
				summed[i].MemoryBytes += user.MemoryBytes
				continue
			}
			first[id] = len(summed)
		}
		summed = append(summed, user)
	}
	return summed
}
