package analyzer

import (
	"cmp"
	"fmt"
	"strconv"

	"diag/internal/human"
)

// atLimitShare is how near its limit a copy runs when the limit is what holds it.
const atLimitShare = 0.75

// adviseTransfer words the skew of a Sqoop import or a DistCp, whose maps no split size controls. It reports whether it was one.
func (s *study) adviseTransfer(c *cause, worst *sample) bool {
	switch s.tool() {
	case sqoopImport:
		column := cmp.Or(s.conf[splitColumnKey], "the split column")
		c.Subject.Tables, c.Subject.Columns = []string{s.conf.table()}, []string{s.conf[splitColumnKey]}
		c.note("Sqoop cuts the range of %s into equal steps, whatever the number of rows in each.", column)
		c.Fix = fmt.Sprintf("Split by an indexed column whose values are spread evenly: --split-by COLUMN. If a few outliers stretch the range "+
			"of %s, import them apart with --where. More mappers would mostly get empty ranges.", column)
	case distCp:
		c.Subject.Files = nil // the logs name only the listing
		c.Fix = "Let the maps take files as they come free: -strategy dynamic"
		// A row is a file or a folder.
		if worst.rows <= 2 || s.conf[copyStrategyKey] == "dynamic" {
			c.note("One map copies a file whole, however large.")
			if worst.bytes < 2*s.conf.blockBytes() {
				c.claims = nil // a piece is at least a block
			}
			c.Fix = fmt.Sprintf("Copy large files in pieces, which needs Hadoop 2.9 and HDFS as the target: -blocksperchunk %d",
				max(int(worst.bytes/s.conf.blockBytes())/worst.stage.pieces(worst.load), 1))
		}
	default:
		return false
	}
	return true
}

// throttledCopy covers maps that DistCp's own limit held back. It claims what twice the limit would save.
func (s *study) throttledCopy() *cause {
	limitMB, _ := strconv.ParseFloat(s.conf[bandwidthKey], 64) // 0 when absent
	if s.tool() != distCp || !(limitMB > 0) {
		return nil
	}
	limit := limitMB * (1 << 20)
	heldMS := func(t *sample) float64 { return 1000 * t.bytes / limit }
	held := s.samples(func(t *sample) bool {
		return heldMS(t) >= floorMS && heldMS(t) >= atLimitShare*(t.ms-t.stage.startupMS)
	})
	if len(held) == 0 {
		return nil
	}
	c := &cause{Finding: Finding{Confidence: Confirmed}}
	c.about(held)
	for _, t := range held {
		c.claims = append(c.claims, t.span(max(t.ms-heldMS(t)/2, 0), t.ms))
	}
	c.Summary = fmt.Sprintf("%s copied at DistCp's limit of %g MB/s", someOf(held), limitMB)
	c.note("%s copied %s in %s; the limit allows no less than %s. The saving is for twice the limit.", capitalized(held[0].name()),
		human.Bytes(held[0].bytes), human.Duration(held[0].ms), human.Duration(heldMS(held[0])))
	slots, _ := held[0].stage.capacity()
	c.Fix = fmt.Sprintf("If the link between the two can spare %g MB/s, raise each map's limit: -bandwidth %g", 2*limitMB*float64(min(slots, len(held))), 2*limitMB)
	return c
}

// remoteFix is for tasks that waited for another system, and empty for others.
func (st *stage) remoteFix() string {
	conf := st.study.conf
	switch tool := st.study.tool(); {
	case tool == sqoopImport && len(st.Tasks) == 1:
		return "One connection reads the whole table. If the database can bear more, add --num-mappers 4 --split-by COLUMN, with an indexed column."
	case tool == sqoopImport:
		return fmt.Sprintf("Look at the database, not the workers. Each map selects a range of %s, so check that it has an index (or choose "+
			"another with --split-by) and that nothing locks those rows. A larger --fetch-size saves round trips.", cmp.Or(conf[splitColumnKey], "the split column"))
	case tool == sqoopExport:
		return "Look at the database, not the workers: locks, triggers and indexes on " + cmp.Or(conf.table(), "the table") + ". --batch saves round trips."
	case tool == distCp:
		return "Look at the source, the target and the link between them, not the workers. With -strategy dynamic, quick maps take over the files of slow ones."
	}
	return ""
}
