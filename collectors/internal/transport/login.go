package transport

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
)

const (
	authCookie = "hadoop.auth"
	simpleUser = "user.name"
)

// negotiator is a kerberos.Client.
type negotiator interface {
	Token(ctx context.Context, host string) (string, error)
	Refused(host string)
	Principal() string
}

// login adds credentials below the redirects, so that each hop gets only those that are meant for its server.
type login struct {
	patience
	client *Client
	// cookies are kept by origin. A jar would mix up two daemons on one host, which sign with different secrets.
	cookies sync.Map
}

func (l *login) RoundTrip(request *http.Request) (*http.Response, error) {
	route, here := request.Context().Value(routeKey{}).(*route), origin(request.URL)
	if secret := l.client.options.Authorization[route.base]; secret != nil && here == route.origin {
		value, err := secret()
		if err != nil {
			return nil, &Error{Kind: Unauthenticated, detail: err.Error()}
		}
		return l.patience.RoundTrip(signed(request, "Authorization", value))
	}
	if _, ok := l.client.hadoop.Load(here); !ok || !route.service.isHadoop() {
		return l.patience.RoundTrip(request)
	}
	first := request
	if cookie, ok := l.cookies.Load(here); ok {
		first = signed(request, "Cookie", cookie.(string))
	}
	reply, err := l.patience.RoundTrip(first)
	if err != nil || reply.StatusCode != http.StatusUnauthorized || !offersKerberos(reply) {
		return reply, err
	}
	_, _ = io.CopyN(io.Discard, reply.Body, 1<<16) // so that the connection can be used again
	_ = reply.Body.Close()
	l.cookies.Delete(here)
	return l.negotiate(request)
}

func (l *login) negotiate(request *http.Request) (*http.Response, error) {
	kerberos, host := l.client.kerberos, request.URL.Hostname()
	token, err := kerberos.Token(request.Context(), host)
	if err != nil {
		return nil, &Error{Kind: Unauthenticated, detail: "it wants Kerberos, but " + err.Error()}
	}
	reply, err := l.patience.RoundTrip(signed(request, "Authorization", token))
	if err != nil {
		return nil, err
	}
	for _, cookie := range slices.Backward(reply.Cookies()) {
		if cookie.Name == authCookie && cookie.Value != "" {
			l.cookies.Store(origin(request.URL), authCookie+`="`+cookie.Value+`"`)
			return reply, nil
		}
	}
	if failure := refusedTicket(reply, kerberos.Principal()); failure != nil {
		kerberos.Refused(host)
		return nil, failure
	}
	return reply, nil
}

func offersKerberos(reply *http.Response) bool {
	return strings.Contains(strings.ToLower(strings.Join(reply.Header.Values("WWW-Authenticate"), ",")), "negotiate")
}

// signed copies a request with a credential, and without the simple name, which Hadoop refuses if it is another user's.
func signed(request *http.Request, header, value string) *http.Request {
	request = request.Clone(request.Context())
	request.Header.Set(header, value)
	if query, _ := url.ParseQuery(request.URL.RawQuery); query.Has(simpleUser) {
		query.Del(simpleUser)
		request.URL.RawQuery = query.Encode()
	}
	return request
}
