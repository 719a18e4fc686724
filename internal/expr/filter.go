package expr

// filter returns the selected positions at which the node is true. False and null are
// alike here, so AND, OR and comparisons need no vector of results.
func (n *node) filter(cols columns, sel []int32) ([]int32, error) {
	if n.onCodes {
		if m, codes := n.remembers(cols, sel, true); m != nil {
			return m.filter(n, cols, codes, sel)
		}
	}
	return n.filterRows(cols, sel)
}

// filterRows is filter with no regard to codes.
func (n *node) filterRows(cols columns, sel []int32) (_ []int32, err error) {
	switch {
	case len(sel) == 0:
		return sel, nil
	case n.op == And:
		for k := 0; k < len(n.args) && err == nil; k++ {
			sel, err = n.args[k].filter(cols, sel)
		}
		return sel, err
	case n.op == Or:
		rest := sel
		for k := range n.args {
			hits, err := n.args[k].filter(cols, rest)
			if err != nil {
				return nil, err
			}
			rest = except(&n.rest, rest, hits)
		}
		return except(&n.hits, sel, rest), nil
	case n.isComparison():
		if err := n.evalArgs(cols, sel); err != nil {
			return nil, err
		}
		n.hits = n.selector.Select(n.hits, n.inputs[0], n.inputs[1], withoutNulls(&n.rest, n.inputs, sel))
		return n.hits, nil
	}
	v, err := n.evalRows(cols, sel)
	if err != nil {
		return nil, err
	}
	hits, count := room(&n.hits, len(sel)), 0
	for _, i := range sel {
		hits[count] = i
		if v.Ints[i] != 0 && !v.Nulls[i] {
			count++
		}
	}
	return hits[:count], nil
}
