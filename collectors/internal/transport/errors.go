package transport

import (
	"cmp"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"diag/collectors/internal/kerberos"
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
		if strings.HasPrefix(e.detail, "proxy") {
			return fmt.Sprintf("%s cannot be reached (%s); correct HTTPS_PROXY or HTTP_PROXY, or list the server in NO_PROXY", server, e.detail)
		}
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

func tlsFault(err error) string {
	text := err.Error()
	if unknown, ok := errors.AsType[x509.UnknownAuthorityError](err); ok && unknown.Cert != nil {
		return fmt.Sprintf("has a certificate from an unknown CA, %q; give that CA's certificate with --ca-file FILE", unknown.Cert.Issuer)
	}
	if mismatch, ok := errors.AsType[x509.HostnameError](err); ok {
		return fmt.Sprintf("has a certificate for another name (%v); use a name that it lists, or have it issued again with this one", mismatch)
	}
	switch {
	case strings.Contains(text, "failed to verify certificate"):
		return fmt.Sprintf("has a certificate that is not valid (%v); check this machine's clock and --ca-file, or have it renewed", err)
	case strings.Contains(text, "remote error: tls:") && strings.Contains(text, "certificate"):
		return fmt.Sprintf("wants a client certificate that it trusts (%v); give one with --cert-file and --key-file", err)
	case strings.Contains(text, "tls: handshake failure"), strings.Contains(text, "protocol version"):
		return fmt.Sprintf("ended the TLS handshake (%v); it must offer TLS 1.2 or later (hadoop.ssl.enabled.protocols), and may want --cert-file", err)
	case errors.Is(err, http.ErrSchemeMismatch), strings.Contains(text, "does not look like a TLS handshake"):
		return "does not speak TLS; write its address with http://"
	case strings.Contains(text, `malformed HTTP response "\x15\x03`):
		return "speaks only TLS; write its address with https://"
	}
	return ""
}

const (
	// maxDetail keeps a server's message to a line or two.
	maxDetail       = 200
	maxRefusalBytes = 1 << 20
)

func (s *Service) refusal(reply *http.Response) *Error {
	var body struct {
		RemoteException struct{ Exception, Message string }
	}
	data, _ := io.ReadAll(io.LimitReader(reply.Body, maxRefusalBytes))
	_ = json.Unmarshal(data, &body) // many errors have no JSON body
	remote := body.RemoteException
	failure := &Error{Kind: Broken, detail: quotable(cmp.Or(remote.Message, "HTTP "+reply.Status), reply.Request)}
	sent := reply.Request.Header.Get("Authorization")
	switch code := reply.StatusCode; {
	case strings.Contains(remote.Exception+remote.Message, "StandbyException"), code == http.StatusTemporaryRedirect:
		return &Error{Kind: Standby}
	case code == http.StatusNotFound:
		failure.Kind = NotFound
	case code == http.StatusProxyAuthRequired:
		return &Error{Kind: Down, detail: "proxy authentication is required"}
	case code == http.StatusBadRequest && strings.Contains(string(data), "HTTP request") && strings.Contains(string(data), "HTTPS"):
		return &Error{Kind: Insecure, detail: "speaks only TLS; write its address with https://"}
	case code == http.StatusUnauthorized && remote.Exception == "" && (!s.isHadoop() || sent != "" || reply.Header.Get("WWW-Authenticate") != ""):
		return &Error{Kind: Unauthenticated, detail: s.passwordAdvice(sent != "", reply)}
	// WebHDFS gives every IOException a 403.
	case remote.Exception == "IOException", remote.Exception == "RetriableException":
	case remote.Exception == "WebApplicationException": // the history server wraps its 401 in a 500
		return &Error{Kind: Denied, detail: "by the job's access list"}
	case code == http.StatusUnauthorized, code == http.StatusForbidden:
		failure.Kind = Denied
	}
	return failure
}

func (s *Service) passwordAdvice(sent bool, reply *http.Response) string {
	switch {
	case s.authFlag == "":
		return "it wants a login, which diag has none for; check " + s.flag
	case sent && offersKerberos(reply) && s.isHadoop():
		return "it wants Kerberos, not a password; leave out " + s.authFlag
	case sent:
		return "it refused the password or token; correct " + s.authFlag + ", or its variable"
	}
	return "it wants a password or token; give " + s.authFlag + " FILE"
}

var gssFailure = regexp.MustCompile(`GSSException[^<\n]*`)

// refusedTicket is nil unless the reply says that the server did not take the token.
func refusedTicket(reply *http.Response, principal string) *Error {
	code := reply.StatusCode
	if code != http.StatusUnauthorized && code != http.StatusForbidden || strings.Contains(reply.Header.Get("Content-Type"), "json") {
		return nil
	}
	page, _ := io.ReadAll(io.LimitReader(reply.Body, maxRefusalBytes))
	why := quotable(cmp.Or(html.UnescapeString(string(gssFailure.Find(page))), "HTTP "+reply.Status), reply.Request)
	next := "its keytab may lack the newest key of HTTP/" + reply.Request.URL.Hostname() + ", or hadoop.security.auth_to_local a rule for this user"
	if strings.Contains(why, "Clock skew") || strings.Contains(why, "not yet valid") {
		next = "the clock skew between this machine and the server is too great; " + kerberos.SkewAdvice
	}
	return &Error{Kind: Unauthenticated, detail: fmt.Sprintf("it refused the ticket of %s (%s); %s", principal, why, next)}
}

// quotable is the first line of a server's message, without any credential that it repeats from the request.
func quotable(message string, request *http.Request) string {
	_, token, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	_, password, _ := request.BasicAuth()
	cookie := strings.Trim(strings.TrimPrefix(request.Header.Get("Cookie"), authCookie+"="), `"`)
	for _, secret := range []string{token, password, cookie, request.URL.Query().Get("delegation")} {
		if secret != "" {
			message = strings.ReplaceAll(message, secret, "***")
		}
	}
	message, _, _ = strings.Cut(message, "\n")
	return fmt.Sprintf("%.*s", maxDetail, message)
}
