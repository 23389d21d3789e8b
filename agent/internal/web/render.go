package web

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"diag/analyzer"
	"diag/internal/human"
	"diag/internal/report"
	"diag/job"
)

var (
	//go:embed pages/*.tmpl
	pageFiles embed.FS
	//go:embed pages/site.css
	siteCSS string
)

var style = sync.OnceValue(func() string { return report.Style() + siteCSS })

var policy = sync.OnceValue(func() string {
	return fmt.Sprintf("default-src 'none'; style-src 'sha256-%s'; script-src 'sha256-%s'; base-uri 'none'; "+
		"form-action 'self'", report.StyleHash(style()), report.StyleHash(report.Script()))
})

var sections = []report.Link{
	{Text: "Jobs", URL: "./"},
	{Text: "Recurring", URL: "recurring"},
	{Text: "Hosts", URL: "hosts"},
	{Text: "State", URL: "state"},
}

// orBlank makes a template function that formats a number, or gives an empty text if it is unknown.
func orBlank(format func(int64) string) func(*int64) string {
	return func(n *int64) string { return report.OrBlank(n, format) }
}

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"time":       orBlank(func(ms int64) string { return time.UnixMilli(ms).Format("2006-01-02 15:04") }),
		"clock":      orBlank(func(ms int64) string { return time.UnixMilli(ms).Format("15:04") }),
		"duration":   orBlank(human.Duration[int64]),
		"count":      orBlank(human.Count[int64]),
		"bytes":      orBlank(human.Bytes[int64]),
		"pathEscape": url.PathEscape,
		"known":      known,
		"clip":       human.Clip,
		"percent":    func(part, whole int) string { return human.Percent(float64(part) / float64(max(whole, 1))) },
		"columns":    func() []column { return columns },
		"rules":      analyzer.Rules,
		"engines":    func() []string { return []string{job.MapReduce, job.Tez, job.Spark} },
		"states": func() []job.State {
			return []job.State{job.Running, job.Accepted, job.Succeeded, job.Failed, job.Killed}
		},
		"verdicts": func() []analyzer.Verdict { return verdicts },
		"same":     func(text string, value any) bool { return strings.EqualFold(text, fmt.Sprint(value)) },
	}).ParseFS(pageFiles, "pages/*.tmpl"))
})

// page is what a template is given.
type page struct {
	// Value is what the API answers with.
	Value any
	Query url.Values
	// Root leads to the first page. Links are relative, so that the site works under any prefix.
	Root, Name, Zone string
	Links            []report.Link
	// Clusters are named only where there are several.
	Clusters []string
	Style    template.CSS
	Script   template.JS
	// Outages say why the page may lack jobs.
	Outages []string
}

// With is the page's own address with one parameter changed, from the start of the list.
func (p page) With(name, value string) string {
	query := url.Values{}
	for key := range p.Query {
		if key != "before" && (key != "sort" || name != "order") && p.Query.Get(key) != "" {
			query.Set(key, p.Query.Get(key))
		}
	}
	query.Set(name, value)
	return "?" + query.Encode()
}

// Of is the same page with another value, for a template of a part.
func (p page) Of(value any) page {
	p.Value = value
	return p
}

func root(r *http.Request) string {
	return strings.Repeat("../", strings.Count(r.URL.EscapedPath(), "/")-1)
}

func links(r *http.Request) (all []report.Link) {
	for _, section := range sections {
		all = append(all, report.Link{Text: section.Text, URL: root(r) + section.URL})
	}
	return all
}

func (s Site) render(w http.ResponseWriter, r *http.Request, status int, name string, value any) {
	p := page{
		Value:  value,
		Query:  r.URL.Query(),
		Root:   root(r),
		Name:   name,
		Zone:   s.Now().Format("MST"),
		Links:  links(r),
		Style:  template.CSS(style()),
		Script: template.JS(report.Script()),
	}
	if len(s.Clusters) > 1 {
		for _, c := range s.Clusters {
			p.Clusters = append(p.Clusters, c.Name)
		}
	}

	clusters, _ := s.chosen(r) // the page says so if there is none
	for _, c := range clusters {
		if state, err := c.State(r.Context()); err == nil {
			p.Outages = append(p.Outages, notes(state, false)...)
		}
	}

	var text strings.Builder
	if err := templates().ExecuteTemplate(&text, name, p); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}

	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", policy())
	w.WriteHeader(status)
	_, _ = io.WriteString(w, report.Plain(text.String())) // the client has gone
}
