package waste

import (
	"cmp"
	"path"

	"diag/analyzer/internal/advice"
	"diag/analyzer/internal/cause"
	"diag/analyzer/internal/engine"
	"diag/analyzer/internal/lists"
	"diag/analyzer/internal/rule"
	"diag/analyzer/internal/taskstats"
	"diag/internal/human"
)

// LargeDistributedCache is large files that every node had to copy.
var LargeDistributedCache = rule.Rule{
	ID: "large-distributed-cache", Kind: cause.Waste, Title: "Every node had to copy large files first",
	Detects: "Cache files, archives and library jars of 256 MB or more, whose copying is a noticeable part of the job.",
	Method: "Sizes come from the job's conf. The wait is estimated at 100 MB a second, for the ApplicationMaster and " +
		"then for each node's first tasks. NodeManagers keep public files between jobs, so for those it is only " +
		"possible.",
	Remedy:     "Ship less, or keep the files unchanged in a folder that everyone can read.",
	NeedsTasks: true,
	Check:      ofSucceededJob(checkLargeDistributedCache),
}

func checkLargeDistributedCache(p *rule.Pass) cause.Outcome {
	if !p.Conf.Has(engine.CacheFiles) {
		return cause.Outcome{} // no other engine records the sizes of the files that it ships
	}

	all, complete := p.Conf.Cache()
	private := lists.Filter(all, func(f engine.CachedFile) bool { return !f.Public })
	switch {
	case slowToCopy(p, private):
		return cause.Found(cacheCause(p, private, cause.Likely))
	case slowToCopy(p, all):
		return cause.Found(cacheCause(p, all, cause.Possible))
	case !complete:
		return cause.Needs("the sizes of the job's cache files, which its conf lacks")
	case len(all) == 0:
		return cause.RuledOut("the job has no cache files")
	}
	return cause.RuledOut("the cache has %s, which takes about %s to copy",
		human.Bytes(all.Bytes()), human.Duration(copyMS(all)))
}

func copyMS(files engine.Cache) float64 { return files.Bytes() * engine.CopyByteMS }

// slowToCopy counts two copies in turn: the ApplicationMaster's, and then those of the tasks' nodes.
func slowToCopy(p *rule.Pass, files engine.Cache) bool {
	return files.Bytes() >= engine.LargeCacheBytes && 2*copyMS(files) >= p.NoticeableMS
}

func cacheCause(p *rule.Pass, files engine.Cache, confidence cause.Confidence) *cause.Cause {
	largest, bytes, nodes := files[0], files.Bytes(), max(len(taskstats.HostsOf(p.BySlowness)), 1)
	c := cause.New(confidence)
	c.WastedMBMS = heldWhileCopying(p, copyMS(files))
	for _, f := range files {
		if f.Bytes >= bytes/cause.MaxSubjects {
			c.Subject.Files = append(c.Subject.Files, f.URI)
		}
	}
	c.Summarize("The job ships %s to every node that it uses", human.Bytes(bytes))
	c.Note("The largest file is %s, with %s.", path.Base(largest.URI), human.Bytes(largest.Bytes))
	c.Note("That is %s for %s. At 100 MB a second the ApplicationMaster waits %s for it, and then each node's first "+
		"tasks do.", human.Bytes(bytes*float64(nodes)), human.Plural(nodes, "node"), human.Duration(copyMS(files)))

	c.Fix = advice.Say("Ship only what the tasks read of %s.", path.Base(largest.URI))
	switch {
	case largest.IsHashTable():
		c.Fix = advice.Say("It is a map join's hash table. Select fewer of the small table's rows and columns.")
	case largest.Public:
		c.Fix = c.Fix.Say("It is public, so NodeManagers copy it again only after it changes or their cache evicts it.")
	default:
		c.Fix = c.Fix.Say("If it seldom changes and is no secret, name a copy in an HDFS folder that everyone can " +
			"read: NodeManagers then keep it between jobs.")
	}
	return c
}

// heldWhileCopying is the memory of the containers that started before their node had the files, times how long.
func heldWhileCopying(p *rule.Pass, copyMS float64) float64 {
	held := copyMS * float64(p.Conf.Memory(engine.ApplicationMaster).ContainerMB)
	if p.Job.Uber {
		return held
	}

	firstMS := map[string]int64{}
	for _, t := range p.BySlowness {
		firstMS[t.Host()] = min(cmp.Or(firstMS[t.Host()], t.Attempt.StartMS), t.Attempt.StartMS)
	}
	for _, t := range p.BySlowness {
		waitMS := copyMS - float64(t.Attempt.StartMS-firstMS[t.Host()])
		held += min(max(waitMS, 0), t.MS) * float64(t.Stage.Memory().ContainerMB)
	}
	return held
}
