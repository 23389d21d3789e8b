package kerberos

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/iana/nametype"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/types"

	"diag/internal/userfile"
)

// cachePath is the file in which kinit leaves its ticket.
func cachePath(conf *conf) (string, error) {
	usual := "FILE:/tmp/krb5cc_%{uid}"
	if runtime.GOOS == "darwin" {
		usual = "API:"
	}
	uid := strconv.Itoa(os.Getuid())
	expand := strings.NewReplacer(
		"%{uid}", uid,
		"%{euid}", uid,
		"%{USERID}", uid,
		"%{TEMP}", os.TempDir(),
		"%{username}", os.Getenv("USER"),
	)
	name := cmp.Or(os.Getenv("KRB5CCNAME"), expand.Replace(cmp.Or(conf.cache, usual)))
	kind, rest, typed := strings.Cut(name, ":")
	switch {
	case !typed || filepath.IsAbs(name):
		return name, nil
	case kind == "FILE", kind == "DIR" && strings.HasPrefix(rest, ":"):
		return strings.TrimPrefix(rest, ":"), nil
	case kind == "DIR":
		primary, _ := userfile.Text(filepath.Join(rest, "primary")) // absent until the first kinit
		return filepath.Join(rest, cmp.Or(strings.TrimSpace(primary), "tkt")), nil
	}
	return "", fmt.Errorf("the ticket cache is of the type %s, and diag reads only files; "+
		"type: export KRB5CCNAME=FILE:/tmp/krb5cc_%s; kinit", kind, uid)
}

// readCache returns the ticket that kinit got.
func readCache(conf *conf) (ticket, error) {
	path, err := cachePath(conf)
	if err != nil {
		return ticket{}, err
	}
	none := fmt.Errorf("there is no ticket in %s; run kinit, or give --keytab FILE", path)
	data, err := userfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(data) == 0 {
		return ticket{}, none
	}
	if err != nil {
		return ticket{}, fmt.Errorf("ticket cache: %w; set KRB5CCNAME to a file of your own, and run kinit", err)
	}

	var cache credentials.CCache
	if cache.Unmarshal(slices.Clip(data)) != nil {
		return ticket{}, fmt.Errorf("%s is not a ticket cache; correct KRB5CCNAME, and run kinit", path)
	}
	entry, ok := cache.GetEntry(types.NewPrincipalName(nametype.KRB_NT_SRV_INST, "krbtgt/"+cache.GetClientRealm()))
	if !ok {
		return ticket{}, none
	}
	t := ticket{owner: cache.GetClientCredentials(), key: entry.Key}
	if time.Now().After(entry.EndTime) {
		return ticket{}, fmt.Errorf("the ticket of %s expired at %s; run kinit",
			nameOf(t.owner), entry.EndTime.Format(time.DateTime+" MST"))
	}
	return t, t.Unmarshal(entry.Ticket)
}

// readKeytab returns a principal with its newest keys. The name may lack its realm, or be empty if the file holds only
// one principal.
func readKeytab(path, name string, conf *conf) (*credentials.Credentials, error) {
	data, err := userfile.Read(strings.TrimPrefix(path, "FILE:"))
	if err != nil {
		return nil, fmt.Errorf("keytab: %w", err)
	}
	table := keytab.New()
	if table.Unmarshal(data) != nil || len(table.Entries) == 0 { // the library's error quotes the keys
		return nil, fmt.Errorf("keytab: %s is empty, damaged or no keytab; `klist -k` should list its principals", path)
	}

	newest := map[string]uint32{}
	var held, matches []string
	for _, entry := range table.Entries {
		full := entry.Principal.String()
		newest[full] = max(newest[full], entry.KVNO)
		if slices.Contains(held, full) {
			continue
		}
		held = append(held, full)
		if name == "" || full == name || strings.HasPrefix(full, name+"@") {
			matches = append(matches, full)
		}
	}
	if local := name + "@" + conf.LibDefaults.DefaultRealm; slices.Contains(matches, local) {
		matches = []string{local}
	}
	switch {
	case len(matches) == 0:
		return nil, fmt.Errorf("keytab: %s has no key for the principal %s; it holds %s, so correct --principal",
			path, name, strings.Join(held, ", "))
	case len(matches) > 1:
		return nil, fmt.Errorf("keytab: %s holds several principals; choose one with --principal: %s",
			path, strings.Join(matches, ", "))
	}

	keys := keytab.New()
	for _, entry := range table.Entries {
		if entry.Principal.String() == matches[0] && entry.KVNO == newest[matches[0]] {
			keys.Entries = append(keys.Entries, entry)
		}
	}
	principal := keys.Entries[0].Principal
	return credentials.New(strings.Join(principal.Components, "/"), principal.Realm).WithKeytab(keys), nil
}
