// Package transport carries every request to Hadoop. It owns the allowed hosts, redirects, limits and authentication. It
// can only read, and ask for a thread dump.
package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/go-resty/resty/v2"
)

const (
	retries      = 2
	maxRedirects = 5
)

// Options are the limits of a Client.
type Options struct {
	// User is the name given to Hadoop's simple authentication.
	User string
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
	rest    *resty.Client
	options Options
	origins sync.Map
}

// New returns a client that may contact nothing until a Service is made from it.
func New(options Options) *Client {
	pool := http.DefaultTransport.(*http.Transport).Clone()
	pool.MaxConnsPerHost, pool.MaxIdleConnsPerHost = options.Concurrency, options.Concurrency
	c := &Client{options: options}
	c.rest = resty.New().
		SetTransport(patience{pool, options.Timeout}).
		SetRedirectPolicy(resty.RedirectPolicyFunc(c.checkRedirect)).
		SetLogger(quiet{}).
		SetDoNotParseResponse(true).
		SetRetryCount(retries).
		AddRetryCondition(shouldRetry).
		AddRetryHook(closeRetried).
		SetHeader("User-Agent", "diag")
	return c
}

// Close drops the idle connections.
func (c *Client) Close() { c.rest.GetClient().CloseIdleConnections() }

type once struct{}

// Once returns a context whose requests are not retried, for a service that may well be absent.
func Once(ctx context.Context) context.Context { return context.WithValue(ctx, once{}, true) }

// shouldRetry spares a server that hangs: asking again would only triple the wait.
func shouldRetry(reply *resty.Response, err error) bool {
	if reply != nil && reply.Request.Context().Value(once{}) != nil {
		return false
	}
	if err != nil {
		return !errors.Is(err, errSilent) && !errors.Is(err, errRedirect)
	}
	return reply.StatusCode() == http.StatusTooManyRequests || reply.StatusCode() >= http.StatusInternalServerError
}

// closeRetried leaves the last reply open, for its message.
func closeRetried(reply *resty.Response, _ error) {
	if reply != nil && reply.RawResponse != nil && reply.Request.Attempt <= retries {
		_ = reply.RawBody().Close()
	}
}

type trustRedirect struct{}

var errRedirect = errors.New("refused a redirect")

func (c *Client) checkRedirect(next *http.Request, via []*http.Request) error {
	if len(via) > maxRedirects {
		return fmt.Errorf("%w: more than %d in a row", errRedirect, maxRedirects)
	}
	if _, allowed := c.origins.Load(origin(next.URL)); allowed {
		return nil
	}
	if _, fromService := c.origins.Load(origin(via[len(via)-1].URL)); fromService && next.Context().Value(trustRedirect{}) != nil {
		return nil
	}
	return fmt.Errorf("%w to %s, which is not a configured address", errRedirect, origin(next.URL))
}

func origin(u *url.URL) string {
	port := cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	return u.Scheme + "://" + strings.ToLower(u.Hostname()) + ":" + port
}

func (c *Client) open(ctx context.Context, base string, r request) (*http.Response, error) {
	request := c.rest.R().SetContext(ctx).SetQueryParamsFromValues(r.query).SetHeader("Accept", r.accept)
	if c.options.User != "" {
		request.SetQueryParam("user.name", c.options.User)
	}
	reply, err := request.Execute(cmp.Or(r.method, http.MethodGet), base+(&url.URL{Path: r.path}).EscapedPath())
	if err != nil {
		return nil, err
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
