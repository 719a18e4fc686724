package expr

import (
	"pghbase/internal/function"
	"pghbase/internal/types"
	"pghbase/internal/vector"
)

type columns = []*vector.Vector

// eval computes the node at the selected positions, and touches no others. The result may be pending.
func (n *node) eval(cols columns, sel []int32) (*vector.Vector, error) {
	if n.onCodes {
		if m, codes := n.remembers(cols, sel, false); m != nil {
			return m.eval(n, cols, codes, sel)
		}
	}
	return n.evalRows(cols, sel)
}

// evalRows is eval with no regard to codes.
func (n *node) evalRows(cols columns, sel []int32) (*vector.Vector, error) {
	span := vector.Span(sel)
	switch n.op {
	case Column:
		return cols[n.column], nil
	case Bound:
		return n.let.inputs[0], nil
	case Let:
		v, err := n.args[0].eval(cols, sel)
		if err != nil {
			return nil, err
		}
		n.inputs = append(n.inputs[:0], v)
		return n.args[1].eval(cols, sel)
	case Const:
		if n.out.Len() < span && span < function.MinScaledRows {
			n.out.Fill(span, n.value)
		} else if n.out.Len() < span {
			n.out.FillScaled(span, n.value)
		}
		return &n.out, nil
	case Relabel:
		v, err := n.args[0].eval(cols, sel)
		if err != nil {
			return nil, err
		}
		n.out = *v
		n.out.Type = n.expr.Type
		return &n.out, nil
	}
	n.out.Reset(span)
	if span == 0 {
		return &n.out, nil
	}
	return &n.out, n.compute(cols, sel)
}

// compute fills n.out.
func (n *node) compute(cols columns, sel []int32) error {
	switch n.op {
	case And, Or:
		return n.connect(cols, sel)
	case Case:
		return n.branch(cols, sel)
	case Coalesce:
		return n.coalesce(cols, sel)
	}
	if err := n.evalArgs(cols, sel); err != nil {
		return err
	}
	switch {
	case n.op == Not:
		x := n.inputs[0]
		for _, i := range n.passNulls(sel) {
			n.out.Ints[i] = 1 - x.Ints[i]
		}
	case n.op == IsNull:
		setTruth(&n.out, withoutNulls(&n.rest, n.inputs, sel), 0, sel)
	case n.op == NotDistinct:
		n.notDistinct(sel)
	case n.op == In:
		n.in(sel)
	case n.isComparison():
		n.hits = n.selector.Select(n.hits, n.inputs[0], n.inputs[1], n.passNulls(sel))
		setTruth(&n.out, n.hits, 1, sel)
	case n.op == Subquery || n.expr.Func.CalledOnNull:
		return n.apply(sel)
	default:
		if live := n.passNulls(sel); len(live) > 0 {
			return n.apply(live)
		}
	}
	return nil
}

func (n *node) apply(sel []int32) error {
	if n.op == Subquery || n.expr.Func.Pending == nil {
		vector.Expand(n.inputs, sel)
	}
	return n.kernel(&n.out, n.inputs, sel)
}

func (n *node) evalArgs(cols columns, sel []int32) error {
	n.inputs = n.inputs[:0]
	for i := range n.args {
		v, err := n.args[i].eval(cols, sel)
		if err != nil {
			return err
		}
		n.inputs = append(n.inputs, v)
	}
	return nil
}

// passNulls makes the result null wherever an input is, and returns the other positions.
func (n *node) passNulls(sel []int32) []int32 {
	live := withoutNulls(&n.rest, n.inputs, sel)
	if len(live) < len(sel) {
		n.out.HasNulls = true
		assign(n.out.Nulls, sel, true)
		assign(n.out.Nulls, live, false)
	}
	return live
}

func (n *node) notDistinct(sel []int32) {
	a, b := n.inputs[0], n.inputs[1]
	live := withoutNulls(&n.rest, n.inputs, sel)
	n.hits = n.selector.Select(n.hits, a, b, live)
	setTruth(&n.out, n.hits, 1, sel)
	if a.HasNulls && b.HasNulls {
		for _, i := range sel {
			if a.Nulls[i] && b.Nulls[i] {
				n.out.Ints[i] = 1
			}
		}
	}
}

// connect computes AND or OR. One value decides a row: false for AND, true for OR.
// A null does not, but is the result unless a later argument decides.
func (n *node) connect(cols columns, sel []int32) error {
	var decisive int64
	if n.op == Or {
		decisive = 1
	}
	assign(n.out.Ints, sel, 1-decisive)
	for k := 0; k < len(n.args) && len(sel) > 0; k++ {
		v, err := n.args[k].eval(cols, sel)
		if err != nil {
			return err
		}
		n.rest = n.rest[:0]
		for _, i := range sel {
			if v.Nulls[i] {
				n.out.SetNull(int(i))
			} else if v.Ints[i] == decisive {
				n.out.Ints[i], n.out.Nulls[i] = decisive, false
				continue
			}
			n.rest = append(n.rest, i)
		}
		sel = n.rest
	}
	return nil
}

// branch computes CASE, giving each condition the rows that no earlier one took.
func (n *node) branch(cols columns, sel []int32) error {
	last := len(n.args) - 1
	// A constant ELSE cannot fail, so it goes first, and nobody need work out its rows.
	elseFirst := n.args[last].op == Const
	if elseFirst {
		if err := n.take(last, cols, sel); err != nil {
			return err
		}
	}
	for k := 0; k < last && len(sel) > 0; k += 2 {
		hits, err := n.args[k].filter(cols, sel)
		if err != nil {
			return err
		}
		if err := n.take(k+1, cols, hits); err != nil {
			return err
		}
		if !elseFirst || k+2 < last {
			sel = except(&n.rest, sel, hits)
		}
	}
	if elseFirst {
		return nil
	}
	return n.take(last, cols, sel)
}

func (n *node) coalesce(cols columns, sel []int32) error {
	for k := 0; k < len(n.args) && len(sel) > 0; k++ {
		if err := n.take(k, cols, sel); err != nil {
			return err
		}
		n.rest = n.rest[:0]
		for _, i := range sel {
			if n.out.Nulls[i] {
				n.rest = append(n.rest, i)
			}
		}
		sel = n.rest
	}
	return nil
}

// take makes argument k the result at the selected positions.
func (n *node) take(k int, cols columns, sel []int32) error {
	v, err := n.args[k].eval(cols, sel)
	if err != nil {
		return err
	}
	out := &n.out
	if out.HasNulls = out.HasNulls || v.HasNulls; out.HasNulls {
		copyAt(out.Nulls, v.Nulls, sel)
	}
	switch out.Type.Kind() {
	case types.KindInt:
		copyAt(out.Ints, v.Ints, sel)
	case types.KindFloat:
		copyAt(out.Floats, v.Floats, sel)
	case types.KindBytes:
		v.Expand(sel)
		copyAt(out.Bytes, v.Bytes, sel)
	}
	return nil
}
