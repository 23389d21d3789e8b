// Package web serves the agent's pages, and what each shows as JSON.
package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"diag/agent/internal/poll"
	"diag/internal/report"
	"diag/internal/store"
)

// Schema is the version of the API's JSON. Within a version, fields are only ever added.
const Schema = 1

const (
	apiRoot     = "/api/v1"
	requestTime = 20 * time.Second
)

// Site serves the pages and the API. All of its fields must be set.
type Site struct {
	Store    *store.Store
	Clusters []*poll.Cluster
	Version  string
	MaxSize  int64
	OmitSQL  bool
	Now      func() time.Time
	Log      *slog.Logger
}

// refusal is an error in the request, with the HTTP status to answer with.
type refusal struct {
	status int
	error
}

func badRequest(format string, args ...any) error {
	return refusal{http.StatusBadRequest, fmt.Errorf(format, args...)}
}

func notFound(format string, args ...any) error {
	return refusal{http.StatusNotFound, fmt.Errorf(format, args...)}
}

type handler func(http.ResponseWriter, *http.Request) error

// Register adds the routes.
func (s Site) Register(mux *http.ServeMux) {
	route := func(path string, serve handler) {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) {
			ctx, cancel := context.WithTimeout(r.Context(), requestTime)
			defer cancel()
			w.Header().Set("X-Content-Type-Options", "nosniff")
			w.Header().Set("Cache-Control", "no-store")
			if err := serve(w, r.WithContext(ctx)); err != nil && r.Context().Err() == nil {
				s.fail(w, r, err)
			}
		})
	}

	for _, v := range []struct {
		path, template string
		gather         func(*http.Request) (any, error)
	}{
		{"/history/{series}", "history", s.history},
		{"/hosts", "hosts", s.hosts},
		{"/recurring", "recurring", s.recurring},
		{"/state", "state", s.state},
	} {
		route(v.path, s.serving(v.template, v.gather))
		route(apiRoot+v.path, s.serving(v.template, v.gather))
	}

	route("/{$}", s.firstPage)
	route(apiRoot+"/jobs", s.serving("", s.jobs))
	route("/hosts/{name}", s.hostPage)
	route("/hosts/{name}/samples", s.samplesPage)
	route("/jobs/{id}", s.reportPage)
	route(apiRoot+"/jobs/{id}", s.diagnosis)
	route(apiRoot+"/jobs/{id}/bundle", s.bundle)
	route("/", func(_ http.ResponseWriter, r *http.Request) error {
		return notFound("there is nothing at %s", r.URL.Path)
	})
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", s.serveReady)
}

// serving answers with what is gathered, as JSON or as that template's page.
func (s Site) serving(template string, gather func(*http.Request) (any, error)) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		value, err := gather(r)
		if err == nil {
			s.answer(w, r, http.StatusOK, template, value)
		}
		return err
	}
}

// serveReady passes while Hadoop is down or the disk is full, since the pages then say so.
func (s Site) serveReady(w http.ResponseWriter, r *http.Request) {
	if _, err := s.Store.Size(r.Context()); err != nil {
		http.Error(w, "the database cannot be read", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

func isAPI(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, apiRoot+"/") }

func (s Site) answer(w http.ResponseWriter, r *http.Request, status int, template string, value any) {
	if !isAPI(r) {
		s.render(w, r, status, template, value)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = report.WriteJSON(w, value) // the client has gone
}

// Error is the answer to a request that failed.
type Error struct {
	Schema int    `json:"schema"`
	Error  string `json:"error"`
}

func (s Site) fail(w http.ResponseWriter, r *http.Request, err error) {
	refused, ok := errors.AsType[refusal](err)
	if !ok {
		s.Log.Error("a request failed", "path", r.URL.Path, "error", err)
	}
	s.answer(w, r, cmp.Or(refused.status, http.StatusInternalServerError), "error", Error{Schema, err.Error()})
}

// chosen returns the cluster that a request names, or all.
func (s Site) chosen(r *http.Request) (clusters []*poll.Cluster, err error) {
	name := r.FormValue("cluster")
	for _, c := range s.Clusters {
		if name == "" || name == c.Name {
			clusters = append(clusters, c)
		}
	}
	if clusters == nil {
		return nil, notFound("there is no cluster %q", name)
	}
	return clusters, nil
}

// LocalOnly refuses requests for any host name but localhost. That prevents DNS rebinding, by which a web page could
// read an agent on its visitor's machine.
func LocalOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host, _, err := net.SplitHostPort(r.Host)
		if err != nil {
			host = r.Host
		}

		if !strings.EqualFold(host, "localhost") && net.ParseIP(host) == nil {
			const advice = "Ask for localhost or an IP address. " +
				"Behind a proxy, start the agent with --allow-anonymous or --web-config."
			http.Error(w, advice, http.StatusMisdirectedRequest)
			return
		}
		next.ServeHTTP(w, r)
	})
}
