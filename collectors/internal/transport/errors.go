package transport

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
)

// Kind is why a request failed.
type Kind int

// The kinds of failure.
const (
	Unconfigured Kind = iota
	Down
	Silent
	Standby
	NotFound
	Denied
	NeedsKerberos
	Garbled
	Broken
)

// Error is a failed request. Its text gives the cause and the next step.
type Error struct {
	Kind                           Kind
	service, flag, address, detail string
}

func (e *Error) Error() string {
	server := fmt.Sprintf("%s at %s", e.service, e.address)
	switch e.Kind {
	case Unconfigured:
		return fmt.Sprintf("no address is known for %s; give %s URL, or point --hadoop-conf at the cluster's conf folder", e.service, e.flag)
	case Down:
		return fmt.Sprintf("%s cannot be reached (%s); check that it runs, or correct %s", server, e.detail, e.flag)
	case Silent:
		return server + " did not answer in time; try again, or raise --timeout"
	case Standby:
		return fmt.Sprintf("%s is a standby; give the active one, or both with a comma between, in %s", server, e.flag)
	case NotFound:
		return fmt.Sprintf("%s has no such thing (%s)", server, e.detail)
	case Denied:
		return fmt.Sprintf("%s denied access (%s); run as the job's owner or an administrator (--hadoop-user)", server, e.detail)
	case NeedsKerberos:
		return server + " denied access: it wants Kerberos, which diag cannot use; copy the job's .jhist and give that instead"
	case Garbled:
		return fmt.Sprintf("%s answered with %s; check that %s names its web address and not a proxy or login page", server, e.detail, e.flag)
	default:
		return fmt.Sprintf("%s failed (%s); try again, and see its log if it goes on", server, e.detail)
	}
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
	return &Error{Kind: Down, detail: err.Error()}
}

// maxDetail keeps a server's message to a line or two.
const maxDetail = 200

func refusal(reply *http.Response) *Error {
	var body struct {
		RemoteException struct{ Exception, Message string }
	}
	_ = json.NewDecoder(io.LimitReader(reply.Body, 1<<20)).Decode(&body) // many errors have no JSON body
	remote := body.RemoteException
	message, _, _ := strings.Cut(remote.Message, "\n")
	failure := &Error{Kind: Broken, detail: cmp.Or(fmt.Sprintf("%.*s", maxDetail, message), "HTTP "+reply.Status)}
	switch code := reply.StatusCode; {
	case remote.Exception == "StandbyException", code == http.StatusTemporaryRedirect:
		failure.Kind = Standby
	case strings.HasPrefix(reply.Header.Get("WWW-Authenticate"), "Negotiate"):
		failure.Kind = NeedsKerberos
	case code == http.StatusNotFound:
		failure.Kind = NotFound
	// The history server wraps its 401 in a 500.
	case code == http.StatusUnauthorized, code == http.StatusForbidden, remote.Exception == "WebApplicationException":
		failure.Kind = Denied
	}
	return failure
}
