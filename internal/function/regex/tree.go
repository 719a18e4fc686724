package regex

import "slices"

type op uint8

const (
	// char is one character of a set.
	char op = iota
	// anchor matches no text, at the places that its test allows.
	anchor
	// look is an anchor whose test is that its one sub-expression matches there.
	look
	sequence
	choice
	repeat
	capture
)

// preference is for the longest or the shortest match. As a set it may hold both.
type preference uint8

const (
	longer preference = 1 << iota
	shorter
)

// unbounded is the max of a repeat that has none.
const unbounded = -1

type node struct {
	op   op
	subs []*node

	set             charSet
	test            test
	behind, negated bool
	min, max        int
	group           int

	// prefers is the node's own preference, and tastes all of those inside it.
	prefers, tastes preference
	captures        bool
	// size is about how many states its automaton has.
	size int
	// programs are its automata, forward and backward, built when first needed.
	programs [2]*program
	// head is a repeat with its last round left off, built when first needed.
	head *node
}

// test is the condition of an anchor.
type test uint8

const (
	textStart test = iota
	textEnd
	lineStart
	lineEnd
	wordEdge
	notWordEdge
	wordStart
	wordEnd
)

func newChar(set charSet) *node { return &node{op: char, set: set, size: 1} }

func newAnchor(t test) *node { return &node{op: anchor, test: t, size: 1} }

// newNode makes a node that takes the preference given, or else the first among its subs.
func newNode(op op, prefers preference, subs ...*node) *node {
	n := &node{op: op, subs: subs, prefers: prefers, tastes: prefers, captures: op == capture, size: 1}
	for _, sub := range subs {
		if n.prefers == 0 {
			n.prefers = sub.prefers
		}
		n.tastes, n.captures, n.size = n.tastes|sub.tastes, n.captures || sub.captures, n.size+sub.size
	}
	return n
}

func newRepeat(sub *node, least, most int, prefers preference) *node {
	n := newNode(repeat, prefers, sub)
	n.min, n.max, n.size = least, most, (sub.size+1)*max(least+1, most)
	if most == 0 {
		n.prefers, n.tastes, n.captures = 0, 0, false
	}
	return n
}

// newSequence joins neighbours that capture nothing and agree in preference into one part,
// because PostgreSQL gives such a run its share of a match as a whole.
func newSequence(atoms []*node) *node {
	var parts, run []*node
	var tastes preference
	for _, atom := range atoms {
		if tastes |= atom.tastes; !atom.captures && tastes != longer|shorter {
			run = append(run, atom)
			continue
		}
		if len(run) > 0 {
			parts = append(parts, newNode(sequence, 0, run...))
		}
		parts, run, tastes = append(parts, atom), nil, 0
	}
	if len(run) > 0 {
		parts = append(parts, newNode(sequence, 0, run...))
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return newNode(sequence, 0, parts...)
}

// contains reports whether test holds for n or any node within it.
func (n *node) contains(test func(*node) bool) bool {
	return test(n) || slices.ContainsFunc(n.subs, func(sub *node) bool { return sub.contains(test) })
}
