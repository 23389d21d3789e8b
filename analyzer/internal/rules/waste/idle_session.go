package waste

import (
	"cmp"
	"strings"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/stats"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
	"diag/job"
)

// IdleSession is a Tez session that kept its ApplicationMaster with no DAG to run.
var IdleSession = rule.Rule{
	ID: "idle-session", Kind: cause.Waste, Title: "A Tez session held its place in the queue with nothing to do",
	Detects: "A session that ran no DAG for 15 minutes or more in all, and for most of its life.",
	Method: "It needs the application's id, not a DAG's. The waste is the ApplicationMaster's container, which also " +
		"counts against the queue's AM resource limit. queue-wait names such sessions when they keep a job out.",
	Remedy: "Close the connection when the work is done, or shorten the time for which a session waits for a DAG.",

	OfApplication: true,
	Check:         checkIdleSession,
}

const minIdleMS = 15 * 60_000

func checkIdleSession(p *rule.Pass) cause.Outcome {
	j := p.Job
	fromMS, toMS := p.AMStartMS(), cmp.Or(j.FinishMS, j.AsOfMS)
	if p.Parts == nil || !p.Conf.Has(engine.SessionIdleSeconds) || fromMS == 0 {
		return cause.Outcome{}
	}
	conf := p.Conf
	if len(p.Parts) > 0 {
		conf = engine.NewConf(p.Conf.Profile, p.Parts[0])
		if !strings.HasSuffix(p.Parts[0].ID, "_1") { // the earlier ones were not read
			fromMS = p.Parts[0].SubmitMS
		}
	}
	busyMS := stats.Sum(p.Parts,
		func(dag *job.Job) float64 { return float64(cmp.Or(dag.FinishMS, toMS) - dag.SubmitMS) })
	idleMS := max(float64(toMS-fromMS)-busyMS, 0)
	if idleMS < minIdleMS || idleMS < busyMS {
		return cause.RuledOut("the session was idle for %s of %s", human.Duration(idleMS), human.Duration(toMS-fromMS))
	}

	c := cause.New(cause.Confirmed)
	c.Summarize("The session was idle for %s of %s", human.Duration(idleMS), human.Duration(toMS-fromMS))
	c.Note("It ran %s. Meanwhile its ApplicationMaster counted against the AM resource limit of queue %s.",
		human.Plural(len(p.Parts), "DAG"), j.Queue)
	if conf.Known() {
		c.WastedGBHours = new(idleMS * float64(conf.Memory(engine.ApplicationMaster).ContainerMB) / taskstats.GBHour)
	}
	const seconds = 120
	c.Fix = advice.Say("Close the connection when its queries are done.")
	if conf.Size(engine.SessionIdleSeconds) > seconds {
		c.Fix = c.Fix.Say("Or let an idle session end sooner; the next query then starts another:").
			Set(conf.Assign(engine.SessionIdleSeconds, seconds))
	}
	c.Fix = c.Fix.Say("If it is one of those that HiveServer2 keeps open, the administrator sets their number in %s.",
		engine.CommonKey(engine.HiveSessionPool))
	return cause.Found(c)
}
