package system

import (
	"hash/crc32"
	"slices"
	"strings"
	"sync"

	"pghbase/catalog"
	"pghbase/internal/function"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
)

// routine is a function or an operator of the registry, with its OID.
type routine struct {
	*function.Func
	oid uint32
}

type routineList struct {
	functions, operators []*routine
	byOID                map[uint32]*routine
	byName               map[string][]*routine
}

// routines waits for its first use, by when every package has registered its functions.
var routines = sync.OnceValue(func() *routineList {
	l := &routineList{byOID: map[uint32]*routine{}, byName: map[string][]*routine{}}
	for _, family := range function.Families() {
		for _, f := range family.Funcs {
			l.add(f)
		}
	}
	for _, oid := range types.All() {
		l.addInputOutput(oid)
	}
	return l
})

// conversionName returns that of the function which reads or writes a type. The
// suffix is in, out, recv or send.
func conversionName(oid types.OID, suffix string) string {
	if isArray(oid) {
		return "array_" + suffix
	}
	name := oid.Name()
	if slices.Contains(strings.Fields("anyarray cidr date inet interval json jsonb numeric pg_node_tree record time timestamp timestamptz uuid void"), name) {
		name += "_"
	}
	return name + suffix
}

// addInputOutput lists a type's conversions, by which drivers tell arrays from other types. SQL cannot call them.
func (l *routineList) addInputOutput(oid types.OID) {
	value := oid
	if isArray(oid) {
		value = types.AnyArray
	}
	for _, f := range []*function.Func{
		{Name: conversionName(oid, "in"), Args: []types.OID{cstringType}, Ret: value},
		{Name: conversionName(oid, "out"), Args: []types.OID{value}, Ret: cstringType},
		{Name: conversionName(oid, "recv"), Args: []types.OID{internalType}, Ret: value},
		{Name: conversionName(oid, "send"), Args: []types.OID{value}, Ret: types.Bytea},
	} {
		if l.byName[f.Name] == nil {
			l.add(f)
		}
	}
}

func (l *routineList) add(f *function.Func) {
	r := &routine{Func: f}
	r.oid = derivedOID(r.signature())
	if l.byOID[r.oid] = r; f.Form == function.Operator {
		l.operators = append(l.operators, r)
	} else {
		l.functions, l.byName[f.Name] = append(l.functions, r), append(l.byName[f.Name], r)
	}
}

// derivedOID numbers something built in by its description, so that no later addition changes it.
func derivedOID(description string) uint32 {
	const first = 1 << 29
	return first + crc32.ChecksumIEEE([]byte(description))%first
}

func (r *routine) signature() string {
	names := make([]string, len(r.Args))
	for i, oid := range r.Args {
		names[i] = typeName(oid)
	}
	return quote(r.Name) + "(" + strings.Join(names, ",") + ")"
}

func routineName(oid uint32, withArguments bool) string {
	switch r := routines().byOID[oid]; {
	case r == nil:
		return ""
	case withArguments:
		return r.signature()
	case len(routines().byName[r.Name]) > 1:
		return catalog.HomeOf(r.Name) + "." + quote(r.Name)
	default:
		return quote(r.Name)
	}
}

func findRoutine(text string, withArguments bool) (uint32, error) {
	written, arguments := text, ""
	if withArguments {
		var opened, closed bool
		if written, arguments, opened = strings.Cut(text, "("); !opened {
			return 0, pgerr.New(pgerr.InvalidTextRepresentation, "expected a left parenthesis")
		}
		if arguments, closed = strings.CutSuffix(strings.TrimSpace(arguments), ")"); !closed {
			return 0, pgerr.New(pgerr.InvalidTextRepresentation, "expected a right parenthesis")
		}
	}
	schema, name, err := catalog.SplitName(written)
	if err != nil {
		return 0, err
	}
	var oid uint32
	switch candidates := routines().byName[name]; {
	case schema != "" && schema != catalog.HomeOf(name) || candidates == nil:
	case withArguments:
		if oid, err = withTypes(name, arguments); err != nil {
			return 0, err
		}
	case len(candidates) > 1:
		return 0, pgerr.New(pgerr.AmbiguousFunction, "more than one function named %q", text)
	default:
		oid = candidates[0].oid
	}
	return found(oid, pgerr.UndefinedFunction, "function", text)
}

// withTypes returns the OID of the overload that takes a list of types, or 0.
func withTypes(name, list string) (uint32, error) {
	var args []types.OID
	for strings.TrimSpace(list) != "" {
		depth := 0
		end := strings.IndexFunc(list+",", func(r rune) bool {
			if r == '(' {
				depth++
			} else if r == ')' {
				depth--
			}
			return r == ',' && depth == 0
		})
		if end < 0 || len(args) == function.MaxArgs {
			return 0, pgerr.New(pgerr.InvalidTextRepresentation, "improper type name")
		}
		oid, err := findType(list[:end])
		if err != nil {
			return 0, err
		}
		args, list = append(args, oid), list[min(end+1, len(list)):]
	}
	oid := derivedOID((&routine{Func: &function.Func{Name: name, Args: args}}).signature())
	if routines().byOID[oid] == nil {
		return 0, nil
	}
	return oid, nil
}
