package jsonb

import (
	"strings"

	"pghbase/internal/types/ascii"
	"pghbase/internal/types/numeric"
)

// AppendQuoted appends text as a JSON string.
func AppendQuoted(dst, s []byte) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	start := 0
	for i, b := range s {
		if b >= ' ' && b != '"' && b != '\\' {
			continue
		}
		dst, start = append(dst, s[start:i]...), i+1
		if short := strings.IndexByte(escapedBytes, b); short >= 0 {
			dst = append(dst, '\\', escapeLetters[short])
		} else {
			dst = append(dst, '\\', 'u', '0', '0', hex[b>>4], hex[b&15])
		}
	}
	return append(append(dst, s[start:]...), '"')
}

// AppendText appends v as PostgreSQL prints it.
func AppendText(dst []byte, v Value) []byte { return appendValue(dst, v, oneLine) }

// AppendPretty appends v as jsonb_pretty does.
func AppendPretty(dst, v []byte) ([]byte, error) {
	if out := appendValue(dst, v, 0); len(out) <= MaxSize {
		return out, nil
	}
	return dst, errTooLarge
}

// oneLine is the indent of text without line breaks.
const oneLine = -1

func appendValue(dst []byte, v Value, indent int) []byte {
	switch v.Kind() {
	case Null:
		return append(dst, "null"...)
	case False:
		return append(dst, "false"...)
	case True:
		return append(dst, "true"...)
	case String:
		return AppendQuoted(dst, v.Payload())
	case Number:
		return numeric.AppendText(dst, v.Payload())
	}
	inner := indent
	if indent != oneLine {
		inner += 4
	}
	dst = append(dst, "[{"[v.Kind()-Array])
	for i := range v.Len() {
		if indent != oneLine && len(dst) > MaxSize { // deep indents can make text of any size
			return dst
		}
		if i > 0 {
			if dst = append(dst, ','); indent == oneLine {
				dst = append(dst, ' ')
			}
		}
		dst = appendBreak(dst, inner)
		key, value := v.Member(i)
		if v.Kind() == Object {
			dst = append(AppendQuoted(dst, key), ": "...)
		}
		dst = appendValue(dst, value, inner)
	}
	return append(appendBreak(dst, indent), "]}"[v.Kind()-Array])
}

func appendBreak(dst []byte, indent int) []byte {
	if indent == oneLine {
		return dst
	}
	return ascii.AppendRepeat(append(dst, '\n'), ' ', indent)
}
