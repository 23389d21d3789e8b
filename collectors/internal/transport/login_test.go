package transport

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"diag/internal/testkit"
)

// tickets stands in for Kerberos, which the lab tests against a KDC.
type tickets struct{ given, refused atomic.Int32 }

func (k *tickets) Token(context.Context, string) (string, error) {
	k.given.Add(1)
	return "Negotiate SECRET", nil
}
func (k *tickets) Refused(string)  { k.refused.Add(1) }
func (*tickets) Principal() string { return "etl@TEST" }

func newClient(t *testing.T, options Options) (*Client, *tickets) {
	if options.User, options.Concurrency = "me", 4; options.Timeout == 0 {
		options.Timeout = 10 * time.Second
	}
	c, kerberos := New(options), &tickets{}
	c.kerberos = kerberos
	t.Cleanup(c.Close)
	return c, kerberos
}

func serve(t *testing.T, handler http.HandlerFunc) string { return testkit.Serve(t, handler) }

func get(t *testing.T, s *Service) error { return s.JSON(t.Context(), "/ws/x", nil, "ok", new(bool)) }

func ok(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"ok":true}`) }

func challenge(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("WWW-Authenticate", "Negotiate")
	w.WriteHeader(http.StatusUnauthorized)
}

func redirect(code int, to string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, to+r.URL.Path, code) }
}

func wantFailure(t *testing.T, err error, kind Kind, parts ...string) {
	t.Helper()
	if !Is(err, kind) || strings.Contains(err.Error(), "SECRET") {
		t.Fatalf("error is %v, want kind %d and no secret", err, kind)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("error is %v, want one with %q", err, part)
		}
	}
}

// kerberized behaves as Hadoop's filter does, with a cookie that is good while it matches.
func kerberized(t *testing.T, cookie *string, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		valid := `hadoop.auth="` + *cookie + `"`
		if r.Header.Get("Authorization") != "" {
			w.Header().Add("Set-Cookie", valid+"; Path=/; HttpOnly")
		} else if r.Header.Get("Cookie") != valid {
			challenge(w, r)
			return
		}
		if r.URL.Query().Has("user.name") {
			t.Error("a simple name came with the ticket")
		}
		next(w, r)
	}
}

// stranger fails the test if it is sent a credential, and asks for one.
func stranger(t *testing.T, next http.HandlerFunc) string {
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		if seen := fmt.Sprint(r.Header, r.URL); strings.Contains(seen, "SECRET") || strings.Contains(seen, "user.name") {
			t.Errorf("a stranger saw %s", seen)
		}
		next(w, r)
	})
}

func password(base string) Options {
	return Options{Authorization: map[string]func() (string, error){base: func() (string, error) { return "Bearer SECRET", nil }}}
}

func TestEachServersCookieIsReusedUntilItExpires(t *testing.T) {
	c, kerberos := newClient(t, Options{})
	cookies := []string{"u=etl&p=etl@TEST&s=a/b+c=", "u=etl&s=other"}
	one := c.Service("one", "--one", []string{serve(t, kerberized(t, &cookies[0], ok))})
	two := c.Service("two", "--two", []string{serve(t, kerberized(t, &cookies[1], ok))})
	for i, want := range []int32{2, 2, 3, 3} {
		if i == 2 {
			cookies[0] = "renewed"
		}
		if a, b := get(t, one), get(t, two); a != nil || b != nil || kerberos.given.Load() != want {
			t.Fatalf("round %d: %v, %v, %d tokens, want %d", i, a, b, kerberos.given.Load(), want)
		}
	}
}

func TestARefusedTicketIsOfferedOnce(t *testing.T) {
	for remedy, page := range map[string]string{
		"NTP":           "<h2>GSSException: Failure unspecified at GSS-API level (Mechanism level: Clock skew too great (37))</h2>",
		"its keytab":    `{"message":"GSSException: Checksum failed for SECRET"}`,
		"auth_to_local": "",
	} {
		c, kerberos := newClient(t, Options{})
		err := get(t, c.Service("it", "--it", []string{serve(t, func(w http.ResponseWriter, r *http.Request) {
			challenge(w, r)
			fmt.Fprint(w, page)
		})}))
		if wantFailure(t, err, Unauthenticated, "etl@TEST", remedy); kerberos.given.Load() != 1 || kerberos.refused.Load() != 1 {
			t.Errorf("%d tokens, %d dropped", kerberos.given.Load(), kerberos.refused.Load())
		}
	}
}

func TestCredentialsStayWithTheirServer(t *testing.T) {
	t.Run("a DataNode gets no ticket or cookie", func(t *testing.T) {
		c, kerberos := newClient(t, Options{})
		nameNode := serve(t, kerberized(t, new("SECRET"), redirect(http.StatusTemporaryRedirect, stranger(t, challenge))))
		for range 2 {
			_, err := c.Service("it", "--it", []string{nameNode}).Stream(t.Context(), "/file", nil)
			wantFailure(t, err, Unauthenticated)
		}
		if kerberos.given.Load() != 1 {
			t.Errorf("%d tokens", kerberos.given.Load())
		}
	})
	t.Run("another configured server gets no password", func(t *testing.T) {
		other := stranger(t, ok)
		gateway := serve(t, redirect(http.StatusFound, other))
		c, _ := newClient(t, password(gateway))
		c.options.User = ""
		c.Service("other", "--other", []string{other})
		if err := get(t, c.Service("it", "--it", []string{gateway})); err != nil {
			t.Error(err)
		}
	})
	t.Run("a gateway's redirect to itself keeps it", func(t *testing.T) {
		gateway := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/file" {
				http.Redirect(w, r, "/data", http.StatusTemporaryRedirect)
			} else {
				fmt.Fprint(w, r.Header.Get("Authorization"))
			}
		})
		c, _ := newClient(t, password(gateway))
		file := testkit.Must(c.Service("it", "--it", []string{gateway}).Stream(t.Context(), "/file", nil))
		defer file.Close()
		if got := string(testkit.Must(io.ReadAll(file))); got != "Bearer SECRET" {
			t.Errorf("it got %q", got)
		}
	})
	t.Run("what is not Hadoop gets no ticket, and is not spoken of as Hadoop", func(t *testing.T) {
		c, _ := newClient(t, Options{})
		address := stranger(t, challenge)
		wantFailure(t, get(t, c.Other("Prometheus", "--prometheus", "--prometheus-auth-file", []string{address})), Unauthenticated, "give --prometheus-auth-file")
		wantFailure(t, get(t, c.Service("it", "--it", []string{serve(t, redirect(http.StatusFound, address))})), Astray, address)
		err := get(t, c.Other("the agent", "--agent", "--agent-auth-file", []string{serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(403) })}))
		if wantFailure(t, err, Denied); strings.Contains(strings.ToLower(err.Error()), "hadoop") || strings.Contains(err.Error(), "job") {
			t.Error(err)
		}
	})
	t.Run("HTTPS is not left", func(t *testing.T) {
		server := httptest.NewTLSServer(redirect(http.StatusTemporaryRedirect, serve(t, func(http.ResponseWriter, *http.Request) { t.Error("followed") })))
		defer server.Close()
		c, _ := newClient(t, trusting(server))
		_, err := c.Service("it", "--it", []string{server.URL}).Stream(t.Context(), "/file", nil)
		wantFailure(t, err, Astray, "leaves HTTPS")
	})
}

func TestErrorsRepeatNoCredential(t *testing.T) {
	echo := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprintf(w, `{"RemoteException":{"message":"bad %s"}}`, r.Header.Get("Authorization"))
	})
	c, _ := newClient(t, password(echo))
	wantFailure(t, get(t, c.Service("it", "--it", []string{echo})), Broken, "bad Bearer")
	for _, location := range []string{closed() + "/?delegation=SECRET", "http://bad host/?delegation=SECRET"} {
		_, err := c.Service("it", "--it", []string{serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", location)
			w.WriteHeader(http.StatusTemporaryRedirect)
		})}).Stream(Once(t.Context()), "/file", nil)
		wantFailure(t, err, Down)
	}
}

func TestKnoxIsAskedByItsOwnRoutes(t *testing.T) {
	echo := serve(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.URL.Path) })
	c, _ := newClient(t, Options{})
	for _, route := range [][3]string{
		{"/dw/resourcemanager", "/ws/v1/cluster/apps", "/v1/cluster/apps"},
		{"/dw/yarn", "/proxy/app/ws/v1/mapreduce", "/proxy/app/ws/v1/mapreduce"},
		{"/dw/jobhistory", "/jobhistory/logs/host", "/joblogs/host"},
		{"/dw/jobhistory", "/ws/v1/history", "/ws/v1/history"},
		{"/other", "/jobhistory/logs/host", "/jobhistory/logs/host"},
	} {
		if got, err := c.Service("it", "--it", []string{echo + route[0]}).Page(t.Context(), route[1], nil, 100); string(got) != route[0]+route[2] {
			t.Errorf("%v: asked for %s, %v", route, got, err)
		}
	}
}
