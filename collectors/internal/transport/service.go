package transport

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"diag/internal/outage"

	json "github.com/go-json-experiment/json/v1" // as encoding/json, at twice the speed
	"golang.org/x/time/rate"
)

const (
	// maxListBytes is enough for the task list of a job with a million tasks.
	maxListBytes = 256 << 20
	// maxObjectBytes is several times the largest conf, which holds a query and its input folders.
	maxObjectBytes = 32 << 20
)

// Spec identifies a service.
type Spec struct {
	// Label is passed to Options.Observe. It becomes a metric's label, so a released one must not change.
	Label string
	// Name is what messages call the service.
	Name string
	// Flag sets the service's address, and AuthFlag, if it has one, its password or token.
	Flag, AuthFlag string
	// OnEachNode marks a service that runs on every node, so that one which does not answer is no outage.
	OnEachNode bool
}

// Service is one service, at one address or, with high availability, at several.
type Service struct {
	client   *Client
	spec     Spec
	isHadoop bool
	limiter  *rate.Limiter

	bases []string
	// active is the index of the base URL that answered last.
	active atomic.Int32
	// noActiveSince is the time since which only standbys have answered, or nil.
	noActiveSince atomic.Pointer[time.Time]
}

// request is a GET unless its method is set.
type request struct {
	method, path, accept string
	query                url.Values
	toDataNode           bool
}

// HadoopService returns the Hadoop service at the base URLs. All of them share the gateway's password or token.
func (c *Client) HadoopService(spec Spec, bases []string) *Service {
	spec.AuthFlag = "--gateway-auth-file"
	s := c.OtherService(spec, bases)
	s.isHadoop = true

	for _, base := range s.bases {
		parsed, _ := url.Parse(base) // only those that parse were kept
		c.hadoopOrigins.Store(origin(parsed), true)
	}
	return s
}

// OtherService returns a service that is not part of Hadoop, and so gets none of Hadoop's credentials.
func (c *Client) OtherService(spec Spec, bases []string) *Service {
	s := &Service{client: c, spec: spec, limiter: rate.NewLimiter(rate.Inf, 0)}
	if c.options.Rate > 0 {
		s.limiter = rate.NewLimiter(rate.Limit(c.options.Rate), c.options.Concurrency)
	}

	for _, base := range bases {
		if parsed, err := url.Parse(base); err == nil {
			parsed.User = nil
			s.bases = append(s.bases, strings.TrimRight(parsed.String(), "/"))
		}
	}
	return s
}

// Address is the base URL in use, or empty when none is configured.
func (s *Service) Address() string {
	if len(s.bases) == 0 {
		return ""
	}
	return s.bases[s.active.Load()]
}

// JSON decodes the reply's one root object, which must have the given name and may not be null, into value.
func (s *Service) JSON(ctx context.Context, path string, query url.Values, root string, value any) error {
	return s.decode(ctx, request{path: path, query: query}, root, value, false)
}

// JSONList is JSON for a list, which may be long, and which Hadoop writes as null when it is empty.
func (s *Service) JSONList(ctx context.Context, path string, query url.Values, root string, value any) error {
	return s.decode(ctx, request{path: path, query: query}, root, value, true)
}

func (s *Service) decode(ctx context.Context, r request, root string, value any, isList bool) error {
	r.accept = "application/json"
	var limit int64 = maxObjectBytes
	if isList {
		limit = maxListBytes
	}

	return s.do(ctx, r, func(body io.ReadCloser) error {
		defer body.Close()
		data, err := io.ReadAll(capped(body, limit))
		if err != nil {
			return err
		}

		var reply map[string]json.RawMessage
		if json.Unmarshal(data, &reply) != nil || reply[root] == nil || json.Unmarshal(reply[root], value) != nil {
			return unexpectedReply(data)
		}
		if !isList && emptyValue.Match(reply[root]) {
			return &Error{Kind: BadReply, detail: "an empty " + root}
		}
		return nil
	})
}

// Decode hands a JSON reply of any form, which may be long, to a function that reads it.
func (s *Service) Decode(ctx context.Context, path string, query url.Values, read func(reply []byte) error) error {
	return s.do(ctx, request{path: path, query: query, accept: "application/json"}, func(body io.ReadCloser) error {
		defer body.Close()
		data, err := io.ReadAll(capped(body, maxListBytes))
		if err == nil && read(data) != nil {
			return unexpectedReply(data)
		}
		return err
	})
}

var emptyValue = regexp.MustCompile(`^(?:null|\{\s*\})$`)

// Page returns an HTML page of at most limit bytes.
func (s *Service) Page(ctx context.Context, path string, query url.Values, limit int64) (page []byte, err error) {
	err = s.do(ctx, request{path: path, query: query, accept: "text/html"}, func(body io.ReadCloser) error {
		defer body.Close()
		page, err = io.ReadAll(capped(body, limit))
		return err
	})
	return page, err
}

// Stream opens a file. It follows the service's redirect to any host, as a NameNode sends readers to its DataNodes.
func (s *Service) Stream(ctx context.Context, path string, query url.Values) (file io.ReadCloser, err error) {
	err = s.do(ctx, request{path: path, query: query, accept: "*/*", toDataNode: true}, func(body io.ReadCloser) error {
		file = body
		return nil
	})
	return file, err
}

var containerID = regexp.MustCompile(`^container_[e\d_]+$`)

// DumpThreads asks a ResourceManager to have a container print its threads. This is the only request that is not a
// GET. The same route can also stop a container, so a caller chooses nothing but the container.
func (s *Service) DumpThreads(ctx context.Context, container string) error {
	if !containerID.MatchString(container) {
		return fmt.Errorf("%q is not a container's id", container)
	}

	path := "/ws/v1/cluster/containers/" + container + "/signal/OUTPUT_THREAD_DUMP"
	post := request{method: http.MethodPost, path: path, accept: "application/json"}
	return s.do(Once(ctx), post, io.ReadCloser.Close)
}

// do sends a request within the rate limit, passes the reply's body to use, and tells the observer.
func (s *Service) do(ctx context.Context, r request, use func(io.ReadCloser) error) error {
	if err := s.limiter.Wait(ctx); err != nil {
		return err
	}

	start := time.Now()
	err := s.failOver(ctx, r, use)

	if !s.spec.OnEachNode && MayPass(err) && ctx.Err() == nil {
		outage.Note(ctx, s.spec.Label)
	}
	observe := s.client.options.Observe
	if observe != nil && len(s.bases) > 0 && ctx.Err() == nil {
		observe(s.spec.Label, time.Since(start), err != nil && !Is(err, NotFound))
	}
	return err
}

// MayPass reports whether the error may be gone in a while, with nothing changed on this side.
func MayPass(err error) bool {
	kinds := []Kind{Unreachable, Standby, TimedOut, Unauthenticated, ServerError}
	return slices.ContainsFunc(kinds, func(kind Kind) bool { return Is(err, kind) })
}

// standbyPages are what a standby ResourceManager writes, with the status 200.
var standbyPages = []string{"This is standby RM", "no active RM", "Can not find any active RM"}

func unexpectedReply(data []byte) error {
	for _, text := range standbyPages {
		if bytes.Contains(data, []byte(text)) {
			return &Error{Kind: Standby}
		}
	}
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("<")) {
		return &Error{Kind: BadReply, detail: "HTML instead of JSON"}
	}
	return &Error{Kind: BadReply, detail: "something other than the JSON expected"}
}
