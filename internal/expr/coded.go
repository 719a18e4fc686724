package expr

import (
	"slices"

	"pghbase/internal/function"
	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// A part of an expression that reads one column gives equal results for equal codes. It is
// computed for the first selected row that has each code, so it fails only where it would
// have anyway, and the other rows look the result up.

const (
	// maxRemembered is the largest dictionary whose entries' results are remembered.
	maxRemembered = 16 << 10
	// maxMemoBytes is how large the results may grow before they are forgotten.
	maxMemoBytes = 2 << 20
)

// What a part of an expression reads, other than one column that may have codes.
const (
	readsNothing = -1
	readsMore    = -2
)

// findCoded returns what the node reads, and marks its largest parts that read one column.
func (n *node) findCoded() int {
	switch {
	case n.op == Column && n.expr.Type.Kind() == types.KindBytes:
		return n.column
	case n.op == Column, n.op == Bound:
		return readsMore
	}
	reads := readsNothing
	if n.op == Subquery || n.op == Call && n.expr.Func.Volatility == function.Volatile {
		reads = readsMore
	}
	for i := range n.args {
		switch column := n.args[i].findCoded(); {
		case reads == readsNothing:
			reads = column
		case column != readsNothing && column != reads:
			reads = readsMore
		}
	}
	if reads >= 0 && (n.op != Relabel || n.args[0].onCodes) {
		n.onCodes, n.column = true, reads
		for i := range n.args {
			n.args[i].onCodes = false
		}
	}
	return reads
}

// verdict is what is known of a code. Only a filter tells passing from failing.
type verdict uint8

const (
	failed verdict = iota
	passed
	unknown
)

// memo is a node's results for the entries of one dictionary, and then for null.
type memo struct {
	dict     *vector.Vector
	verdicts []verdict
	// results is nil for a filter.
	results *vector.Vector

	out                 vector.Vector
	codes, firsts, hits []int32
}

// remembers returns the node's memo and the rows' codes, or nil if it must take each row.
func (n *node) remembers(cols columns, sel []int32, filters bool) (*memo, []int32) {
	v := cols[n.column]
	dict := v.Dict()
	if dict == nil || dict.Len() > maxRemembered {
		return nil, nil
	}
	if n.memo == nil {
		n.memo = &memo{out: vector.Vector{Type: n.expr.Type}}
	}
	m := n.memo
	if m.dict != dict || filters != (m.results == nil) || !filters && m.results.Footprint() > maxMemoBytes {
		m.dict, m.verdicts = dict, slices.Repeat([]verdict{unknown}, dict.Len()+1)
		// Results held as bytes are themselves a dictionary, which must not be reused.
		if filters {
			m.results = nil
		} else if m.results == nil || n.expr.Type.Kind() == types.KindBytes {
			m.results = vector.New(n.expr.Type)
		}
		if !filters {
			m.results.Reset(len(m.verdicts))
		}
	}
	return m, v.Codes(&m.codes, sel)
}

// learn calls find with the first position of each unknown code, if there are any.
func (m *memo) learn(codes, sel []int32, find func(firsts []int32) error) error {
	m.firsts = m.firsts[:0]
	for _, i := range sel {
		if m.verdicts[codes[i]] == unknown {
			m.verdicts[codes[i]], m.firsts = failed, append(m.firsts, i)
		}
	}
	err := find(m.firsts)
	if err != nil {
		m.dict = nil
	}
	return err
}

func (m *memo) filter(n *node, cols columns, codes, sel []int32) ([]int32, error) {
	for {
		hits, verdicts, count, seen := room(&m.hits, len(sel)), m.verdicts, 0, failed
		for _, i := range sel {
			v := verdicts[codes[i]]
			hits[count] = i
			count, seen = count+int(v&passed), seen|v
		}
		if seen&unknown == 0 {
			return hits[:count], nil
		}
		err := m.learn(codes, sel, func(firsts []int32) error {
			found, err := n.filterRows(cols, firsts)
			for _, i := range found {
				verdicts[codes[i]] = passed
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
}

func (m *memo) eval(n *node, cols columns, codes, sel []int32) (*vector.Vector, error) {
	for m.lookUp(codes, sel)&unknown != 0 {
		err := m.learn(codes, sel, func(firsts []int32) error {
			v, err := n.evalRows(cols, firsts)
			if err != nil {
				return err
			}
			v.Expand(firsts)
			for _, i := range firsts {
				m.results.Set(int(codes[i]), v.Get(int(i)))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	if m.out.HasNulls = m.results.HasNulls; m.out.HasNulls {
		lookUp(m.out.Nulls, m.results.Nulls, m.verdicts, codes, sel)
	}
	return &m.out, nil
}

// lookUp sets the values of out, and returns the union of the codes' verdicts.
func (m *memo) lookUp(codes, sel []int32) (seen verdict) {
	m.out.Reset(vector.Span(sel))
	switch m.out.Type.Kind() {
	case types.KindInt:
		return lookUp(m.out.Ints, m.results.Ints, m.verdicts, codes, sel)
	case types.KindFloat:
		return lookUp(m.out.Floats, m.results.Floats, m.verdicts, codes, sel)
	}
	m.out.SetCoded(m.results, codes)
	for _, i := range sel {
		seen |= m.verdicts[codes[i]]
	}
	return seen
}

func lookUp[T any](out, results []T, verdicts []verdict, codes, sel []int32) (seen verdict) {
	verdicts = verdicts[:len(results)]
	for _, i := range sel {
		code := codes[i]
		out[i], seen = results[code], seen|verdicts[code]
	}
	return seen
}
