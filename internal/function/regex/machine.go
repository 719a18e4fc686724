package regex

import (
	"context"
	"math"
	"unicode/utf8"
)

// machine runs automata over one text.
type machine struct {
	ctx   context.Context
	text  []byte
	spans []int
	// err is set once ctx has ended, and stops every scan.
	err  error
	work int
}

// workBetweenChecks is how many threads advance between two looks at the context.
const workBetweenChecks = 1 << 16

// scan runs p from one place toward another, following all of its states at once. A match may
// begin wherever begins says so; a nil begins means at from alone. Ended hears of each place
// where one ends, and of the first such match's beginning. It answers with the latest
// beginning that is still of interest, or -1 to stop; after any answer but math.MaxInt no
// further match begins.
func (m *machine) scan(p *program, from, to int, begins func(at int) bool, ended func(start, at int) int) {
	p.step++
	p.next = p.next[:0]
	matched, latest := -1, math.MaxInt
	for at := from; m.err == nil; {
		if (begins == nil && at == from || begins != nil && begins(at)) && m.reach(p, thread{p.entry, at}, at) && matched < 0 {
			matched = at
		}
		if matched >= 0 {
			if latest = ended(matched, at); latest != math.MaxInt {
				begins = nil
			}
		}
		if at == to || latest < 0 || begins == nil && len(p.next) == 0 {
			return
		}
		var c rune
		c, at = m.read(at, p.backward)
		p.current, p.next, matched = p.next, p.current[:0], -1
		p.step++
		// Threads stay in the order of their beginnings, so the earliest claims each state.
		for _, t := range p.current {
			if s := p.states[t.state]; t.start <= latest && s.node.set.has(c) && m.reach(p, thread{s.out, t.start}, at) {
				matched = t.start
			}
		}
		if m.work += len(p.current) + 1; m.work > workBetweenChecks {
			m.work, m.err = 0, context.Cause(m.ctx)
		}
	}
}

func (m *machine) read(at int, backward bool) (c rune, next int) {
	if backward {
		c, size := utf8.DecodeLastRune(m.text[:at])
		return c, at - size
	}
	c, size := utf8.DecodeRune(m.text[at:])
	return c, at + size
}

// reach adds to p.next the new threads that t leads to without reading, and reports whether
// it is the first at this place to lead to acceptance.
func (m *machine) reach(p *program, t thread, at int) (accepted bool) {
	p.stack = append(p.stack[:0], t.state)
	for len(p.stack) > 0 {
		id := p.stack[len(p.stack)-1]
		if p.stack = p.stack[:len(p.stack)-1]; p.marks[id] == p.step {
			continue
		}
		p.marks[id] = p.step
		switch s := p.states[id]; {
		case id == 0:
			accepted = true
		case s.node == nil:
			p.stack = append(p.stack, s.out, s.alt)
		case s.node.op == char:
			p.next = append(p.next, thread{id, t.start})
		case m.holds(s.node, at):
			p.stack = append(p.stack, s.out)
		}
	}
	return accepted
}

var wordChars = classes["word"]

// holds tests a constraint.
func (m *machine) holds(n *node, at int) bool {
	if n.op == look {
		direction, limit, found := forward, len(m.text), false
		if n.behind {
			direction, limit = backward, 0
		}
		m.scan(n.subs[0].program(direction), at, limit, nil, func(int, int) int { found = true; return -1 })
		return found != n.negated
	}
	first, last := at == 0, at == len(m.text)
	wordBefore, wordAfter := !first && wordChars.has(rune(m.text[at-1])), !last && wordChars.has(rune(m.text[at]))
	switch n.test {
	case textStart:
		return first
	case textEnd:
		return last
	case lineStart:
		return first || m.text[at-1] == '\n'
	case lineEnd:
		return last || m.text[at] == '\n'
	case wordStart:
		return !wordBefore && wordAfter
	case wordEnd:
		return wordBefore && !wordAfter
	}
	return (wordBefore != wordAfter) == (n.test == wordEdge)
}

// search returns the longest or shortest of the matches that begin earliest, or -1.
func (m *machine) search(n *node, from int, shortest bool) (start, end int) {
	start = -1
	m.scan(n.program(forward), from, len(m.text), func(int) bool { return true }, func(began, at int) int {
		if start, end = began, at; shortest {
			return start - 1
		}
		return start
	})
	return start, end
}
