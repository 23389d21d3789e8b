package report

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"slices"
	"strings"
	"sync"

	"diag/analyzer"
	"diag/internal/human"
	"diag/internal/report/picture"
	"diag/job"
)

var (
	//go:embed html/*.tmpl
	htmlFiles embed.FS
	//go:embed html/page.css
	pageCSS string
	//go:embed html/pictures.css
	picturesCSS string
)

var htmlTemplates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"hasPrefix": strings.HasPrefix,
		"split":     strings.Split,
		"count":     human.Count[int],
		"separator": func() string { return separator },
		"curveBox":  func() []int { return []int{picture.Columns, picture.Levels} },
	}).ParseFS(htmlFiles, "html/*.tmpl"))
})

// Job writes a job's diagnosis. As HTML it has pictures too, drawn from the evidence if that is given.
func (w Writer) Job(d analyzer.Diagnosis, j *job.Job) error {
	if w.Format == HTML && j != nil {
		w.pictures = picture.Draw(d, j)
		d.Operators = nil // their picture replaces their table
	}
	return w.Diagnosis(d)
}

// htmlPage gathers what the templates lay out.
type htmlPage struct{ sections []htmlSection }

// htmlSection is a title, a heading or an entry, with what follows it.
type htmlSection struct {
	Kind, Mood, Text, Tags string
	Number                 int
	Blocks                 []htmlBlock
}

// htmlBlock has only the fields of its kind.
type htmlBlock struct {
	Kind, Label, Text string
	Lines             []string
	Terms             [][2]string
	Rows              [][]string
}

var moodClasses = map[mood]string{neutral: "neutral", good: "good", doubtful: "doubtful", bad: "bad"}

// Link leads to another page.
type Link struct{ Text, URL string }

// Style is the CSS that other pages share with a report.
func Style() string { return pageCSS }

func (w Writer) writeHTML(layout func(page)) error {
	p := &htmlPage{}
	layout(p)
	title, style := "diag", Plain(pageCSS+picturesCSS)
	if len(p.sections) > 0 && p.sections[0].Text != "" {
		title = p.sections[0].Text + separator + title
	}
	rest := slices.IndexFunc(p.sections, func(s htmlSection) bool { return s.Kind == "heading" })
	if rest < 0 {
		rest = len(p.sections)
	}
	hash := sha256.Sum256([]byte(style))
	var text strings.Builder
	if err := htmlTemplates().ExecuteTemplate(&text, "page", map[string]any{
		"Title": title, "Style": template.CSS(style), "StyleHash": base64.StdEncoding.EncodeToString(hash[:]),
		"Verdict": p.sections[:rest], "Pictures": w.pictures, "Links": w.Links, "Rest": p.sections[rest:],
	}); err != nil {
		return err
	}
	_, err := io.WriteString(w.Out, Plain(text.String())) // once for the whole page, so that no field can be missed
	return err
}

func (p *htmlPage) title(text string, mood mood) {
	kind := "verdict"
	if len(p.sections) == 0 {
		kind = "title"
	}
	p.sections = append(p.sections, htmlSection{Kind: kind, Mood: moodClasses[mood], Text: text})
}

func (p *htmlPage) heading(text string) {
	p.sections = append(p.sections, htmlSection{Kind: "heading", Text: text})
}

func (p *htmlPage) entry(number int, text, tags string, mood mood) {
	p.sections = append(p.sections, htmlSection{Kind: "entry", Mood: moodClasses[mood], Text: text, Tags: tags, Number: number})
}

func (p *htmlPage) add(block htmlBlock) {
	if len(p.sections) == 0 {
		p.heading("")
	}
	last := &p.sections[len(p.sections)-1]
	last.Blocks = append(last.Blocks, block)
}

func (p *htmlPage) addLines(kind string, lines []string) {
	block := htmlBlock{Kind: kind}
	for _, line := range lines {
		block.Lines = append(block.Lines, oneLine(line))
	}
	if len(lines) > 0 {
		p.add(block)
	}
}

func (p *htmlPage) paragraph(label, text string) {
	p.add(htmlBlock{Kind: "paragraph", Label: label, Text: text})
}

func (p *htmlPage) bullets(items []string)       { p.addLines("bullets", items) }
func (p *htmlPage) code(lines []string)          { p.addLines("code", lines) }
func (p *htmlPage) drawing(lines []string)       { p.addLines("drawing", lines) }
func (p *htmlPage) definitions(rows [][2]string) { p.add(htmlBlock{Kind: "definitions", Terms: rows}) }

func (p *htmlPage) table(header []string, rows [][]string) {
	p.add(htmlBlock{Kind: "table", Lines: header, Rows: rows})
}
