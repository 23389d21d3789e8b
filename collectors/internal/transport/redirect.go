package transport

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

const maxRedirects = 5

// route is where a request set out for, which all its hops carry in their context.
type route struct {
	service      *Service
	base, origin string
	// toDataNode lets the service send the request on to any host, which then gets no credentials.
	toDataNode bool
	// hop is where the last redirect led.
	hop string
}

type routeKey struct{}

func (c *Client) checkRedirect(next *http.Request, via []*http.Request) error {
	route, last, target := next.Context().Value(routeKey{}).(*route), via[len(via)-1].URL, origin(next.URL)
	next.Header.Del("Referer") // a DataNode's URL holds a token
	_, toHadoop := c.hadoop.Load(target)
	moved := next.Response.StatusCode == http.StatusTemporaryRedirect && target != origin(last)
	route.hop = target
	switch {
	case len(via) > maxRedirects:
		return &Error{Kind: Astray, detail: fmt.Sprintf("more than %d in a row", maxRedirects)}
	case moved && !route.toDataNode && route.service.isHadoop() && next.URL.Path == last.Path:
		route.hop = ""
		return &Error{Kind: Standby, detail: target}
	case last.Scheme == "https" && next.URL.Scheme != "https":
		return &Error{Kind: Astray, detail: "it leaves HTTPS"}
	case target == route.origin, toHadoop && route.service.isHadoop(), moved && route.toDataNode && origin(last) == route.origin:
		return nil
	}
	return &Error{Kind: Astray, detail: "not a configured address"}
}

func origin(u *url.URL) string {
	port := cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	return u.Scheme + "://" + strings.ToLower(u.Hostname()) + ":" + port
}
