package mask

import (
	"regexp"
	"strings"
)

const (
	hidden = "****"
	// A value in quotes may hold spaces, and its closing quote may have been cut off.
	quoted = `(?:'(?:[^'\\\n]|\\.)*'?|"(?:[^"\\\n]|\\.)*"?)`
	// betweenArguments is a space, or what a list has in its place.
	betweenArguments = `(?:['"]?,\s*['"]?|\s+)`
	// sameCommand passes over a client's other arguments.
	sameCommand = `(?:[^|;&\n]|[;&][^\s&])*?`
	argument    = `(?:` + quoted + `|[^\s'"]*[^\s'",\]])`
)

// unnamed are the secrets that their place gives away.
var unnamed = []replacement{
	// A password may hold an @ too, so it ends at the last before the host.
	hide(`(://[^\s/:@]+:)[^\s'"]+@`, hidden+"@", "://").unless(`^://[^:]+:\d+/`),
	hide(`(?i)(%3A%2F%2F[\w.-]+%3A)[^\s&]+%40`, hidden+"%40", "%40"),
	hide(`(jdbc:oracle:\w+:[^\s/@]+/)\S+@`, hidden+"@", "jdbc:oracle"),
	// Oracle's user/password@db, which is neither a path nor a Kerberos principal.
	hide(`((?:^|[\s='"(])[A-Za-z][\w$#]*/)[^\s/'"]+(@/{0,2}[\w.-]+)`, hidden+"${2}", "@").
		unless(`@[A-Z\d-]+\.[A-Z\d.-]+$|/(?:_HOST|localhost|[\w-]+(?:\.[\w-]+){2,}|\d+\.[\d.]+)@|\b(?:HTTP|krbtgt)/`),
	hide(`(\b(?:sqlplus|sqlldr|expdp|impdp)\b`+sameCommand+`[\s=][\w$#]+/)[^\s/@*]+`, hidden, "sql", "pdp"),
	hide(`(?i)(\bauthorization['"]?\s*[:=,]\s*['"]?(?:basic|bearer|negotiate|token) )[^\s'"]+`, hidden,
		"authorization"),
	hide(`(\bBearer )[\w.~+/=-]{16,}`, hidden, "bearer "),
	hide(`(?i)(\bidentified by\s+)(?:`+quoted+`|[^\s;]+)`, "'"+hidden+"'", "identified by"),
	hide(`(?i)(\baes_(?:en|de)crypt\((?:[^()]|\([^()]*\))*,\s*)`+quoted, "'"+hidden+"'", "aes_"),
	hide(`()\b(?:AKIA|ASIA)[A-Z0-9]{16}\b`, hidden, "akia", "asia"),

	optionOf(`beeline|jdbc:hive2|mysql\w*|mariadb|mongo\w*|sshpass|cqlsh|docker login`, `-p`+betweenArguments+`?`,
		"beeline", "hive2", "mysql", "mariadb", "mongo", "sshpass", "cqlsh", "docker"),
	optionOf(`sqlcmd|bcp|isql|osql`, `-P`+betweenArguments+`?`, "sql", "bcp"),
	optionOf(`redis-cli`, `-a`+betweenArguments, "redis-cli"),
	optionOf(`ldap\w+|vsql`, `-w`+betweenArguments, "ldap", "vsql"),
	optionOf(`curl|wget`, `(?:-u|-U|--user|--proxy-user)(?:=|`+betweenArguments+`)?['"]?[^\s:'"]+:`, "curl", "wget"),
}

// optionOf hides the value of a client's option.
func optionOf(clients, option string, hints ...string) replacement {
	return hide(`(\b(?:`+clients+`)\b`+sameCommand+`[\s'"]`+option+`)`+argument, hidden, hints...)
}

var privateKey = regexp.MustCompile(`(?s)(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----).*?(-----END [A-Z ]+-----|\z)`)

// Secrets masks passwords, keys and tokens in free text. Its time is linear in the text's length.
func Secrets(text string) string {
	if strings.Contains(text, "PRIVATE KEY") {
		text = privateKey.ReplaceAllString(text, "${1}"+hidden+"${2}")
	}
	return replace(hideNamed(text), unnamed)
}
