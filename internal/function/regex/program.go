package regex

import "slices"

// program is the automaton of a node, which reads text in one direction.
type program struct {
	// State 0 accepts.
	states   []state
	entry    int32
	backward bool

	// The rest belongs to the scan in progress. A state has been reached at the current
	// place if its mark is the step's number.
	current, next []thread
	marks         []uint64
	step          uint64
	stack         []int32
}

// state tests its node, a char or a constraint, and goes on to out. With no node it goes
// on to both out and alt.
type state struct {
	node     *node
	out, alt int32
}

// thread is a state that waits for a character, and where its match began.
type thread struct {
	state int32
	start int
}

const (
	forward  = 0
	backward = 1
)

func (n *node) program(direction int) *program {
	if n.programs[direction] == nil {
		p := &program{states: make([]state, 1), backward: direction == backward}
		p.entry = p.emit(n, 0)
		p.marks = make([]uint64, len(p.states))
		n.programs[direction] = p
	}
	return n.programs[direction]
}

func (p *program) add(s state) int32 {
	p.states = append(p.states, s)
	return int32(len(p.states) - 1)
}

// emit adds the states that match n and go on to out, and returns the first of them.
func (p *program) emit(n *node, out int32) int32 {
	switch n.op {
	case char, anchor, look:
		return p.add(state{node: n, out: out})
	case choice:
		entry := p.emit(n.subs[0], out)
		for _, sub := range n.subs[1:] {
			entry = p.add(state{out: entry, alt: p.emit(sub, out)})
		}
		return entry
	case repeat:
		return p.emitRepeat(n, out)
	}
	lastFirst := slices.Backward(n.subs)
	if p.backward {
		lastFirst = slices.All(n.subs)
	}
	for _, sub := range lastFirst {
		out = p.emit(sub, out)
	}
	return out
}

func (p *program) emitRepeat(n *node, out int32) int32 {
	entry := out
	if n.max == unbounded {
		entry = p.add(state{alt: out})
		body := p.emit(n.subs[0], entry)
		p.states[entry].out = body
	}
	for range n.max - n.min {
		entry = p.add(state{out: p.emit(n.subs[0], entry), alt: out})
	}
	for range n.min {
		entry = p.emit(n.subs[0], entry)
	}
	return entry
}
