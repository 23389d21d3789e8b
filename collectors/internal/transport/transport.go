// Package transport carries every request to Hadoop. It owns the allowed hosts, redirects, limits and authentication. It
// can only read, and ask for a thread dump.
package transport

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/go-resty/resty/v2"

	"diag/collectors/internal/kerberos"
)

const retries = 2

// Options are the limits and credentials of a Client.
type Options struct {
	// User is the name given to Hadoop's simple authentication.
	User string
	// Kerberos is used once a Hadoop service asks for it.
	Kerberos kerberos.Login
	// Authorization gives, by base URL, the header for a service behind a password or token.
	Authorization map[string]func() (string, error)
	// CAs are trusted besides the system's.
	CAs []*x509.Certificate
	// Certificate, if set, is shown to a server that asks for one.
	Certificate func() (*tls.Certificate, error)
	// Timeout is how long a server may stay silent, before or within a reply.
	Timeout time.Duration
	// Concurrency is the number of connections to one server.
	Concurrency int
	// Rate is the most requests a second to one service, or 0 for no limit.
	Rate float64
	// Observe, if set, is told of each request. A reply that there is no such thing is no failure.
	Observe func(service string, took time.Duration, failed bool)
}

// Client is safe for concurrent use.
type Client struct {
	rest     *resty.Client
	options  Options
	kerberos negotiator
	// hadoop holds the origins of Hadoop's services, which may redirect to each other and ask for Kerberos.
	hadoop sync.Map
}

// New returns a client that may contact nothing until a Service is made from it.
func New(options Options) *Client {
	c := &Client{options: options, kerberos: kerberos.New(options.Kerberos, options.Timeout)}
	c.rest = resty.New().
		SetTransport(&login{patience: patience{newPools(options), options.Timeout}, client: c}).
		SetCookieJar(nil).
		SetRedirectPolicy(resty.RedirectPolicyFunc(c.checkRedirect)).
		SetLogger(quiet{}).
		SetDoNotParseResponse(true).
		SetRetryCount(retries).
		AddRetryCondition(shouldRetry).
		AddRetryHook(closeRetried).
		SetHeader("User-Agent", "diag")
	return c
}

// Principal is the Kerberos name that has been used, or empty.
func (c *Client) Principal() string { return c.kerberos.Principal() }

// Close drops the idle connections.
func (c *Client) Close() { c.rest.GetClient().CloseIdleConnections() }

type once struct{}

// Once returns a context whose requests are not retried and wait for no failover, for a service that may well be absent.
func Once(ctx context.Context) context.Context { return context.WithValue(ctx, once{}, true) }

// shouldRetry spares a server that hangs: asking again would only triple the wait.
func shouldRetry(reply *resty.Response, err error) bool {
	if reply != nil && reply.Request.Context().Value(once{}) != nil {
		return false
	}
	if err != nil {
		_, judged := errors.AsType[*Error](err)
		return !judged && classify(err).Kind == Down
	}
	return reply.StatusCode() == http.StatusTooManyRequests || reply.StatusCode() >= http.StatusInternalServerError
}

// closeRetried leaves the last reply open, for its message.
func closeRetried(reply *resty.Response, _ error) {
	if reply != nil && reply.RawResponse != nil && reply.Request.Attempt <= retries {
		_ = reply.RawBody().Close()
	}
}

// knoxRoutes are the paths for which Knox has its own, below a base URL with that ending.
var knoxRoutes = []struct{ base, hadoops, own string }{
	{"/resourcemanager", "/ws/v1/", "/v1/"},
	{"/jobhistory", "/jobhistory/logs/", "/joblogs/"},
}

func (s *Service) open(ctx context.Context, base string, r request) (*http.Response, error) {
	parsed, _ := url.Parse(base) // only those that parse were kept
	way := &route{service: s, base: base, origin: origin(parsed), toDataNode: r.toDataNode}
	ctx = context.WithValue(ctx, routeKey{}, way)
	request := s.client.rest.R().SetContext(ctx).SetQueryParamsFromValues(r.query).SetHeader("Accept", r.accept)
	if user := s.client.options.User; user != "" && s.isHadoop() {
		request.SetQueryParam(simpleUser, user)
	}
	for _, knox := range knoxRoutes {
		if rest, ok := strings.CutPrefix(r.path, knox.hadoops); ok && strings.HasSuffix(parsed.Path, knox.base) {
			r.path = knox.own + rest
		}
	}
	reply, err := request.Execute(cmp.Or(r.method, http.MethodGet), base+(&url.URL{Path: r.path}).EscapedPath())
	if err != nil {
		failure := classify(err)
		failure.hop = way.hop
		return nil, failure
	}
	return reply.RawResponse, nil
}

// capped fails past its limit, where io.LimitReader would pass a cut reply off as whole.
func capped(body io.ReadCloser, limit int64) io.ReadCloser {
	return http.MaxBytesReader(nil, body, limit)
}

type quiet struct{}

func (quiet) Errorf(string, ...any) {}
func (quiet) Warnf(string, ...any)  {}
func (quiet) Debugf(string, ...any) {}
