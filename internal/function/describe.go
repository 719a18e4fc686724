package function

import (
	"cmp"
	"slices"
	"strings"

	"pghbase/internal/pgerr"
	"pghbase/internal/types"
)

func undefined(name funcName, args []types.OID) error {
	const advice = "You might need to add explicit type casts."
	switch {
	case name.form == Operator && len(args) == 1:
		return pgerr.New(pgerr.UndefinedFunction, "operator does not exist: %s", describe(name, args)).
			WithHint("No operator matches the given name and argument type. You might need to add an explicit type cast.")
	case name.form == Operator:
		return pgerr.New(pgerr.UndefinedFunction, "operator does not exist: %s", describe(name, args)).
			WithHint("No operator matches the given name and argument types. " + advice)
	case len(overloads[name]) == 0 && lacking(name.name):
		return pgerr.Unsupported("function %s", name.name)
	}
	return pgerr.New(pgerr.UndefinedFunction, "function %s does not exist", describe(name, args)).
		WithHint("No function matches the given name and argument types. " + advice)
}

func ambiguous(name funcName, args []types.OID) error {
	const hint = "Could not choose a best candidate %s. You might need to add explicit type casts."
	if name.form == Operator {
		return pgerr.New(pgerr.AmbiguousFunction, "operator is not unique: %s", describe(name, args)).WithHint(hint, "operator")
	}
	return pgerr.New(pgerr.AmbiguousFunction, "function %s is not unique", describe(name, args)).WithHint(hint, "function")
}

// Signature is the overload as the reference page writes it, with the types' short names.
func (f *Func) Signature() string {
	s := spell(funcName{f.Name, f.Form}, f.Args, shortTypeName)
	if f.Variadic {
		s = strings.TrimSuffix(s, ")") + ", ...)"
	}
	return s + " → " + shortTypeName(f.Ret)
}

func shortTypeName(oid types.OID) string {
	if element, ok := oid.Type().Element(); ok {
		return element.OID.Name() + "[]"
	}
	return cmp.Or(pseudoTypes[oid], oid.Name())
}

func describe(name funcName, args []types.OID) string { return spell(name, args, typeName) }

func spell(name funcName, args []types.OID, typeName func(types.OID) string) string {
	names := make([]string, len(args))
	for i, oid := range args {
		names[i] = typeName(oid)
	}
	if name.form == Operator {
		return strings.Join(slices.Insert(names, len(names)-1, name.name), " ")
	}
	return name.name + "(" + strings.Join(names, ", ") + ")"
}

func typeName(oid types.OID) string {
	return oid.Type().String()
}
