package expr

import (
	"slices"

	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// shortList is the longest IN list that is quicker to compare value by value than to hash.
const shortList = 4

// constantSet is a long IN list of constants.
type constantSet struct {
	ints map[int64]struct{}
	keys map[string]struct{}
	// key is set unless equal values have equal ints or equal bytes.
	key     types.Formatter
	buf     []byte
	hasNull bool
}

// newConstantSet returns nil if the list is short or not constant.
func newConstantSet(t types.Type, list []*Expr) *constantSet {
	if len(list) <= shortList || !allConst(list) {
		return nil
	}
	s := &constantSet{}
	if t.Kind() == types.KindInt {
		s.ints = make(map[int64]struct{}, len(list))
	} else if s.keys = make(map[string]struct{}, len(list)); !t.Bytewise() {
		s.key = types.KeyFormatter(t)
	}
	for _, e := range list {
		switch {
		case e.Value.Null:
			s.hasNull = true
		case s.ints != nil:
			s.ints[e.Value.Int] = struct{}{}
		default:
			s.keys[string(s.keyOf(e.Value))] = struct{}{}
		}
	}
	return s
}

func allConst(list []*Expr) bool {
	return !slices.ContainsFunc(list, func(e *Expr) bool { return e.Op != Const })
}

func (s *constantSet) keyOf(d types.Datum) []byte {
	if s.key == nil {
		return d.Bytes
	}
	s.buf = s.key(s.buf[:0], d)
	return s.buf
}

func (s *constantSet) contains(v *vector.Vector, i int32) (found bool) {
	if s.ints != nil {
		_, found = s.ints[v.Ints[i]]
	} else {
		_, found = s.keys[string(s.keyOf(v.Get(int(i))))]
	}
	return found
}

// in is true where the first input equals another, and otherwise null if any is null.
func (n *node) in(sel []int32) {
	x, out := n.inputs[0], &n.out
	assign(out.Ints, sel, 0)
	live := n.passNulls(sel)
	if n.set != nil {
		x.Expand(live)
		for _, i := range live {
			if n.set.contains(x, i) {
				out.Ints[i] = 1
			} else if n.set.hasNull {
				out.SetNull(int(i))
			}
		}
		return
	}
	for _, item := range n.inputs[1:] {
		n.hits = n.selector.Select(n.hits, x, item, withoutNulls(&n.rest, columns{x, item}, sel))
		assign(out.Ints, n.hits, 1)
		assign(out.Nulls, n.hits, false)
	}
}
