package transport

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"regexp"
	"strings"

	"diag/collectors/internal/kerberos"
)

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
	case code == http.StatusBadRequest && strings.Contains(string(data), "HTTP request") && strings.Contains(string(data), "HTTPS"):
		return &Error{Kind: Insecure, detail: onlyTLS}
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
	case s.isHadoop():
		return fmt.Sprintf("it wants a password or token; give %s FILE, with the address in --gateway or %s", s.authFlag, s.flag)
	}
	return "it wants a password or token; give " + s.authFlag + " FILE"
}

var gssFailure = regexp.MustCompile(`GSSException[^<"\n]*`)

// refusedTicket is nil unless the reply says that the server did not take the token.
func refusedTicket(reply *http.Response, principal string) *Error {
	if reply.StatusCode != http.StatusUnauthorized && reply.StatusCode != http.StatusForbidden {
		return nil
	}
	page, _ := io.ReadAll(io.LimitReader(reply.Body, maxRefusalBytes))
	_ = reply.Body.Close()
	if reply.Body = io.NopCloser(bytes.NewReader(page)); bytes.Contains(page, []byte("RemoteException")) {
		return nil // the service's own answer, from behind the login
	}
	why := quotable(cmp.Or(html.UnescapeString(string(gssFailure.Find(page))), "HTTP "+reply.Status), reply.Request)
	next := "its keytab may lack the newest key of HTTP/" + reply.Request.URL.Hostname() + ", or hadoop.security.auth_to_local a rule for this user"
	switch {
	case strings.Contains(why, "Failed to find any Kerberos"): // Hadoop 2.7 goes by the host in the URL
		next = "name the server as its HTTP principal does"
	case strings.Contains(why, "Clock skew"), strings.Contains(why, "not yet valid"):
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
