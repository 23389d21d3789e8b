package report

import (
	"fmt"

	"diag/internal/human"
)

// Backfill is the result of `diag backfill`. Only likely and confirmed findings count.
type Backfill struct {
	Schema int `json:"schema"`
	// Jobs includes the Earlier ones, which an earlier run had done. Skipped counts bad files and folders.
	Jobs         int `json:"jobs"`
	Earlier      int `json:"earlier"`
	Unsuccessful int `json:"unsuccessful"`
	Skipped      int `json:"skipped"`
	// ElapsedMS is the jobs' time from submission to finish, of which LostMS went to the causes.
	ElapsedMS int64 `json:"elapsed_ms"`
	LostMS    int64 `json:"lost_ms"`
	// Causes has every rule that was found, and Users and Series the ten that lost most.
	Causes []Cost `json:"causes"`
	Users  []Cost `json:"users"`
	Series []Cost `json:"series"`
}

// Cost is what some jobs lost. Worst is the id of the one that lost most.
type Cost struct {
	Name          string  `json:"name"`
	Jobs          int     `json:"jobs"`
	LostMS        int64   `json:"lost_ms"`
	WastedGBHours float64 `json:"wasted_gb_hours"`
	Worst         string  `json:"worst"`
}

// Backfill writes what cost the cluster most.
func (w Writer) Backfill(b Backfill) error {
	return w.write(b, func(p page) {
		p.title(fmt.Sprintf("%s took %s, of which %s was lost",
			human.Plural(b.Jobs, "job"), human.Duration(b.ElapsedMS), human.Duration(b.LostMS)), neutral)
		p.paragraph("", join(
			human.Count(b.Unsuccessful)+" failed or killed",
			human.Count(b.Earlier)+" done by an earlier run",
			human.Plural(b.Skipped, "bad file")+" skipped",
		))

		layOutCosts(p, "By cause", "RULE", b.Causes)
		layOutCosts(p, "By user", "USER", b.Users)
		layOutCosts(p, "By job, over all its runs", "NAME", b.Series)
	})
}

func layOutCosts(p page, heading, nameLabel string, costs []Cost) {
	if len(costs) == 0 {
		return
	}

	var rows [][]string
	for _, c := range costs {
		var lost, wasted string
		if c.LostMS > 0 {
			lost = human.Duration(c.LostMS)
		}
		if c.WastedGBHours > 0 {
			wasted = human.Decimal(c.WastedGBHours)
		}
		rows = append(rows, []string{lost, wasted, human.Count(c.Jobs), c.Worst, c.Name})
	}
	p.heading(heading)
	p.table([]string{"LOST", "GB-H WASTED", "JOBS", "WORST", nameLabel}, rows)
}
