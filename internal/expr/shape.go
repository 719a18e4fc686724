package expr

import (
	"pghbase/internal/function"
	"pghbase/internal/types"
)

// NewCall makes a call whose arguments already have the types that f takes.
func NewCall(f *function.Func, t types.Type, args ...*Expr) *Expr {
	return &Expr{Op: Call, Func: f, Type: t, Args: args}
}

// AnyOf returns the OR of one or more terms.
func AnyOf(terms []*Expr) *Expr {
	if len(terms) == 1 {
		return terms[0]
	}
	return Predicate(Or, terms...)
}

// Exceeds reports whether e has more than limit nodes, without counting further.
func (e *Expr) Exceeds(limit int) bool {
	return e.Contains(func(*Expr) bool { limit--; return limit < 0 })
}

// Cheap reports whether e may as well be computed twice.
func (e *Expr) Cheap() bool {
	const nodes = 24
	return !e.Exceeds(nodes) && !e.Volatile() && !e.HasSubquery()
}

// HasSubquery reports whether a subquery is part of e.
func (e *Expr) HasSubquery() bool { return e.Contains(func(n *Expr) bool { return n.Op == Subquery }) }

// Unlabelled looks through the casts that leave a value as it is.
func (e *Expr) Unlabelled() *Expr {
	for e.Op == Relabel || e.Op == Call && e.Func.Identity && e.Func.Monotonic != 0 {
		e = e.Args[0]
	}
	return e
}

// Comparison says which comparison e is, or zero.
func (e *Expr) Comparison() function.Comparison {
	if e.Op != Call {
		return 0
	}
	return e.Func.Compare
}
