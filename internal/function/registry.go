package function

import (
	"slices"

	"pghbase/internal/types"
)

// The pseudo-types that an entry may declare. Resolve replaces them with real ones.
const (
	// Any takes a value of any type, each argument by itself.
	Any types.OID = 2276
	// AnyElement, AnyNonArray and AnyArray must agree exactly within a call.
	AnyElement  types.OID = 2283
	AnyNonArray types.OID = 2776
	AnyArray              = types.AnyArray
	// AnyCompatible and AnyCompatibleArray are cast to their common type.
	AnyCompatible      types.OID = 5077
	AnyCompatibleArray types.OID = 5078
)

// Short names, so that an entry fits on a line or two.
const (
	tBool        = types.Bool
	tInt2        = types.Int2
	tInt4        = types.Int4
	tInt8        = types.Int8
	tFloat4      = types.Float4
	tFloat8      = types.Float8
	tNumeric     = types.Numeric
	tText        = types.Text
	tBytea       = types.Bytea
	tInet        = types.Inet
	tDate        = types.Date
	tTime        = types.Time
	tTimestamp   = types.Timestamp
	tTimestamptz = types.Timestamptz
	tInterval    = types.Interval
	tOID         = types.ObjectID

	tInt4Array   types.OID = 1007
	tTextArray   types.OID = 1009
	tFloat8Array types.OID = 1022
)

// Family is a chapter of the reference page.
type Family struct {
	Title string
	Funcs []*Func
}

// overload is a signature by which resolution can reach a function.
type overload struct {
	args []types.OID
	fn   *Func
}

type funcName struct {
	name string
	form Form
}

var (
	families  []Family
	overloads = map[funcName][]overload{}
)

// Families returns every function and operator, by chapter.
func Families() []Family { return families }

// register adds entries to a chapter. It is called from init functions only.
func register(title string, entries ...*Func) {
	at := slices.IndexFunc(families, func(f Family) bool { return f.Title == title })
	if at < 0 {
		at, families = len(families), append(families, Family{Title: title})
	}
	families[at].Funcs = append(families[at].Funcs, entries...)
	for _, f := range entries {
		name := funcName{f.Name, f.Form}
		overloads[name] = append(overloads[name], overload{f.Args, f})
		for _, args := range f.aliases {
			overloads[name] = append(overloads[name], overload{args, f})
		}
	}
}

func sig(args ...types.OID) []types.OID { return args }

// scalar makes the entry of an immutable, strict function.
func scalar(name string, args []types.OID, ret types.OID, k kernelMaker, doc, example, want string) *Func {
	return &Func{Name: name, Args: args, Ret: ret, Scalar: k, Doc: doc, Example: example, Want: want}
}

// operator makes the entry of an immutable, strict operator.
func operator(symbol string, args []types.OID, ret types.OID, k kernelMaker, doc, example, want string) *Func {
	f := scalar(symbol, args, ret, k, doc, example, want)
	f.Form = Operator
	return f
}

// aggregate makes the entry of an aggregate that skips nulls.
func aggregate(name string, args []types.OID, ret types.OID, a func(*Call) Accumulator, doc, example, want string) *Func {
	return &Func{Name: name, Args: args, Ret: ret, Aggregate: a, Doc: doc, Example: example, Want: want}
}

// setOf makes the entry of a set-returning function. Want has a line for each row.
func setOf(name string, args []types.OID, ret types.OID, g func(*Call) Generator, doc, example, want string) *Func {
	return &Func{Name: name, Args: args, Ret: ret, Set: g, Doc: doc, Example: example, Want: want}
}

func (f *Func) stable() *Func       { f.Volatility = Stable; return f }
func (f *Func) volatile() *Func     { f.Volatility = Volatile; return f }
func (f *Func) takesPending() *Func { f.TakesPending = true; return f }
func (f *Func) calledOnNull() *Func { f.CalledOnNull = true; return f }

// variadic lets the last argument be given once or more.
func (f *Func) variadic() *Func { f.Variadic = true; return f }

// monotonic promises that the result never falls as the argument, counted from 0, rises.
func (f *Func) monotonic(arg int) *Func { f.Monotonic = arg + 1; return f }

// columns names the results of a set-returning function.
func (f *Func) columns(columns ...Output) *Func { f.Columns = columns; return f }

// alsoFor adds a signature that PostgreSQL has a separate function for, and that
// we serve by casting the arguments to f's. It steers resolution as PostgreSQL's does.
func (f *Func) alsoFor(args ...types.OID) *Func { f.aliases = append(f.aliases, args); return f }
