// Package truststore reads certificates to trust, in the forms that Hadoop sites keep them.
package truststore

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"

	"golang.org/x/crypto/cryptobyte"
	"software.sslmate.com/src/go-pkcs12"

	"diag/internal/userfile"
)

// Read returns the certificates in a PEM, DER, JKS or PKCS #12 file. Only the last needs the password.
func Read(path, password string) ([]*x509.Certificate, error) {
	data, err := userfile.Read(path)
	if err != nil {
		return nil, err
	}
	der := fromJKS(data)
	text, _ := userfile.PEM(path) // it was just read, and need not be text
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			der = append(der, block.Bytes)
		}
	}
	var certificates []*x509.Certificate
	for _, encoded := range append(der, data) {
		if certificate, err := x509.ParseCertificate(encoded); err == nil { // old stores hold some that Go refuses
			certificates = append(certificates, certificate)
		}
	}
	if len(certificates) == 0 {
		certificates, err = pkcs12.DecodeTrustStore(data, password)
	}
	switch {
	case errors.Is(err, pkcs12.ErrIncorrectPassword):
		return nil, fmt.Errorf("%s needs a password; give the CA as PEM, which `keytool -list -rfc -keystore FILE` prints", path)
	case len(certificates) == 0:
		return nil, fmt.Errorf("%s holds no certificate in PEM, DER or JKS form", path)
	}
	return certificates, nil
}

var jksMagic = []byte{0xfe, 0xed, 0xfe, 0xed, 0, 0, 0, 2}

// fromJKS returns the certificates in a Java key store, where they are not encrypted.
func fromJKS(data []byte) (der [][]byte) {
	const privateKey, timeBytes = 1, 8
	rest, ok := bytes.CutPrefix(data, jksMagic)
	in := cryptobyte.String(rest)
	var entries, kind, size uint32
	var name cryptobyte.String
	var field []byte
	readField := func() bool { return in.ReadUint32(&size) && in.ReadBytes(&field, int(size)) }
	for ok = ok && in.ReadUint32(&entries); ok && entries > 0; entries-- {
		chain := uint32(1)
		ok = in.ReadUint32(&kind) && in.ReadUint16LengthPrefixed(&name) && in.Skip(timeBytes) &&
			(kind != privateKey || readField() && in.ReadUint32(&chain))
		for ; ok && chain > 0; chain-- {
			if ok = in.ReadUint16LengthPrefixed(&name) && readField(); ok && kind != privateKey {
				der = append(der, field)
			}
		}
	}
	return der
}
