package expr

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"pghbase/internal/function"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// Program evaluates one expression. One goroutine uses it.
type Program struct {
	root node
	// slicer is nil unless the program is large.
	slicer *slicer
}

// node is the running state of one Expr.
type node struct {
	// op is the expression's, except that all that is fixed for the run is a Const
	// and a cast that changes no value is a Relabel.
	op   Op
	expr *Expr
	args []node
	out  vector.Vector
	// let is the nearest enclosing Let, which holds the bound value as its input.
	let *node

	// onCodes says that the node reads nothing but column, and has a memo if that has codes.
	onCodes bool
	memo    *memo

	column   int
	value    types.Datum
	call     function.Call
	kernel   function.Kernel
	inputs   []*vector.Vector
	selector function.Selector
	set      *constantSet

	// Selections, reused from batch to batch.
	hits, rest []int32
	small      smallBuffers
}

// smallBuffers is where a node's slices start out, so that one row needs no more memory.
type smallBuffers struct {
	null       [1]bool
	hits, rest [1]int32
	int        [1]int64
	float      [1]float64
	bytes      [1][]byte
	types      [2]types.Type
	inputs     [2]*vector.Vector
}

// noSession is the scope of immutable calls, which ask nothing of it.
var noSession = &Scope{Env: &function.Env{Context: types.Context{Zone: time.UTC}, Ctx: context.Background()}}

// Compile prepares e for batches whose columns are those of layout. Any other
// column is read from scope.Outer.
func Compile(e *Expr, layout []ColumnID, scope *Scope) (*Program, error) {
	if scope == nil {
		scope = noSession
	}
	p := &Program{}
	if err := p.root.compile(e, layout, scope, nil); err != nil {
		return nil, err
	}
	p.root.findCoded()
	p.slicer = newSlicer(&p.root, len(layout))
	return p, nil
}

// Eval returns the values at b's selected positions, valid until the next call
// and for as long as b is. B's vectors may be pending, here and in Filter.
func (p *Program) Eval(b *vector.Batch) (*vector.Vector, error) {
	v, err := p.EvalPending(b)
	if err == nil {
		v.Expand(b.Sel)
	}
	return v, err
}

// EvalPending is Eval, except that the result may be pending.
func (p *Program) EvalPending(b *vector.Batch) (*vector.Vector, error) {
	if p.slicer != nil {
		return p.slicer.eval(&p.root, b)
	}
	return p.root.eval(b.Cols, b.Sel)
}

// Filter returns b's selected positions at which the expression is true, valid
// until the next call.
func (p *Program) Filter(b *vector.Batch) ([]int32, error) {
	if p.slicer != nil {
		return p.slicer.filter(&p.root, b)
	}
	return p.root.filter(b.Cols, b.Sel)
}

// Value evaluates an expression that has no input columns.
func Value(e *Expr, scope *Scope) (types.Datum, error) {
	if d, ok := scope.fixed(e); ok {
		return d, nil
	}
	if keepsValue(e) {
		return Value(e.Args[0], scope)
	}
	p, err := Compile(e, nil, scope)
	if err != nil {
		return types.Null, err
	}
	v, err := p.root.eval(nil, vector.All(1))
	if err != nil {
		return types.Null, err
	}
	return v.Get(0), nil
}

// fixed returns the value of a constant or, if there is a scope, of a parameter or outer column.
func (s *Scope) fixed(e *Expr) (types.Datum, bool) {
	switch {
	case e.Op == Const:
		return e.Value, true
	case s == nil:
	case e.Op == Param && e.Index < len(s.Params):
		return s.Params[e.Index], true
	case e.Op == Column:
		d, ok := s.Outer[e.Column]
		return d, ok
	}
	return types.Null, false
}

func keepsValue(e *Expr) bool { return e.Op == Relabel || e.Op == Call && e.Func.Identity }

func (n *node) compile(e *Expr, layout []ColumnID, scope *Scope, let *node) (err error) {
	n.op, n.expr, n.let = e.Op, e, let
	s := &n.small
	n.out = vector.Vector{Type: e.Type, Nulls: s.null[:0], Ints: s.int[:0], Floats: s.float[:0], Bytes: s.bytes[:0]}
	n.hits, n.rest = s.hits[:0], s.rest[:0]
	args := e.Args
	switch {
	case e.Op == Column || e.Op == Const || e.Op == Param:
		return n.compileLeaf(e, layout, scope)
	case e.Op == Bound && let == nil:
		return errors.New("a bound value is outside its Let")
	case keepsValue(e):
		n.op = Relabel
	case e.Op == Call:
		n.compileCall(e, scope)
	case e.Op == Subquery:
		if scope.Subquery == nil {
			return pgerr.Unsupported("a subquery in this place")
		}
		if n.kernel, err = scope.Subquery(e); err != nil {
			return err
		}
	case e.Op == In || e.Op == NotDistinct:
		n.selector = function.NewSelector(function.Equal, args[0].Type)
		if n.set = newConstantSet(args[0].Type, args[1:]); n.set != nil {
			args = args[:1]
		}
	}
	n.args, n.inputs = make([]node, len(args)), s.inputs[:0]
	for i, arg := range args {
		if e.Op == Let && i == 1 {
			let = n
		}
		if err := n.args[i].compile(arg, layout, scope, let); err != nil {
			return err
		}
	}
	return nil
}

func (n *node) compileLeaf(e *Expr, layout []ColumnID, scope *Scope) error {
	if e.Op == Column {
		if n.column = slices.Index(layout, e.Column); n.column >= 0 {
			return nil
		}
	}
	value, ok := scope.fixed(e)
	switch {
	case ok:
		n.op, n.value = Const, value
		return nil
	case e.Op == Param:
		return pgerr.New(pgerr.UndefinedParameter, "there is no parameter $%d", e.Index+1)
	}
	return fmt.Errorf("column %s (%d) is not among the inputs", e.Name, e.Column)
}

func (n *node) compileCall(e *Expr, scope *Scope) {
	if c := e.Func.Compare; c != 0 {
		n.selector = function.NewSelector(c, e.Args[0].Type)
		return
	}
	n.call = function.Call{Env: scope.Env, Args: n.small.types[:0], Ret: e.Type}
	if scope.Env == nil {
		n.call.Env = noSession.Env
	}
	for _, arg := range e.Args {
		n.call.Args = append(n.call.Args, arg.Type)
	}
	if e.Func.Pending != nil {
		n.kernel = e.Func.Pending(&n.call)
	} else {
		n.kernel = e.Func.Scalar(&n.call)
	}
}

func (n *node) isComparison() bool { return n.op == Call && n.expr.Func.Compare != 0 }
