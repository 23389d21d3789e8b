package report_test

import (
	"strings"
	"testing"

	"diag/analyzer"
	"diag/internal/report"
)

func TestEachParagraphOfAFixHasItsOwnLinesToPaste(t *testing.T) {
	command := "hdfs dfs -chown -R etl " + strings.Repeat("/warehouse/orders ", 5) + "'/two  spaces'"
	fix := "Set these:\nSET a=1;\nSET b=2;\n\nThey cost memory.\n\nAn administrator can also run:\n" + command
	d := analyzer.Diagnosis{Findings: []analyzer.Finding{{Summary: "It failed.", Fix: fix}}}

	for format, want := range map[report.Format]string{
		report.Text: "   Fix: Set these:\n     SET a=1;\n     SET b=2;\n" +
			"   Note: They cost memory.\n" +
			"   Note: An administrator can also run:\n     " + command + "\n",
		report.Markdown: "**Fix:** Set these:\n\n```\nSET a=1;\nSET b=2;\n```\n\n" +
			"**Note:** They cost memory.\n\n" +
			"**Note:** An administrator can also run:\n\n```\n" + command + "\n```\n",
		report.HTML: "<p><strong>Fix:</strong> Set these:</p>\n" +
			"<div class=\"paste\"><pre class=\"code\">SET a=1;\nSET b=2;</pre>" +
			"<button type=\"button\">Copy</button></div>\n" +
			"<p><strong>Note:</strong> They cost memory.</p>\n" +
			"<p><strong>Note:</strong> An administrator can also run:</p>\n" +
			`<div class="paste"><pre class="code">` + strings.ReplaceAll(command, "'", "&#39;") + "</pre>",
	} {
		wantInOrder(t, written(t, report.Writer{Format: format}, d), want)
	}
}

func TestALongErrorLineIsShownWhole(t *testing.T) {
	line := "java.io.IOException: " + strings.Repeat("cannot read block ", 200) + strings.Repeat("/folder", 100)
	d := analyzer.Diagnosis{Findings: []analyzer.Finding{{Summary: "It failed.", Evidence: []string{line}}}}
	withoutSpaces := func(text string) string { return strings.Join(strings.Fields(text), "") }

	for _, format := range report.Formats {
		text := written(t, report.Writer{Format: format}, d)
		if !strings.Contains(withoutSpaces(text), withoutSpaces(line)) {
			t.Errorf("%s has cut the line:\n%s", format, text)
		}
	}
}
