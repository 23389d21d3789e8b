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

	"diag/internal/human"
	"diag/internal/report/picture"
)

var (
	//go:embed html/*.tmpl
	htmlFiles embed.FS
	//go:embed html/page.css
	pageCSS string
	//go:embed html/pictures.css
	picturesCSS string
	//go:embed html/page.js
	script string
)

var htmlTemplates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"words":    strings.Fields,
		"count":    human.Count[int],
		"curveBox": func() []int { return []int{picture.Columns, picture.Levels} },
	}).ParseFS(htmlFiles, "html/*.tmpl"))
})

// htmlPage gathers what the templates lay out.
type htmlPage struct{ sections []htmlSection }

// sectionKind is also the section's CSS class.
type sectionKind string

const (
	titleSection   sectionKind = "title"
	verdictSection sectionKind = "verdict"
	entrySection   sectionKind = "entry"
	headingSection sectionKind = "heading"
)

// htmlSection is a title, a verdict, an entry or a heading, with what follows it.
type htmlSection struct {
	Kind sectionKind
	// Level is a CSS class.
	Level  string
	Text   string
	Folded bool
	// Number and Tags are an entry's.
	Number int
	Tags   []string
	Blocks []htmlBlock
}

// htmlBlock is a part of a section. Only the fields of one kind of block are set.
type htmlBlock struct {
	Label, Text     string
	Bullets         []string
	Code            string
	Drawing, Source []drawnLine
	Definitions     []definition
	Header          []string
	Rows            [][]string
}

var levelClasses = map[level]string{neutral: "neutral", good: "good", doubtful: "doubtful", bad: "bad"}

// Link leads to another page.
type Link struct{ Text, URL string }

// Style is the CSS that other pages share with a report.
func Style() string { return pageCSS }

// Script is the JavaScript that other pages share with a report.
func Script() string { return script }

// StyleHash is the hash by which a Content-Security-Policy allows an inline style sheet or script.
func StyleHash(css string) string {
	hash := sha256.Sum256([]byte(css))
	return base64.StdEncoding.EncodeToString(hash[:])
}

func (w Writer) writeHTML(layout func(page)) error {
	p := &htmlPage{}
	layout(p)

	title := "diag"
	if len(p.sections) > 0 {
		title = join(p.sections[0].Text, title)
	}
	// The pictures go after the findings and the verdict, which end at the first heading.
	firstHeading := slices.IndexFunc(p.sections, func(s htmlSection) bool { return s.Kind == headingSection })
	if firstHeading < 0 {
		firstHeading = len(p.sections)
	}
	style := Plain(pageCSS + picturesCSS)

	var text strings.Builder
	err := htmlTemplates().ExecuteTemplate(&text, "page", map[string]any{
		"Title":      title,
		"Style":      template.CSS(style),
		"StyleHash":  StyleHash(style),
		"Script":     template.JS(script),
		"ScriptHash": StyleHash(script),
		"Links":      slices.Concat(w.Links, w.yarnPages),
		"Tasks":      w.tasks,
		"Verdict":    p.sections[:firstHeading],
		"Pictures":   w.pictures,
		"Rest":       p.sections[firstHeading:],
	})
	if err != nil {
		return err
	}
	// The whole page is escaped at once, so that no field can be missed.
	_, err = io.WriteString(w.Out, Plain(text.String()))
	return err
}

func (p *htmlPage) title(text string, level level) {
	kind := verdictSection
	if len(p.sections) == 0 {
		kind = titleSection
	}
	p.sections = append(p.sections, htmlSection{Kind: kind, Level: levelClasses[level], Text: text})
}

func (p *htmlPage) heading(text string) {
	p.sections = append(p.sections, htmlSection{Kind: headingSection, Text: text})
}

func (p *htmlPage) foldedHeading(text string) {
	p.sections = append(p.sections, htmlSection{Kind: headingSection, Text: text, Folded: true})
}

func (p *htmlPage) footnote(text string) { p.paragraph("", text) }

func (p *htmlPage) source(parts []drawnLine) { p.add(htmlBlock{Source: parts}) }

func (p *htmlPage) entry(number int, text string, tags []string, level level) {
	section := htmlSection{Kind: entrySection, Level: levelClasses[level], Text: text, Number: number, Tags: tags}
	p.sections = append(p.sections, section)
}

func (p *htmlPage) add(block htmlBlock) {
	if len(p.sections) == 0 {
		p.heading("")
	}
	last := &p.sections[len(p.sections)-1]
	last.Blocks = append(last.Blocks, block)
}

func (p *htmlPage) paragraph(label, text string) {
	p.add(htmlBlock{Label: label, Text: text})
}

func (p *htmlPage) bullets(items []string) {
	if len(items) > 0 {
		p.add(htmlBlock{Bullets: items})
	}
}

func (p *htmlPage) code(lines []string) {
	p.add(htmlBlock{Code: strings.Join(lines, "\n")})
}

func (p *htmlPage) drawing(lines []drawnLine) {
	p.add(htmlBlock{Drawing: lines})
}

func (p *htmlPage) definitions(rows []definition) {
	p.add(htmlBlock{Definitions: rows})
}

func (p *htmlPage) table(header []string, rows [][]string) {
	p.add(htmlBlock{Header: header, Rows: rows})
}
