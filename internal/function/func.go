// Package function is the registry of SQL functions, operators, casts and
// aggregates. Each overload is one entry, in the file of its family; binding and
// the reference page read those entries, and a test runs each one's example.
package function

import (
	"context"

	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// Func is one overload. Exactly one of Scalar, Aggregate, Set and Window is set.
type Func struct {
	// Name is a function's name or an operator's symbol.
	Name string
	Form Form
	// Args and Ret may be polymorphic: see Resolve.
	Args     []types.OID
	Variadic bool
	Ret      types.OID

	Volatility Volatility
	// CalledOnNull functions see null arguments. The others give null, no rows
	// or, as aggregates, skip the row, without being called.
	CalledOnNull bool
	// Pending, if set, is Scalar for a caller whose arguments may be pending, and who can take such a result.
	Pending func(*Call) Kernel
	// TakesPending aggregates expand their arguments themselves, if they have to.
	TakesPending bool
	// Compare says which comparison a comparison operator is. Its arguments have
	// the same type, and it agrees with types.Comparer.
	Compare Comparison
	// Monotonic is one more than the index of an argument that the result never
	// falls with, the others being fixed (give or take a change of zone offset).
	Monotonic int
	// Identity marks a cast that changes only the type, so that it need not be run.
	Identity bool

	Scalar    func(*Call) Kernel
	Aggregate func(*Call) Accumulator
	Set       func(*Call) Generator
	// Window marks a function that exists only OVER a window. Package exec runs those.
	Window bool
	// OrderedSet marks an aggregate used WITHIN GROUP. Its last argument is the
	// ordered one, and reaches it in that order.
	OrderedSet bool
	// Columns names the results of a Set function that has several, or a named one.
	Columns []Output

	// Example is an expression or a SELECT. Want is its result as text: a line for
	// each row, with | between columns and NULL for a null.
	Doc, Example, Want string

	// Quantifies is the operator that a result of Quantified applies to each element,
	// and All says whether it must hold for all of them or for any.
	Quantifies *Func
	All        bool

	aliases [][]types.OID
}

// Output is a named result.
type Output struct {
	Name string
	Type types.OID
}

// Form is how a function is written.
type Form uint8

// The forms.
const (
	Named Form = iota
	Operator
	Conversion
)

// Volatility says for how long equal arguments give equal results.
type Volatility uint8

// The volatilities.
const (
	Immutable Volatility = iota
	// Stable holds for one statement.
	Stable
	Volatile
)

// Comparison is one of the six comparisons, or zero.
type Comparison uint8

// The comparisons.
const (
	Equal Comparison = iota + 1
	NotEqual
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
)

// Call is one use of a function, with the types that its arguments really have.
type Call struct {
	Env  *Env
	Args []types.Type
	Ret  types.Type
}

// Env is what a running statement knows of its session.
type Env struct {
	types.Context
	// Ctx ends when the statement is cancelled.
	Ctx context.Context
	// StatementStart is a Timestamptz.
	StatementStart int64
	Session        Session
	// Sequences, Indexes and Definitions are nil while a statement is planned.
	Sequences   Sequences
	Indexes     Indexes
	Definitions Definitions
	// Results, unless nil, is told of each vector of large results as it grows, and may refuse the memory.
	Results interface{ Charge(*vector.Vector) error }
}

// Session answers the functions that ask about the session.
type Session interface {
	User() string
	Database() string
	ProcessID() int32
	// SearchPath lists the schemas of search_path that exist.
	SearchPath() []string
	Setting(name string) (string, error)
	SetSetting(name, value string, local bool) error
}

// Kernel computes out at the selected positions. Out has been reset to hold
// them, and may share the arguments' bytes. One goroutine uses a kernel.
type Kernel func(out *vector.Vector, args []*vector.Vector, sel []int32) error

// Accumulator holds one aggregate's state for many groups, numbered from 0.
type Accumulator interface {
	// Grow makes room for n groups.
	Grow(n int)
	// Add adds each selected position i to the group groups[i]. The caller has
	// left out the rows with a null argument, unless the function is CalledOnNull.
	Add(groups []int32, args []*vector.Vector, sel []int32) error
	// Merge adds the group from[i] of other, which is of the same call and may be
	// the receiver, to the group into[i], as if its rows came next. Other is unchanged.
	Merge(into []int32, other Accumulator, from []int32) error
	// Result resets out to the results of the groups, and leaves the state as it is.
	Result(out *vector.Vector, groups []int32) error
	// Reset forgets all groups.
	Reset()
	// Footprint is about how many bytes the state holds. It takes constant time.
	Footprint() int
}

// Generator makes the rows of a set-returning function.
type Generator interface {
	// Start begins a set. The arguments last until the next Start.
	Start(args []types.Datum) error
	// Next writes up to n rows from position at, one vector for each result, and
	// returns how many. Fewer than n ends the set.
	Next(out []*vector.Vector, at, n int) (int, error)
}
