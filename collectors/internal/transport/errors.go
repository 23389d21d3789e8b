package transport

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Kind is why a request failed.
type Kind int

// The kinds of failure. A later one got further, and says more.
const (
	Unconfigured Kind = iota
	Down
	Standby
	Silent
	NotFound
	// Denied is a known user without the right, and Unauthenticated one who could not log in.
	Denied
	Unauthenticated
	// Insecure is a TLS connection that one side would not make.
	Insecure
	// Astray is a redirect that may not be followed.
	Astray
	Garbled
	Broken
)

// Error is a failed request. Its text gives the cause and the next step.
type Error struct {
	Kind    Kind
	service *Service
	address string
	// hop is the other server that the service redirected to, if the failure came after that.
	hop string
	// detail is the server's words or, for Unauthenticated and Insecure, the cause and the next step. For Standby it is
	// the active server, if known.
	detail string
}

func (e *Error) Error() string {
	// A proxy that was meant for the internet fails in many ways, none of which names it.
	if address, err := url.Parse(cmp.Or(e.hop, e.address)); err == nil && slices.Contains([]Kind{Down, Silent, Denied, Garbled, Broken}, e.Kind) {
		if proxy, _ := http.ProxyFromEnvironment(&http.Request{URL: address}); proxy != nil {
			return fmt.Sprintf("%s. The request went through the proxy %s; if it should not, list the server in NO_PROXY", e.words(), proxy.Host)
		}
	}
	return e.words()
}

func (e *Error) words() string {
	s := cmp.Or(e.service, &Service{client: &Client{}})
	server := fmt.Sprintf("%s at %s", s.name, e.address)
	if e.hop != "" {
		server += " redirected to " + e.hop + ", which"
	}
	switch e.Kind {
	case Unconfigured:
		if !s.isHadoop() {
			return fmt.Sprintf("no address is known for %s; give %s URL", s.name, s.flag)
		}
		return fmt.Sprintf("no address is known for %s; give %s URL, or point --hadoop-conf at the cluster's conf folder", s.name, s.flag)
	case Down:
		return fmt.Sprintf("%s cannot be reached (%s); check that it runs, or correct %s", server, e.detail, s.flag)
	case Astray:
		return fmt.Sprintf("%s was not followed (%s); check that %s names its web address, and not a login page", server, e.detail, s.flag)
	case Silent:
		return server + " did not answer in time; try again, or raise --timeout"
	case Standby:
		switch {
		case len(s.bases) > 1 && e.detail == "":
			return fmt.Sprintf("%s is a standby, and no other in %s is active; try again when the failover has ended", server, s.flag)
		case e.detail != "":
			server += ", which points to " + e.detail + ","
		}
		return fmt.Sprintf("%s is a standby; give the active one, or both with a comma between, in %s", server, s.flag)
	case NotFound:
		return fmt.Sprintf("%s has no such thing (%s)", server, e.detail)
	case Denied:
		return fmt.Sprintf("%s denied access (%s); %s", server, e.detail, s.whoMay(e.address))
	case Unauthenticated:
		return server + " denied access: " + e.detail
	case Insecure:
		return server + " " + e.detail
	case Garbled:
		return fmt.Sprintf("%s answered with %s; check that %s names its web address and not a proxy or login page", server, e.detail, s.flag)
	default:
		return fmt.Sprintf("%s failed (%s); try again, and see its log if it goes on", server, e.detail)
	}
}

// whoMay is the next step after a denial.
func (s *Service) whoMay(base string) string {
	const lists = "must own the job, be in its mapreduce.job.acl-view-job, or be in mapreduce.cluster.administrators and yarn.admin.acl"
	switch {
	case !s.isHadoop():
		return "ask its administrator for access"
	case s.client.options.Authorization[base] != nil:
		return "the gateway must admit the user in " + gatewayAuth + ", who " + lists
	case s.client.Principal() != "":
		return s.client.Principal() + " " + lists
	}
	return "run as the job's owner or an administrator (--hadoop-user)"
}

func classify(err error) *Error {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure
	}
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return &Error{Kind: Garbled, detail: fmt.Sprintf("more than the limit of %d MB", tooLarge.Limit>>20)}
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // the URL repeats the address, and may hold credentials
	}
	if errors.Is(err, errSilent) {
		return &Error{Kind: Silent}
	}
	if fault := tlsFault(err); fault != "" {
		return &Error{Kind: Insecure, detail: fault}
	}
	// Go quotes a Location that it cannot parse, and a DataNode's holds a token.
	detail, _, _ := strings.Cut(err.Error(), ` header "`)
	return &Error{Kind: Down, detail: detail}
}
