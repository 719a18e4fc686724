package function

import (
	"slices"
	"sync"

	"pghbase/internal/pgerr"
	"pghbase/internal/types"
)

// Match is an overload chosen for some arguments.
type Match struct {
	Func *Func
	// Args are the types to cast the arguments to, one for each.
	Args []types.Type
	Ret  types.Type
}

// MaxArgs is the most arguments that a call may have, as in PostgreSQL.
const MaxArgs = 100

// Resolve chooses among the overloads of a function, by PostgreSQL's rules for
// unknown literals, implicit casts, preferred, polymorphic and variadic types.
// count(*) is count with no arguments. Errors: 42883, 42725, 42804, and 0A000 for
// a function of PostgreSQL's that we lack.
func Resolve(name string, args []types.Type) (Match, error) {
	if len(args) > MaxArgs {
		return Match{}, pgerr.New(pgerr.TooManyArguments, "cannot pass more than %d arguments to a function", MaxArgs)
	}
	return resolve(funcName{name, Named}, args)
}

// ResolveOperator does the same for a prefix or infix operator.
func ResolveOperator(symbol string, args []types.Type) (Match, error) {
	return resolve(funcName{symbol, Operator}, args)
}

// resolution is a Match without the modifiers, which resolving ignores.
type resolution struct {
	fn   *Func
	args []types.OID
	ret  types.OID
}

// question is a call short enough to be the key of a map.
type question struct {
	funcName
	args [4]types.OID
}

// maxResolved bounds the cache, since variadic functions allow millions of questions.
const maxResolved = 8192

var resolved = struct {
	sync.RWMutex
	answers map[question]resolution
}{answers: map[question]resolution{}}

func resolve(name funcName, args []types.Type) (Match, error) {
	r, err := resolveCached(name, args)
	if err != nil {
		return Match{}, err
	}
	m := Match{Func: r.fn, Args: slices.Clone(args), Ret: r.ret.Type()}
	for i, oid := range r.args {
		if args[i].OID != oid {
			m.Args[i] = oid.Type()
		}
	}
	return m, nil
}

func resolveCached(name funcName, args []types.Type) (resolution, error) {
	q := question{funcName: name}
	if len(args) > len(q.args) {
		return choose(name, oidsOf(args))
	}
	for i, t := range args {
		q.args[i] = t.OID
	}
	resolved.RLock()
	r, ok := resolved.answers[q]
	resolved.RUnlock()
	if ok {
		return r, nil
	}
	r, err := choose(name, oidsOf(args))
	if err != nil {
		return r, err
	}
	resolved.Lock()
	defer resolved.Unlock()
	if len(resolved.answers) == maxResolved {
		clear(resolved.answers)
	}
	resolved.answers[q] = r
	return r, nil
}

func oidsOf(args []types.Type) []types.OID {
	oids := make([]types.OID, len(args))
	for i, t := range args {
		oids[i] = t.OID
	}
	return oids
}

// choose follows the chapter "Type Conversion" of PostgreSQL's manual.
func choose(name funcName, args []types.OID) (resolution, error) {
	var candidates []overload
	for _, o := range overloads[name] {
		if o.args = spread(o.args, o.fn.Variadic, len(args)); len(o.args) == len(args) {
			candidates = append(candidates, o)
		}
	}
	exact := args
	if name.form == Operator && len(args) == 2 {
		if known, ok := soleKnownType(args); ok {
			exact = sig(known, known)
		}
	}
	if i := slices.IndexFunc(candidates, func(o overload) bool { return slices.Equal(o.args, exact) }); i >= 0 {
		return instantiate(candidates[i].fn, args)
	}
	candidates = slices.DeleteFunc(candidates, func(o overload) bool { return !accepts(o.args, args) })
	if len(candidates) == 0 {
		if r, ok := castByName(name, args); ok {
			return r, nil
		}
		return resolution{}, undefined(name, args)
	}
	if candidates = best(candidates, args); len(candidates) != 1 {
		return resolution{}, ambiguous(name, args)
	}
	r, err := instantiate(candidates[0].fn, args)
	if err == nil && r.fn.Compare != 0 && !r.args[0].Type().Ordered() {
		return r, undefined(name, args)
	}
	return r, err
}

// spread repeats a variadic signature's last type until there are n.
func spread(declared []types.OID, variadic bool, n int) []types.OID {
	if !variadic || n <= len(declared) {
		return declared
	}
	return slices.Concat(declared, slices.Repeat(declared[len(declared)-1:], n-len(declared)))
}

// soleKnownType returns the type of the arguments that are not unknown, if they have just one.
func soleKnownType(args []types.OID) (types.OID, bool) {
	known := slices.Compact(slices.DeleteFunc(slices.Clone(args), isUnknown))
	if len(known) != 1 {
		return 0, false
	}
	return known[0], true
}

func isUnknown(oid types.OID) bool { return oid == types.Unknown }

// best narrows the candidates that accept args. The call is ambiguous unless one is left.
func best(candidates []overload, args []types.OID) []overload {
	candidates = keepMost(candidates, args, func(declared, actual types.OID) bool { return declared == actual })
	candidates = keepMost(candidates, args, func(declared, actual types.OID) bool {
		return declared == actual || preferred(declared) && categoryOf(declared) == categoryOf(actual)
	})
	if len(candidates) == 1 || !slices.Contains(args, types.Unknown) {
		return candidates
	}
	if narrowed := guessUnknowns(candidates, args); len(narrowed) > 0 {
		candidates = narrowed
	}
	if known, ok := soleKnownType(args); ok && len(candidates) > 1 {
		assumed := slices.Repeat(sig(known), len(args))
		return slices.DeleteFunc(candidates, func(o overload) bool { return !accepts(o.args, assumed) })
	}
	return candidates
}

// keepMost keeps the candidates that are good for the most arguments of known type.
func keepMost(candidates []overload, args []types.OID, good func(declared, actual types.OID) bool) []overload {
	var kept []overload
	most := 0
	for _, o := range candidates {
		n := 0
		for i, actual := range args {
			if actual != types.Unknown && good(o.args[i], actual) {
				n++
			}
		}
		if n > most {
			most, kept = n, nil
		}
		if n == most {
			kept = append(kept, o)
		}
	}
	return kept
}

// guessUnknowns gives each unknown argument a category: strings if any candidate takes
// one there, or else the only one taken. It keeps the candidates that take that category,
// and its preferred type if any does.
func guessUnknowns(candidates []overload, args []types.OID) []overload {
	kept := slices.Clone(candidates)
	for i, actual := range args {
		if actual != types.Unknown {
			continue
		}
		some := func(test func(types.OID) bool) bool {
			return slices.ContainsFunc(candidates, func(o overload) bool { return test(o.args[i]) })
		}
		guess := categoryOf(candidates[0].args[i])
		if some(func(t types.OID) bool { return categoryOf(t) == stringCategory }) {
			guess = stringCategory
		} else if some(func(t types.OID) bool { return categoryOf(t) != guess }) {
			return nil
		}
		mustPrefer := some(func(t types.OID) bool { return categoryOf(t) == guess && preferred(t) })
		kept = slices.DeleteFunc(kept, func(o overload) bool {
			return categoryOf(o.args[i]) != guess || mustPrefer && !preferred(o.args[i])
		})
	}
	return kept
}

// castByName reads a call such as date(x) or text(x) as a cast.
func castByName(name funcName, args []types.OID) (resolution, bool) {
	if name.form != Named || len(args) != 1 {
		return resolution{}, false
	}
	to, err := types.Lookup(name.name, nil)
	if err != nil {
		return resolution{}, false
	}
	f, ok := Cast(args[0].Type(), to, Explicit)
	if f == nil {
		f = relabel
	}
	return resolution{f, args, to.OID}, ok
}
