package jsonb

import (
	"bytes"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"pghbase/internal/pgerr"
	"pghbase/internal/types/ascii"
)

// The characters that have a short escape, and the letters of those escapes.
const (
	escapedBytes  = "\"\\\b\f\n\r\t/"
	escapeLetters = `"\bfnrt/`
)

func trimSpace(s []byte) []byte {
	for len(s) > 0 && (s[0] == ' ' || s[0] == '\n' || s[0] == '\t' || s[0] == '\r') {
		s = s[1:]
	}
	return s
}

func (p *parser) next() (err error) {
	s, size := trimSpace(p.src), 0
	if len(s) > 0 {
		switch s[0] {
		case '{', '}', '[', ']', ',', ':':
			size = 1
		case '"':
			size, err = stringSize(s)
		default:
			size, err = wordSize(s)
		}
	}
	p.token, p.src = s[:size], s[size:]
	return err
}

func invalidToken(token []byte) error { return syntaxError(`Token "%s" is invalid.`, token) }

func stringSize(s []byte) (int, error) {
	for i := 1; i < len(s); i++ {
		switch b := s[i]; {
		case b == '"':
			return i + 1, nil
		case b < ' ':
			return 0, syntaxError("Character with value 0x%02x must be escaped.", b)
		case b == '\\' && i+1 < len(s):
			if i++; s[i] == 'u' {
				if hexValue(s[i+1:min(i+5, len(s))]) < 0 {
					return 0, syntaxError(`"\u" must be followed by four hexadecimal digits.`)
				}
			} else if strings.IndexByte(escapeLetters, s[i]) < 0 {
				r, _ := utf8.DecodeRune(s[i:])
				return 0, syntaxError(`Escape sequence "\%c" is invalid.`, r)
			}
		}
	}
	return 0, invalidToken(s)
}

func hexValue(digits []byte) (r rune) {
	for _, b := range digits {
		if ascii.HexValue(b) < 0 {
			return -1
		}
		r = r<<4 | rune(ascii.HexValue(b))
	}
	return r
}

// wordSize measures a number, true, false or null.
func wordSize(s []byte) (int, error) {
	size, valid := 0, false
	if s[0] == '-' || ascii.IsDigit(s[0]) {
		size, valid = numberSize(s)
	}
	for size < len(s) && (ascii.IsLetter(s[size]) || ascii.IsDigit(s[size]) || s[size] == '_' || s[size] >= utf8.RuneSelf) {
		size, valid = size+1, false
	}
	if word := s[:size]; valid || string(word) == "true" || string(word) == "false" || string(word) == "null" {
		return size, nil
	}
	return 0, invalidToken(s[:max(size, 1)])
}

func numberSize(s []byte) (size int, valid bool) {
	_, unsigned := ascii.CutSign(s)
	digits, rest := ascii.CutDigits(unsigned)
	if len(digits) > 1 && digits[0] == '0' {
		return len(s) - len(rest), false
	}
	valid = len(digits) > 0
	if ascii.Peek(rest) == '.' {
		digits, rest = ascii.CutDigits(rest[1:])
		valid = valid && len(digits) > 0
	}
	if ascii.Lower(ascii.Peek(rest)) == 'e' {
		_, rest = ascii.CutSign(rest[1:])
		digits, rest = ascii.CutDigits(rest)
		valid = valid && len(digits) > 0
	}
	return len(s) - len(rest), valid
}

// AppendUnquoted appends the text of a valid JSON string.
func AppendUnquoted(dst, quoted []byte) ([]byte, error) {
	s := quoted[1 : len(quoted)-1]
	for {
		i := bytes.IndexByte(s, '\\')
		if i < 0 {
			return append(dst, s...), nil
		}
		if dst, s = append(dst, s[:i]...), s[i+1:]; s[0] != 'u' {
			dst, s = append(dst, escapedBytes[strings.IndexByte(escapeLetters, s[0])]), s[1:]
			continue
		}
		r, rest, err := cutCodePoint(s[1:])
		if err != nil {
			return dst, err
		}
		dst, s = utf8.AppendRune(dst, r), rest
	}
}

// cutCodePoint reads four hexadecimal digits, and the second half of a surrogate pair.
func cutCodePoint(s []byte) (rune, []byte, error) {
	const firstLow = 0xDC00
	r, s := hexValue(s[:4]), s[4:]
	switch {
	case r == 0:
		return 0, nil, pgerr.New(pgerr.UntranslatableCharacter, "unsupported Unicode escape sequence").
			WithDetail(`\u0000 cannot be converted to text.`)
	case !utf16.IsSurrogate(r):
		return r, s, nil
	case r < firstLow && bytes.HasPrefix(s, []byte(`\u`)) && utf16.IsSurrogate(hexValue(s[2:6])):
		if low := hexValue(s[2:6]); low >= firstLow {
			return utf16.DecodeRune(r, low), s[6:], nil
		}
		return 0, nil, syntaxError("Unicode high surrogate must not follow a high surrogate.")
	}
	return 0, nil, syntaxError("Unicode low surrogate must follow a high surrogate.")
}
