package codec

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxQuoted is how many bytes Quote shows.
const maxQuoted = 200

// Quote shows bytes in a message, as AppendShown does, between quotes.
func Quote(b []byte) string {
	n := min(len(b), maxQuoted)
	for n < min(len(b), maxQuoted+utf8.UTFMax) && !utf8.RuneStart(b[n]) {
		n++
	}
	quoted := `"` + strings.ReplaceAll(string(AppendShown(nil, b[:n])), `"`, `\x22`) + `"`
	if n < len(b) {
		quoted += fmt.Sprintf("... (%d bytes)", len(b))
	}
	return quoted
}

// AppendShown appends bytes as text. What is not printable, and a backslash, is written
// \xNN, as the HBase shell does.
func AppendShown(dst, b []byte) []byte {
	const digits = "0123456789ABCDEF"
	for len(b) > 0 {
		r, n := utf8.DecodeRune(b)
		if r == utf8.RuneError || r == '\\' || !unicode.IsPrint(r) {
			dst, n = append(dst, '\\', 'x', digits[b[0]>>4], digits[b[0]&15]), 1
		} else {
			dst = append(dst, b[:n]...)
		}
		b = b[n:]
	}
	return dst
}
