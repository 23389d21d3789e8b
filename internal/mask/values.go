package mask

import (
	"regexp"
	"strings"
)

// quote is plain, escaped any number of times, or written for XML or a URL.
const quote = `(?:\\*["']|&quot;|&apos;|&#3[49];|%2[27])`

var (
	// inElement is the XML between a name and its value, which ends at the next tag.
	inElement = regexp.MustCompile(`^(?:>|\s*</(?:name|key|arg|argument)>\s*<(?:value|arg|argument)>)` +
		`\s*(?:<!\[CDATA\[)?`)
	// separator is an assignment, the comma of a list, or only space. An option's value may be on the next line.
	separator = regexp.MustCompile(
		`^(` + quote + `)?(?:[ \t]*(=>|:=|[=:,]|%3[ADad])[ \t]*|[ \t]+value=|([ \t]+|\r?\n\s*))` +
			`(` + quote + `)?`,
	)
	// bareEnd is where a value without quotes ends. It may hold "&", "," and ";" unless another name follows them.
	bareEnd = regexp.MustCompile(`\s|\\n|[&;,]+(?:amp;)?[\w.-]+=|%26[\w.-]+%3[Dd]|</|` +
		`(?:` + quote + `|[;,)\]}])+(?:\s|$|` + quote + `|:)|$`)
	// noValue is what a setting or a message has in a secret's place.
	noValue = regexp.MustCompile(`^(?i:true|false|null|none|yes|no|\?|\*+|\$\{.*|--\w.*)$`)
	// word is what prose, SQL and Java's class names are made of.
	word = regexp.MustCompile(
		`^\(?(?:[A-Z]?[a-z]+|[A-Z_]+|\d{1,3}|(?:[a-z]+\.){2,}[A-Z][\w$]*)(?:'[a-z]+)?[.:?!]*$|^[^\w]*$|^\(`,
	)
	column        = regexp.MustCompile(`^\w+\.\w+$`)
	qualifiedName = regexp.MustCompile(`^[a-z_]\w*\.[a-z_]\w*$`)
	className     = regexp.MustCompile(`(?:^|\.)[A-Z][a-z]+[A-Z]\w*$`)
)

// maxValueBytes is longer than any token.
const maxValueBytes = 8 << 10

// valueAfter finds the secret in the text after its name.
func valueAfter(name string, level secrecy, rest string) (from, to int, found bool) {
	rest = rest[:min(len(rest), maxValueBytes)]
	if tags := inElement.FindString(rest); tags != "" {
		value, _, _ := strings.Cut(rest[len(tags):], "<")
		value = strings.TrimRight(value, " \t\r\n")
		end := len(tags) + len(value)
		return len(tags), end, value != "" && strings.HasPrefix(strings.TrimSpace(rest[end:]), "</")
	}

	parts := separator.FindStringSubmatch(rest)
	if parts == nil {
		return 0, 0, false
	}
	closesName, sign, space, opens := parts[1], parts[2], parts[3], parts[4]
	from = len(parts[0])
	value := rest[from:]
	if opens != "" {
		value = untilClosed(value, opens)
	} else {
		value = value[:bareEnd.FindStringIndex(value)[0]]
	}

	isOption := strings.HasPrefix(name, "-") && !strings.HasPrefix(name, "-D")
	switch {
	case value == "", noValue.MatchString(value):
	case isOption:
		found = true
	case sign == ",":
		found = closesName != "" && opens != "" && level == surelySecret && strings.ContainsAny(name, ".-")
	case strings.Contains(space, "\n"):
	case opens != "":
		found = sign != "" || level == surelySecret || closesName != ""
	case space != "":
		found = level == surelySecret && !word.MatchString(value) && !className.MatchString(name) &&
			!qualifiedName.MatchString(value) && !strings.Contains(value, "/") && !strings.HasPrefix(value, "-")
	case sign == ":":
		found = level == surelySecret && !className.MatchString(name) || !word.MatchString(value) && closesName == "" &&
			!className.MatchString(name) || closesName != "" && level == surelySecret
	default:
		found = !column.MatchString(name) || !column.MatchString(value) || secrecyOf(value) == noSecret
	}
	return from, from + len(value), found
}

// untilClosed ends at the same quote or, if that was cut off, at the end of the line.
func untilClosed(text, opens string) string {
	text, _, _ = strings.Cut(text, "\n")
	for at := 0; at < len(text); at++ {
		if strings.HasPrefix(text[at:], opens) {
			return text[:at]
		}
		if text[at] == '\\' {
			at++
		}
	}
	return text
}
