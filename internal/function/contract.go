package function

import "pghbase/internal/types"

// Match is an overload chosen for some arguments.
type Match struct {
	Func *Func
	// Args are the types to cast the arguments to, one for each.
	Args []types.Type
	Ret  types.Type
}

// Resolve chooses among the overloads of a function, by PostgreSQL's rules for
// unknown literals, implicit casts, preferred, polymorphic and variadic types.
// count(*) is count with no arguments. Errors: 42883, 42725, 42804.
func Resolve(name string, args []types.Type) (Match, error) { panic("contract") }

// ResolveOperator does the same for a prefix or infix operator.
func ResolveOperator(symbol string, args []types.Type) (Match, error) { panic("contract") }

// Coercion is where a cast may be used.
type Coercion uint8

// The coercions, from the most widely allowed.
const (
	Implicit Coercion = iota
	Assignment
	Explicit
)

// Cast returns the function of one argument that converts between the types and
// applies to's modifier, which it reads from Call.Ret. The function is nil if
// values need no change; ok is false if there is no such cast.
func Cast(from, to types.Type, how Coercion) (f *Func, ok bool) { panic("contract") }

// CommonType is the type that a construct such as CASE or UNION gives its branches.
func CommonType(construct string, branches []types.Type) (types.Type, error) { panic("contract") }

// Syntax has the functions behind syntax, which Resolve does not find by name.
// The binder has given their arguments the right types.
var Syntax struct {
	// Array is ARRAY[...], of elements or of arrays.
	Array *Func
	// Subscript is a[i][j]...; Slice is a[lo:hi]..., with a pair of int4 for each dimension.
	Subscript, Slice *Func
	// Row makes a record from pairs of a constant name and a value.
	Row *Func
	// Greatest and Least take any number of arguments of one type.
	Greatest, Least *Func
}

// Quantified returns the function of (x, array) for "x op ANY (array)", or ALL.
func Quantified(op *Func, all bool) *Func { panic("contract") }
