package regex

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"pghbase/internal/pgerr"
	"pghbase/internal/types/ascii"
)

func single(c rune) charSet { return charSet{{c, c}} }

func (p *parser) chars(set charSet) *node {
	if p.IgnoreCase {
		set = set.caseless()
	}
	return newChar(set.normalised())
}

func (p *parser) allBut(set charSet) *node {
	if p.StopAtNewline {
		set = append(set, single('\n')...)
	}
	return newChar(p.chars(set).set.negated())
}

// bracket reads what follows [.
func (p *parser) bracket() *node {
	negated := p.take("^")
	var set charSet
	for first := true; first || !p.take("]"); first = false {
		if p.rest == "" {
			p.fail(badBrackets)
			break
		}
		if !first && p.atRange() {
			p.fail(badRange)
		}
		item, isClass := p.bracketItem()
		if p.atRange() {
			p.next()
			high, endsInClass := p.bracketItem()
			if isClass || endsInClass || high[0].low < item[0].low {
				p.fail(badRange)
				break
			}
			item = charSet{{item[0].low, high[0].low}}
		}
		set = append(set, item...)
	}
	if negated {
		return p.allBut(set)
	}
	return p.chars(set)
}

func (p *parser) atRange() bool { return p.peek(0) == '-' && p.peek(1) != ']' && len(p.rest) > 1 }

// bracketItem reads a class, or else a set of one character.
func (p *parser) bracketItem() (set charSet, isClass bool) {
	if p.take(`\`) {
		return p.escape(true)
	}
	kind := p.peek(1)
	if p.peek(0) != '[' || kind != ':' && kind != '.' && kind != '=' {
		return single(p.next()), false
	}
	name, rest, closed := strings.Cut(p.rest[2:], string(kind)+"]")
	p.rest = rest
	switch {
	case !closed:
		p.fail(badBrackets)
	case kind == ':' && classes[name] == nil:
		p.fail("invalid character class")
	case kind == ':':
		return classes[name], true
	case utf8.RuneCountInString(name) != 1:
		p.stop(pgerr.Unsupported("a named collating element in a regular expression"))
	default:
		return single([]rune(name)[0]), kind == '='
	}
	return nil, true
}

var (
	classEscapes = map[byte]string{'d': "digit", 's': "space", 'w': "word"}
	charEscapes  = map[byte]rune{'a': '\a', 'b': '\b', 'B': '\\', 'e': 0x1b, 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v'}
	// hexEscapes gives the least and the most digits.
	hexEscapes = map[byte][2]int{'u': {4, 4}, 'U': {8, 8}, 'x': {1, 255}}
)

// escape reads what follows a backslash: a class, or else a set of one character.
func (p *parser) escape(inBracket bool) (set charSet, isClass bool) {
	c := p.peek(0)
	switch {
	case ascii.IsDigit(c):
		return single(p.digitEscape(inBracket)), false
	case p.rest != "" && !ascii.IsLetter(c):
		return single(p.next()), false
	}
	p.next()
	if class := classes[classEscapes[ascii.Lower(c)]]; class != nil {
		if c != ascii.Lower(c) {
			class = class.negated()
		}
		return class, true
	}
	if digits, ok := hexEscapes[c]; ok {
		if n, found := p.number(16, digits[1]); found >= digits[0] && n <= unicode.MaxRune {
			return single(rune(n)), false
		}
	} else if char, ok := charEscapes[c]; ok {
		return single(char), false
	} else if c == 'c' && p.rest != "" {
		return single(p.next() & 0x1f), false
	}
	p.fail(badEscape)
	return nil, true
}

// digitEscape reads an octal character, unless the digits are a back reference.
func (p *parser) digitEscape(inBracket bool) rune {
	start := p.rest
	if n, found := p.number(10, len(start)); start[0] != '0' && (found == 1 || n <= p.groups) {
		switch {
		case inBracket:
			p.fail(badEscape)
		case n > p.groups || p.looking > 0:
			p.fail("invalid backreference number")
		default:
			p.stop(pgerr.Unsupported("a back reference in a regular expression"))
		}
		return 0
	}
	p.rest = start
	n, found := p.number(8, 3)
	if found == 0 {
		p.fail(badEscape)
	} else if n > 0xff {
		n, p.rest = n>>3, start[2:]
	}
	return rune(n)
}

// number reads at most so many digits. Its value stops growing once it is past any limit.
func (p *parser) number(base, most int) (n, found int) {
	for ; found < most; found++ {
		digit := ascii.HexValue(p.peek(0))
		if digit < 0 || digit >= base {
			break
		}
		n = min(n*base+digit, unicode.MaxRune+1)
		p.next()
	}
	return n, found
}
