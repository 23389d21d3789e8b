package report_test

import (
	"strings"
	"testing"
	"time"

	"diag/internal/diagnose"
	"diag/internal/report"
	"diag/internal/testkit"
)

func judged(t testing.TB, name string) diagnose.Result {
	return diagnose.Judge(testkit.Must(diagnose.Load(testkit.Own(t, name).Folder, time.UTC))[0], diagnose.Options{})
}

func writtenJob(t testing.TB, format report.Format, r diagnose.Result) string {
	var out strings.Builder
	if err := (report.Writer{Out: &out, Format: format}).Job(r.Diagnosis, r.Evidence); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestOnlyHTMLHasPictures(t *testing.T) {
	r := judged(t, "h2-double-key-dumps")
	for _, format := range report.Formats {
		if same := writtenJob(t, format, r) == written(t, report.Writer{Format: format}, r.Diagnosis); same == (format == report.HTML) {
			t.Errorf("%s: Job is the same as Diagnosis: %t", format, same)
		}
	}
}

func TestFindingsComeBeforePicturesAndPicturesBeforeTheRest(t *testing.T) {
	rest := writtenJob(t, report.HTML, judged(t, "h2-double-key-dumps"))
	for _, part := range []string{"<h1>", "mapjoin-double-key", ">Time line<", ">Task time against input<", ">Time by operator<", ">Ruled out<", ">Plan<", ">Sources<"} {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%s is missing or out of order", part)
		}
	}
}
