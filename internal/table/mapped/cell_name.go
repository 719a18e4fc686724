package mapped

import (
	"encoding/hex"
	"strings"
	"unicode"
	"unicode/utf8"

	"pghbase/internal/store"
)

// hexPrefix starts an option's bytes in hexadecimal, since text cannot hold every byte.
const hexPrefix = `\x`

// optionBytes reads an option's value as text, or as bytes in hexadecimal.
func optionBytes(text string) ([]byte, error) {
	if digits, ok := strings.CutPrefix(text, hexPrefix); ok {
		return hex.DecodeString(digits)
	}
	return []byte(text), nil
}

// cell reads an option of the form family:qualifier. A wildcard is a star after the qualifier.
func (o *options) cell(name string) (cell store.Column, wildcard bool) {
	family, text, ok := strings.Cut(o.values[name], ":")
	text, wildcard = strings.CutSuffix(text, "*")
	qualifier, err := optionBytes(text)
	if !ok || family == "" || err != nil {
		o.invalid(name, `Write it as 'family:qualifier', or as 'family:\x800b' for a qualifier in hexadecimal.`)
	}
	return store.Column{Family: family, Qualifier: string(qualifier)}, wildcard
}

// CellName returns the value of the option "cell" that names exactly this cell.
func CellName(cell store.Column) string {
	if q := cell.Qualifier; !printable(q) || strings.HasPrefix(q, hexPrefix) || strings.HasSuffix(q, "*") {
		return cell.Family + ":" + hexPrefix + hex.EncodeToString([]byte(q))
	}
	return cell.Family + ":" + cell.Qualifier
}

func printable(s string) bool {
	return utf8.ValidString(s) && !strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsPrint(r) })
}

// cellName is the column's cell as the option "cell" would give it.
func (c *column) cellName() string {
	if c.wildcard && c.cell.Family == "" {
		return "*"
	} else if c.wildcard {
		return CellName(c.cell) + "*"
	}
	return CellName(c.cell)
}
