package codec

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxQuoted is how many bytes Quote shows.
const maxQuoted = 200

// Quote shows bytes in a message. What is not printable text is written \xNN, as
// the HBase shell does.
func Quote(b []byte) string {
	var s strings.Builder
	s.WriteByte('"')
	rest := b
	for len(rest) > 0 && len(b)-len(rest) < maxQuoted {
		r, n := utf8.DecodeRune(rest)
		if r == utf8.RuneError || r == '"' || r == '\\' || !unicode.IsPrint(r) {
			n = 1
			fmt.Fprintf(&s, `\x%02X`, rest[0])
		} else {
			s.WriteRune(r)
		}
		rest = rest[n:]
	}
	s.WriteByte('"')
	if len(rest) > 0 {
		fmt.Fprintf(&s, "... (%d bytes)", len(b))
	}
	return s.String()
}
