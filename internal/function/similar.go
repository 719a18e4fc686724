package function

import (
	"bytes"

	"pghbase/internal/pgerr"
	"pghbase/internal/types"
)

func init() {
	backslash := func(dst, pattern []byte) ([]byte, error) { return appendSimilar(dst, pattern, []byte{'\\'}) }
	register(patterns,
		scalar("similar_to_escape", sig(tText), tText, appendUnary(backslash), "The regular expression for a pattern of SIMILAR TO.",
			"'GET /a' SIMILAR TO '(GET|PUT) %'", "t"),
		scalar("similar_to_escape", sig(tText, tText), tText, appendBinary(appendSimilar), "The same, with another escape character.",
			"similar_to_escape('%#%', '#')", `^(?:.*\%)$`),
		scalar("substring", sig(tText, tText, tText), tText, rowwise(similarSubstring),
			`The part of a SIMILAR TO match that lies between escaped " marks.`, `substring('a12b' SIMILAR '_#"[0-9]+#"%' ESCAPE '#')`, "12"),
	)
}

func similarSubstring(c *Call) rowFunc {
	s, family := &regexpSearch{cache: regexpCache{env: c.Env}}, &regexpFamily{}
	return func(buf []byte, args []types.Datum) (_ types.Datum, _ []byte, err error) {
		if buf, err = appendSimilar(buf, args[1].Bytes, args[2].Bytes); err == nil {
			err = s.begin(family, nil, []types.Datum{args[0], {Bytes: buf}})
		}
		if err != nil {
			return built(buf, err)
		}
		return regexpSubstring(buf, s)
	}
}

// The two escaped quotes of a pattern make its first part as short as can be, and capture
// its second as long as can be.
var similarSeparators = []string{"){1,1}?(", "){1,1}(?:"}

func appendSimilar(dst, pattern, escape []byte) ([]byte, error) {
	if err := checkEscape(escape, false); err != nil {
		return nil, err
	}
	dst = append(dst, "^(?:"...)
	var bracket similarBracket
	for escaped, separators := false, similarSeparators; len(pattern) > 0; {
		char := pattern[:charSize(pattern[0])]
		pattern = pattern[len(char):]
		switch {
		case escaped && char[0] == '"' && bracket.depth == 0:
			if len(separators) == 0 {
				return nil, pgerr.New(pgerr.InvalidUseOfEscapeCharacter,
					"SQL regular expression may not contain more than two escape-double-quote separators")
			}
			dst, separators, escaped = append(dst, separators[0]...), separators[1:], false
		case escaped:
			dst, escaped, bracket.hasMember = append(append(dst, '\\'), char...), false, true
		case bytes.Equal(char, escape):
			escaped = true
		case bracket.read(char[0]) && char[0] != '\\':
			dst = append(dst, char...)
		case similarMeanings[char[0]] != "":
			dst = append(dst, similarMeanings[char[0]]...)
		default:
			dst = append(dst, char...)
		}
	}
	return append(dst, ")$"...), nil
}

var similarMeanings = [256]string{'%': ".*", '_': ".", '(': "(?:", '\\': `\\`, '.': `\.`, '^': `\^`, '$': `\$`}

// similarBracket follows bracket expressions, whose characters pass unchanged.
type similarBracket struct {
	depth int
	// hasMember is false where ] is still a member, and negated is true after a leading ^.
	hasMember, negated bool
}

// read takes the next character, and reports whether it belongs to a bracket expression.
func (b *similarBracket) read(c byte) bool {
	switch {
	case b.depth == 0 && c == '[':
		*b = similarBracket{depth: 1}
	case b.depth == 0:
		return false
	case c == ']' && b.hasMember:
		b.depth--
	case c == '^' && !b.hasMember && !b.negated:
		b.negated = true
	default:
		if b.hasMember = true; c == '[' {
			b.depth++
		}
	}
	return true
}
