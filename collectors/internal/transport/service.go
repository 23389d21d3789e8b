package transport

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	json "github.com/go-json-experiment/json/v1" // as encoding/json, at twice the speed
	"golang.org/x/time/rate"
)

// maxReplyBytes is the task list of a job with a million tasks.
const maxReplyBytes = 256 << 20

const gatewayAuth = "--gateway-auth-file"

// Service is one service, at one address or, with high availability, at several.
type Service struct {
	client *Client
	// name and the flags word the errors.
	name, flag, authFlag string
	bases                []string
	active               atomic.Int32
	// leaderless is when a standby was first all that answered, or nil.
	leaderless atomic.Pointer[time.Time]
	limiter    *rate.Limiter
}

// request is a GET unless it says otherwise.
type request struct {
	method, path, accept string
	query                url.Values
	toDataNode           bool
}

// Service returns the Hadoop service behind the base URLs. The flag is what a user would set to change them.
func (c *Client) Service(name, flag string, bases []string) *Service {
	s := c.Other(name, flag, gatewayAuth, bases)
	for _, base := range s.bases {
		parsed, _ := url.Parse(base)
		c.hadoop.Store(origin(parsed), true)
	}
	return s
}

// Other returns a service that is not Hadoop's, and so gets none of Hadoop's credentials. The second flag, if it has one,
// sets its own.
func (c *Client) Other(name, flag, authFlag string, bases []string) *Service {
	s := &Service{client: c, name: name, flag: flag, authFlag: authFlag, limiter: rate.NewLimiter(rate.Inf, 0)}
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

func (s *Service) isHadoop() bool { return s.authFlag == gatewayAuth }

// Address is the base URL in use, or empty when none is configured.
func (s *Service) Address() string {
	if len(s.bases) == 0 {
		return ""
	}
	return s.bases[s.active.Load()]
}

// JSON decodes the reply's one root object, which must have the given name, into value.
func (s *Service) JSON(ctx context.Context, path string, query url.Values, root string, value any) error {
	return s.try(ctx, request{path: path, query: query, accept: "application/json"}, func(body io.ReadCloser) error {
		defer body.Close()
		data, err := io.ReadAll(capped(body, maxReplyBytes))
		if err != nil {
			return err
		}
		var reply map[string]json.RawMessage
		if json.Unmarshal(data, &reply) != nil || reply[root] == nil || json.Unmarshal(reply[root], value) != nil {
			return unexpected(data)
		}
		return nil
	})
}

// Page returns an HTML page of at most limit bytes.
func (s *Service) Page(ctx context.Context, path string, query url.Values, limit int64) (page []byte, err error) {
	err = s.try(ctx, request{path: path, query: query, accept: "text/html"}, func(body io.ReadCloser) error {
		defer body.Close()
		page, err = io.ReadAll(capped(body, limit))
		return err
	})
	return page, err
}

// Stream opens a file. It follows the service's redirect to any host, as a NameNode sends readers to its DataNodes.
func (s *Service) Stream(ctx context.Context, path string, query url.Values) (file io.ReadCloser, err error) {
	err = s.try(ctx, request{path: path, query: query, accept: "*/*", toDataNode: true}, func(body io.ReadCloser) error {
		file = body
		return nil
	})
	return file, err
}

var containerID = regexp.MustCompile(`^container_[e\d_]+$`)

// DumpThreads asks a ResourceManager to have a container print its threads. The same route also stops containers, so this
// is the only request that is not a GET, and a caller chooses nothing of it but the container.
func (s *Service) DumpThreads(ctx context.Context, container string) error {
	if !containerID.MatchString(container) {
		return fmt.Errorf("%q is not a container's id", container)
	}
	path := "/ws/v1/cluster/containers/" + container + "/signal/OUTPUT_THREAD_DUMP"
	return s.try(Once(ctx), request{method: http.MethodPost, path: path, accept: "application/json"}, io.ReadCloser.Close)
}

func (s *Service) try(ctx context.Context, r request, use func(io.ReadCloser) error) error {
	if err := s.limiter.Wait(ctx); err != nil {
		return err
	}
	start := time.Now()
	err := s.failOver(ctx, r, use)
	if observe := s.client.options.Observe; observe != nil && len(s.bases) > 0 && ctx.Err() == nil {
		observe(s.name, time.Since(start), err != nil && !Is(err, NotFound))
	}
	return err
}

func (s *Service) ask(ctx context.Context, base string, r request, use func(io.ReadCloser) error) error {
	reply, err := s.open(ctx, base, r)
	if err != nil {
		return err
	}
	if reply.StatusCode == http.StatusOK {
		return use(reply.Body)
	}
	defer reply.Body.Close()
	return s.refusal(reply)
}

func unexpected(data []byte) error {
	switch {
	case bytes.Contains(data, []byte("This is standby RM")), bytes.Contains(data, []byte("no active RM")),
		bytes.Contains(data, []byte("Can not find any active RM")):
		return &Error{Kind: Standby}
	case bytes.HasPrefix(bytes.TrimSpace(data), []byte("<")):
		return &Error{Kind: Garbled, detail: "HTML instead of JSON"}
	}
	return &Error{Kind: Garbled, detail: "something other than the JSON expected"}
}

// Is reports whether err is a failed request of that kind.
func Is(err error, kind Kind) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Kind == kind
}
