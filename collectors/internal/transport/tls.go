package transport

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

const onlyTLS = "speaks only TLS; write its address with https://"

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
