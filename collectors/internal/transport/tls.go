package transport

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
)

const onlyTLS = "speaks only TLS; write its address with https://"

// pools are the connections. Go refuses a certificate that has its host only as the common name, which Java accepts and
// keytool makes by default, so hosts that have shown one get a pool that verifies that name instead.
type pools struct {
	usual, byCommonName *http.Transport
	commonNames         sync.Map
}

func newPools(o Options) *pools {
	usual := http.DefaultTransport.(*http.Transport).Clone()
	usual.MaxConnsPerHost, usual.MaxIdleConnsPerHost, usual.TLSClientConfig = o.Concurrency, o.Concurrency, o.tls()
	p := &pools{usual: usual, byCommonName: usual.Clone()}
	config := p.byCommonName.TLSClientConfig
	config.InsecureSkipVerify = true // VerifyConnection does all of it
	config.VerifyConnection = func(state tls.ConnectionState) error {
		leaf := state.PeerCertificates[0]
		options := x509.VerifyOptions{Roots: config.RootCAs, Intermediates: x509.NewCertPool()}
		for _, issuer := range state.PeerCertificates[1:] {
			options.Intermediates.AddCert(issuer)
		}
		if _, err := leaf.Verify(options); err != nil {
			return &tls.CertificateVerificationError{Err: err}
		}
		if namesOnly(leaf, state.ServerName) {
			return nil
		}
		return leaf.VerifyHostname(state.ServerName)
	}
	return p
}

// namesOnly reports whether a certificate has the host as its common name, and no other names.
func namesOnly(leaf *x509.Certificate, host string) bool {
	named := x509.Certificate{DNSNames: []string{leaf.Subject.CommonName}}
	return host != "" && len(leaf.DNSNames)+len(leaf.IPAddresses) == 0 && named.VerifyHostname(host) == nil
}

func (p *pools) RoundTrip(request *http.Request) (*http.Response, error) {
	if _, known := p.commonNames.Load(request.URL.Host); !known {
		reply, err := p.usual.RoundTrip(request)
		if mismatch, ok := errors.AsType[x509.HostnameError](err); !ok || !namesOnly(mismatch.Certificate, mismatch.Host) {
			return reply, err
		}
		p.commonNames.Store(request.URL.Host, true)
	}
	return p.byCommonName.RoundTrip(request)
}

func (p *pools) CloseIdleConnections() {
	p.usual.CloseIdleConnections()
	p.byCommonName.CloseIdleConnections()
}

func (o Options) tls() *tls.Config {
	config := &tls.Config{}
	if len(o.CAs) > 0 {
		system, _ := x509.SystemCertPool() // a container may have none
		config.RootCAs = cmp.Or(system, x509.NewCertPool())
	}
	for _, ca := range o.CAs {
		config.RootCAs.AddCert(ca)
	}
	if o.Certificate != nil {
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return o.Certificate() }
	}
	return config
}

// tlsFault gives the cause and the next step, or nothing for an error of another sort.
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
		return onlyTLS
	}
	return ""
}
