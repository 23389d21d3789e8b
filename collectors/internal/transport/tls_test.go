package transport

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func trusting(server *httptest.Server) Options {
	return Options{CAs: []*x509.Certificate{server.Certificate()}}
}

func serveTLS(t *testing.T, config *tls.Config) *httptest.Server {
	server := httptest.NewUnstartedServer(http.HandlerFunc(ok))
	server.TLS, server.Config.ErrorLog = config, log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server
}

func TestTLSFaultsAreNamed(t *testing.T) {
	server := serveTLS(t, nil)
	strict := serveTLS(t, &tls.Config{ClientAuth: tls.RequireAnyClientCert})
	old := serveTLS(t, &tls.Config{MinVersion: tls.VersionTLS10, MaxVersion: tls.VersionTLS10})
	ask := func(options Options, address string) error {
		c, _ := newClient(t, options)
		return get(t, c.Service("it", "--it", []string{address}))
	}
	trust := trusting(server)
	wantFailure(t, ask(Options{}, server.URL), Insecure, "unknown CA", "--ca-file")
	wantFailure(t, ask(trust, strings.Replace(server.URL, "127.0.0.1", "localhost", 1)), Insecure, "another name")
	wantFailure(t, ask(trust, strings.Replace(server.URL, "https", "http", 1)), Insecure, "with https://")
	wantFailure(t, ask(trust, strings.Replace(serve(t, ok), "http", "https", 1)), Insecure, "with http://")
	wantFailure(t, ask(trust, old.URL), Insecure, "TLS 1.2")
	wantFailure(t, ask(trust, strict.URL), Insecure, "--cert-file")

	c, _ := newClient(t, trust)
	c.rest.GetClient().Transport.(*login).TLSClientConfig.Time = func() time.Time { return server.Certificate().NotAfter.Add(time.Hour) }
	wantFailure(t, get(t, c.Service("it", "--it", []string{server.URL})), Insecure, "expired", "renewed")

	trust.Certificate = func() (*tls.Certificate, error) { return &server.TLS.Certificates[0], nil }
	if err := ask(trust, strict.URL); err != nil {
		t.Error(err)
	}
}
