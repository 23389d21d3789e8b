package risk

import (
	"fmt"
	"slices"
	"strings"
)

const (
	maxDecimalDigits = 38
	bigintDigits     = 19

	textCaveat = "Keys then match as text: '007', '7.0' and ' 7' no longer match 7. " +
		"If the strings can be written so, cast the string to BIGINT instead."
	wholeCaveat   = "The plan does not show every key's type: this is right if the number is an integer."
	decimalCaveat = "Keys then match as exact decimals; a value with too many digits for that type matches nothing."
)

func isText(typ string) bool {
	return typ == "string" || strings.HasPrefix(typ, "varchar") || strings.HasPrefix(typ, "char")
}

// decimalDigits returns a decimal type's precision and scale, or zeros.
func decimalDigits(typ string) (precision, scale int) {
	if _, err := fmt.Sscanf(typ, "decimal(%d,%d)", &precision, &scale); err != nil {
		return 0, 0
	}
	return precision, scale
}

func cast(sql, typ string) string { return "CAST(" + sql + " AS " + typ + ")" }

func (k key) floating() bool { return !k.ToDouble || k.Type == "float" || k.Type == "double" }

// recast returns a pair's condition without double keys. With exact, it keeps
// all digits of an integer or decimal even if the other key is a double.
func (p keyPair) recast(exact bool) (condition string, caveats []string) {
	write := func(each func(key) string) string { return each(p[0]) + " = " + each(p[1]) }
	floating := p[0].floating() || p[1].floating()
	if floating && !exact {
		// Each double has its own text, so the same rows match.
		return write(func(k key) string {
			if k.ToDouble {
				return cast(cast(k.sql, "DOUBLE"), "STRING")
			}
			return cast(k.sql, "STRING")
		}), nil
	}
	wholeDigits, decimal := bigintDigits, false
	for _, k := range p {
		if precision, scale := decimalDigits(k.Type); precision > 0 {
			wholeDigits, decimal = precision-scale, true
		}
	}
	if decimal || floating {
		typ := fmt.Sprintf("DECIMAL(%d,%d)", maxDecimalDigits, maxDecimalDigits-wholeDigits)
		return write(func(k key) string { return cast(k.sql, typ) }), []string{decimalCaveat}
	}
	caveats = []string{textCaveat}
	number := func(k key) bool { return k.Type != "" && !isText(k.Type) }
	if !number(p[0]) && !number(p[1]) {
		caveats = append(caveats, wholeCaveat)
	}
	return write(func(k key) string {
		if isText(k.Type) {
			return k.sql
		}
		return cast(k.sql, "STRING")
	}), caveats
}

func castFix(pairs []keyPair, exact bool) Fix {
	var conditions, caveats []string
	for _, pair := range pairs {
		condition, more := pair.recast(exact)
		conditions = append(conditions, condition)
		for _, caveat := range more {
			if !slices.Contains(caveats, caveat) {
				caveats = append(caveats, caveat)
			}
		}
	}
	return Fix{
		Advice: "In the ON clause, compare the keys as one type that is not double:",
		SQL:    strings.Join(conditions, "\n"),
		Caveat: strings.Join(caveats, " "),
	}
}
