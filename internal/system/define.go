package system

import (
	"strings"

	"pghbase/internal/function"
	"pghbase/internal/types"
)

// Function declares a function that asks the catalog. It is stable unless Volatile, and gives null for a null argument.
type Function struct {
	// Signatures has a form such as "pg_get_expr(pg_node_tree, oid) text" for each overload, with semicolons between.
	Signatures string
	// Call returns one of the values that Add takes.
	Call func(c *Context, args Arguments) (any, error)
	// Rows takes Call's place in a function that returns a set. Columns is then as a Relation's.
	Rows    func(c *Context, args Arguments, add Add) error
	Columns string
	// CalledOnNull has Call see null arguments.
	CalledOnNull bool
	// Volatile is for one that has effects.
	Volatile bool
	// Doc, Example and Want are those of a function.Func.
	Doc, Example, Want string
}

// Arguments are those of one call.
type Arguments struct {
	Values []types.Datum
	Types  []types.Type
}

// OID returns an argument of type oid, or of an alias.
func (a Arguments) OID(i int) uint32 { return uint32(a.Values[i].Int) }

// Text returns an argument of type text or name.
func (a Arguments) Text(i int) string { return string(a.Values[i].Bytes) }

// Flag returns a boolean argument, or false if the overload has none there.
func (a Arguments) Flag(i int) bool {
	return i < len(a.Values) && a.Types[i].OID == types.Bool && a.Values[i].Int != 0
}

const chapter = "The catalog"

// Define adds functions. It is for init functions only, and panics at a faulty declaration.
func Define(functions ...Function) {
	for _, f := range functions {
		for signature := range strings.SplitSeq(f.Signatures, ";") {
			entry := parseSignature(signature)
			entry.Doc, entry.Example, entry.Want, entry.CalledOnNull = f.Doc, f.Example, f.Want, f.CalledOnNull
			if f.Volatile {
				entry.Volatility = function.Volatile
			}
			if f.Rows == nil {
				entry.Scalar = function.Rowwise(f.prepare)
			} else {
				f.returnSet(entry)
			}
			function.Register(chapter, entry)
		}
	}
}

func parseSignature(signature string) *function.Func {
	words := strings.FieldsFunc(signature, func(r rune) bool { return strings.ContainsRune("(), \t\n", r) })
	f := &function.Func{Name: words[0], Ret: typeNamed(words[len(words)-1]).OID, Volatility: function.Stable}
	for _, name := range words[1 : len(words)-1] {
		f.Args = append(f.Args, typeNamed(name).OID)
	}
	return f
}

func (f Function) prepare(call *function.Call) func([]types.Datum) (types.Datum, error) {
	var c *Context
	return func(args []types.Datum) (types.Datum, error) {
		if c == nil {
			c = contextOf(call.Env)
		}
		result, err := f.Call(c, Arguments{args, call.Args})
		if err != nil {
			return types.Null, err
		}
		return datum(call.Ret, result), nil
	}
}

func (f Function) returnSet(entry *function.Func) {
	columns, _ := parseColumns(f.Columns)
	for _, column := range columns {
		entry.Columns = append(entry.Columns, function.Output{Name: column.Name, Type: column.Type.OID})
	}
	argumentTypes := each(entry.Args, types.OID.Type)
	entry.Set = function.Listing(func(env *function.Env, args []types.Datum) (rows [][]types.Datum, err error) {
		err = f.Rows(contextOf(env), Arguments{args, argumentTypes}, func(values ...any) {
			row := make([]types.Datum, len(columns))
			for i, column := range columns {
				row[i] = datum(column.Type, values[i])
			}
			rows = append(rows, row)
		})
		return rows, err
	})
}

// each maps a list, and keeps nil nil.
func each[A, B any](list []A, f func(A) B) (mapped []B) {
	for _, a := range list {
		mapped = append(mapped, f(a))
	}
	return mapped
}
