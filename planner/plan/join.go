package plan

import "pghbase/internal/expr"

// Join pairs rows that are equal on Keys and pass On, in no order.
type Join struct {
	Kind        JoinKind
	Method      JoinMethod
	Left, Right Node
	Keys        []JoinKey
	On          *expr.Expr
}

// JoinKey is an equality between the sides. Both values have one type.
type JoinKey struct {
	Left, Right *expr.Expr
	NullsEqual  bool
}

// JoinKind says which rows a join yields.
type JoinKind uint8

// The kinds of join.
const (
	Inner JoinKind = iota
	Left
	Right
	Full
	// Semi and Anti yield the left rows that have a match, or none.
	Semi
	Anti
	// RightSemi and RightAnti do the same for the right rows.
	RightSemi
	RightAnti
	// Single is Left, except that a second match is error 21000.
	Single
)

// JoinMethod is how a join finds its pairs.
type JoinMethod uint8

// The methods.
const (
	// Hash holds the right side and streams the left. With no keys it tries every pair.
	Hash JoinMethod = iota
	// Merge takes both sides in rising order of the keys, for Inner, Left, Semi and Anti.
	Merge
	// Lookup runs the right side once for each chunk of left rows, narrowed to
	// their keys, for Inner, Left, Semi, Anti and Single.
	Lookup
	// Loop runs the right side once for each left row, whose columns it may read,
	// for the same kinds. It has no keys.
	Loop
)

// Columns are the left side's and then the right's, or one side's alone.
func (j *Join) Columns() []Column { return appendColumns(nil, j) }

func appendColumns(to []Column, n Node) []Column {
	j, ok := n.(*Join)
	if !ok {
		return append(to, n.Columns()...)
	}
	if j.Kind != RightSemi && j.Kind != RightAnti {
		to = appendColumns(to, j.Left)
	}
	if j.Kind != Semi && j.Kind != Anti {
		to = appendColumns(to, j.Right)
	}
	return to
}

// MarksRight reports whether the join notes which right rows had a match, so that
// a hash table of them serves only once.
func (j *Join) MarksRight() bool {
	return j.Kind == Right || j.Kind == Full || j.Kind == RightSemi || j.Kind == RightAnti
}

// Inputs points at the sides.
func (j *Join) Inputs() []*Node { return []*Node{&j.Left, &j.Right} }

// Exprs points at the condition and the keys.
func (j *Join) Exprs() []**expr.Expr {
	all := []**expr.Expr{&j.On}
	for i := range j.Keys {
		all = append(all, &j.Keys[i].Left, &j.Keys[i].Right)
	}
	return all
}
