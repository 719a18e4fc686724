package regex

import (
	"strings"
	"unicode/utf8"

	"pghbase/internal/pgerr"
	"pghbase/internal/types/ascii"
)

// Limits on a pattern. The size counts characters with repeats written out.
const (
	maxDepth = 200
	maxSize  = 100_000
	maxCount = 255
)

// PostgreSQL's complaints.
const (
	badParentheses = "parentheses () not balanced"
	badBrackets    = "brackets [] not balanced"
	badCount       = "invalid repetition count(s)"
	badOperand     = "quantifier operand invalid"
	badEscape      = `invalid escape \ sequence`
	badRange       = "invalid character range"
	tooComplex     = "regular expression is too complex"
)

type parser struct {
	Options
	rest          string
	groups, depth int
	// looking counts the lookaround constraints that are open, inside which nothing captures.
	looking int
	// err is the first error. Setting it empties rest, which ends every loop.
	err error
}

func parse(pattern string, o Options) (root *node, groups int, err error) {
	p := &parser{Options: o, rest: pattern}
	p.prefixes()
	if p.olderSyntax {
		return nil, 0, pgerr.Unsupported("basic or extended regular expression syntax")
	}
	if root = p.choice(); p.rest != "" {
		p.fail(badParentheses)
	}
	return root, p.groups, p.err
}

func (p *parser) stop(err error) {
	if p.rest = ""; p.err == nil {
		p.err = err
	}
}

func (p *parser) fail(complaint string) {
	p.stop(pgerr.New(pgerr.InvalidRegularExpression, "invalid regular expression: %s", complaint))
}

func (p *parser) take(prefix string) (ok bool) {
	p.rest, ok = strings.CutPrefix(p.rest, prefix)
	return ok
}

// peek returns the byte at an offset, or 0 past the end.
func (p *parser) peek(offset int) byte {
	if offset >= len(p.rest) {
		return 0
	}
	return p.rest[offset]
}

func (p *parser) next() rune {
	c, size := utf8.DecodeRuneInString(p.rest)
	p.rest = p.rest[size:]
	return c
}

// prefixes reads a director such as ***= and embedded options such as (?i).
func (p *parser) prefixes() {
	if p.Literal = p.Literal || p.take("***="); p.Literal {
		return
	}
	p.take("***:")
	if !ascii.IsLetter(p.peek(2)) || !p.take("(?") {
		return
	}
	for !p.take(")") {
		if !p.Set(p.next()) {
			p.fail("invalid embedded option")
			return
		}
	}
}

// skip passes comments, and the white space of the expanded syntax.
func (p *parser) skip() {
	for !p.Literal {
		switch {
		case p.take("(?#"):
			_, p.rest, _ = strings.Cut(p.rest, ")")
		case p.Expanded && p.take("#"):
			_, p.rest, _ = strings.Cut(p.rest, "\n")
		case p.Expanded && ascii.IsSpace(p.peek(0)):
			p.next()
		default:
			return
		}
	}
}

func (p *parser) choice() *node {
	branches := []*node{p.sequence()}
	for size := 0; p.take("|"); {
		branches = append(branches, p.sequence())
		size = p.grow(size, branches[len(branches)-1])
	}
	if len(branches) == 1 {
		return branches[0]
	}
	return newNode(choice, longer, branches...)
}

// grow adds a node's size to a total, which must stay within the limit.
func (p *parser) grow(total int, n *node) int {
	if total += n.size; total > maxSize {
		p.fail(tooComplex)
	}
	return total
}

func (p *parser) sequence() *node {
	var atoms []*node
	size := 0
	for p.skip(); p.rest != "" && (p.Literal || p.peek(0) != '|' && p.peek(0) != ')'); p.skip() {
		atoms = append(atoms, p.piece())
		size = p.grow(size, atoms[len(atoms)-1])
	}
	return newSequence(atoms)
}

// piece reads a constraint, or an atom and any quantifier.
func (p *parser) piece() *node {
	if p.Literal {
		return p.chars(single(p.next()))
	}
	if n := p.constraint(); n != nil {
		return n
	}
	atom := p.atom()
	if p.skip(); !p.atQuantifier() {
		return atom
	}
	least, most, prefers := 0, unbounded, longer
	switch p.next() {
	case '+':
		least = 1
	case '?':
		most = 1
	case '{':
		least, most, prefers = p.bound()
	}
	if p.take("?") && prefers != 0 {
		prefers = shorter
	}
	return newRepeat(atom, least, most, prefers)
}

func (p *parser) atQuantifier() bool {
	c := p.peek(0)
	return c == '*' || c == '+' || c == '?' || c == '{' && ascii.IsDigit(p.peek(1))
}

// bound reads what follows {. A lone count has no preference of its own.
func (p *parser) bound() (least, most int, prefers preference) {
	count := func() int {
		n, _ := p.number(10, len(p.rest))
		p.skip()
		return n
	}
	least = count()
	most = least
	if p.take(",") {
		if most, prefers = unbounded, longer; ascii.IsDigit(p.peek(0)) {
			most = count()
		}
	}
	if max(least, most) <= maxCount && p.rest == "" {
		p.fail("braces {} not balanced")
	}
	if max(least, most) > maxCount || most != unbounded && most < least || !p.take("}") {
		p.fail(badCount)
		return 0, 0, 0
	}
	return least, most, prefers
}

var anchors = []struct {
	text string
	test test
}{
	{`\A`, textStart}, {`\Z`, textEnd}, {`\y`, wordEdge}, {`\Y`, notWordEdge}, {`\m`, wordStart}, {`\M`, wordEnd},
	{"[[:<:]]", wordStart}, {"[[:>:]]", wordEnd}, {"^", lineStart}, {"$", lineEnd},
}

// constraint returns nil if none comes next.
func (p *parser) constraint() *node {
	for _, a := range anchors {
		if !p.take(a.text) {
			continue
		}
		if !p.LineAnchors && (a.test == lineStart || a.test == lineEnd) {
			return newAnchor(a.test - lineStart + textStart)
		}
		return newAnchor(a.test)
	}
	for _, opening := range []string{"(?=", "(?!", "(?<=", "(?<!"} {
		if p.take(opening) {
			p.looking++
			sub := p.enclosed()
			p.looking--
			return &node{op: look, subs: []*node{sub}, size: sub.size + 1, behind: opening[2] == '<', negated: strings.HasSuffix(opening, "!")}
		}
	}
	return nil
}

func (p *parser) atom() *node {
	switch {
	case p.atQuantifier():
		p.fail(badOperand)
		return newSequence(nil)
	case p.take("(?:"), p.looking > 0 && p.take("("):
		return p.enclosed()
	case p.take("("):
		p.groups++
		group := p.groups
		n := newNode(capture, 0, p.enclosed())
		n.group = group
		return n
	case p.take("."):
		return p.allBut(nil)
	case p.take("["):
		return p.bracket()
	case p.take(`\`):
		set, _ := p.escape(false)
		return p.chars(set)
	}
	return p.chars(single(p.next()))
}

// enclosed reads what follows an opening parenthesis.
func (p *parser) enclosed() *node {
	if p.depth++; p.depth > maxDepth {
		p.fail(tooComplex)
	}
	n := p.choice()
	if p.depth--; !p.take(")") {
		p.fail(badParentheses)
	}
	return n
}
