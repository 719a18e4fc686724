package regex

import "math"

// places is a set of offsets, from first on.
type places struct {
	first int
	bits  []uint64
}

func newPlaces(first, last int) places { return places{first, make([]uint64, (last-first)/64+1)} }

func (p places) add(at int)      { p.bits[(at-p.first)/64] |= 1 << ((at - p.first) % 64) }
func (p places) has(at int) bool { return p.bits[(at-p.first)/64]&(1<<((at-p.first)%64)) != 0 }

func onlyEnd(start, end int) places {
	p := newPlaces(start, end)
	p.add(end)
	return p
}

// dissect records the groups within n, which matches exactly the text from start to end.
// Each part takes the most or the least that leaves the later parts a match. One backward
// scan for each part finds where that is so, which keeps the whole linear.
func (m *machine) dissect(n *node, start, end int) {
	if !n.captures || m.err != nil {
		return
	}
	switch n.op {
	case capture:
		m.spans[2*n.group], m.spans[2*n.group+1] = start, end
		m.dissect(n.subs[0], start, end)
	case choice:
		for _, sub := range n.subs {
			if m.covers(sub, start, end) {
				m.dissect(sub, start, end)
				return
			}
		}
	case sequence:
		m.dissectSequence(n.subs, start, end)
	case repeat:
		m.dissectRepeat(n, start, end)
	}
}

func (m *machine) covers(n *node, start, end int) bool {
	return m.share(n, start, end, func(at int) bool { return at == end }) == end
}

// share returns where n prefers a match from start to end, of the places allowed, or -1.
func (m *machine) share(n *node, start, limit int, allowed func(at int) bool) int {
	best := -1
	m.scan(n.program(forward), start, limit, nil, func(_, at int) int {
		if allowed(at) {
			if best = at; n.prefers == shorter {
				return -1
			}
		}
		return start
	})
	return best
}

// before returns the places from which a match of n leads to one of ends.
func (m *machine) before(n *node, start, end int, ends places) places {
	starts := newPlaces(start, end)
	m.scan(n.program(backward), end, start, ends.has, func(_, at int) int {
		starts.add(at)
		return math.MaxInt
	})
	return starts
}

func (m *machine) dissectSequence(parts []*node, start, end int) {
	last := len(parts) - 1
	ends := make([]places, len(parts))
	ends[last] = onlyEnd(start, end)
	for i := last; i > 0; i-- {
		ends[i-1] = m.before(parts[i], start, end, ends[i])
	}
	for i := 0; i < last && m.err == nil; i++ {
		middle := m.share(parts[i], start, end, ends[i].has)
		m.dissect(parts[i], start, middle)
		start = middle
	}
	m.dissect(parts[last], start, end)
}

// dissectRepeat finds the last round, which is the one whose groups count.
func (m *machine) dissectRepeat(n *node, start, end int) {
	sub := n.subs[0]
	switch {
	case n.min > 0:
		// The rounds before the last take their share together, by the quantifier's preference.
		if n.head == nil {
			n.head = newRepeat(sub, n.min-1, max(n.max-1, unbounded), n.prefers)
			n.head.captures = false
		}
		m.dissectSequence([]*node{n.head, sub}, start, end)
	case start < end:
		m.dissect(sub, m.lastRound(n, start, end), end)
	case sub.prefers != shorter && m.covers(sub, start, end):
		m.dissect(sub, start, end)
	}
}

// lastRound gives each round of an optional repeat the text that it prefers, but never none.
func (m *machine) lastRound(n *node, start, end int) int {
	// After k more rounds at the most, the end can be reached from within[k].
	within := []places{onlyEnd(start, end)}
	if n.max == unbounded {
		within[0] = m.before(n, start, end, within[0])
	}
	for k := 1; k < n.max; k++ {
		within = append(within, m.before(n.subs[0], start, end, within[k-1]))
		for i, word := range within[k-1].bits {
			within[k].bits[i] |= word
		}
	}
	for k := len(within) - 1; ; k = max(k-1, 0) {
		next := m.share(n.subs[0], start, end, func(at int) bool { return at > start && within[k].has(at) })
		if next == end || next < 0 {
			return start
		}
		start = next
	}
}
