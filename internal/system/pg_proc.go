package system

import (
	"slices"
	"strings"

	"pghbase/catalog"
	"pghbase/internal/function"
	"pghbase/internal/types"
)

func init() {
	Register(Relation{
		Name: "pg_proc", OID: pgProc, Depends: OnCatalog, Rows: forRoutines(addProcedure),
		Columns: `oid oid, proname name, pronamespace oid, proowner oid = 10, prolang oid = 12, procost float4 = 1, prorows float4,
			provariadic oid, prosupport regproc = 0, prokind char, prosecdef proleakproof bool = false, proisstrict proretset bool,
			provolatile char, proparallel char = s, pronargs int2, pronargdefaults int2 = 0, prorettype oid, proargtypes oidvector,
			proallargtypes oid[], proargmodes char[], proargnames text[], proargdefaults pg_node_tree = null, protrftypes oid[] = null,
			prosrc text, probin text = null, prosqlbody pg_node_tree = null, proconfig text[] = null, proacl aclitem[] = null`,
	}, Relation{
		Name: "pg_aggregate", OID: 2600, Depends: OnCatalog,
		Columns: `aggfnoid regproc, aggkind char, aggnumdirectargs int2,
			aggtransfn aggfinalfn aggcombinefn aggserialfn aggdeserialfn aggmtransfn aggminvtransfn aggmfinalfn regproc = 0,
			aggfinalextra aggmfinalextra bool = false, aggfinalmodify aggmfinalmodify char = r, aggsortop oid = 0, aggtranstype oid = 2281,
			aggtransspace int4 = 0, aggmtranstype oid = 0, aggmtransspace int4 = 0, agginitval aggminitval text = null`,
		Rows: forRoutines(func(_ *Context, r *routine, add Add) {
			if r.OrderedSet {
				add(r.oid, 'o', len(r.Args)-1)
			} else if r.Aggregate != nil {
				add(r.oid, 'n', 0)
			}
		}),
	}, Relation{
		Name: "pg_operator", OID: pgOperator, Depends: OnCatalog, Rows: operatorRows,
		Columns: `oid oid, oprname name, oprnamespace oid = 11, oprowner oid = 10, oprkind char, oprcanmerge oprcanhash bool,
			oprleft oprright oprresult oid, oprcom oprnegate oid = 0, oprcode oprrest oprjoin regproc = 0`,
	}, Relation{
		Name: "pg_language", OID: 2612, Rows: oneRow,
		Columns: `oid oid = 12, lanname name = internal, lanowner oid = 10, lanispl lanpltrusted bool = false,
			lanplcallfoid laninline lanvalidator oid = 0, lanacl aclitem[] = null`,
	})
	const sqrt = "('sqrt(numeric)'::regprocedure)"
	Define(Function{
		Signatures: "pg_get_function_arguments(oid) text; pg_get_function_identity_arguments(oid) text", Call: ofRoutine((*routine).argumentList),
		Doc: "A function's arguments, as a definition would list them.", Example: "pg_get_function_arguments" + sqrt, Want: "numeric",
	}, Function{
		Signatures: "pg_get_function_result(oid) text", Call: ofRoutine((*routine).result),
		Doc: "What a function returns.", Example: "pg_get_function_result" + sqrt, Want: "numeric",
	}, Function{
		Signatures: "pg_get_function_sqlbody(oid) text", Call: always(nil),
		Doc: "Null, as no function is written in SQL.", Example: "pg_get_function_sqlbody" + sqrt, Want: "NULL",
	})
}

// forRoutines makes Rows from what one function adds.
func forRoutines(rows func(*Context, *routine, Add)) func(*Context, Add) error {
	return func(c *Context, add Add) error {
		for _, r := range routines().functions {
			rows(c, r, add)
		}
		return nil
	}
}

// ofRoutine makes the Call of a function that describes the one with an OID.
func ofRoutine(describe func(*routine) string) func(*Context, Arguments) (any, error) {
	return func(_ *Context, args Arguments) (any, error) {
		if r := routines().byOID[args.OID(0)]; r != nil {
			return describe(r), nil
		}
		return nil, nil
	}
}

// parameter is an argument or a named result.
type parameter struct {
	// mode is i, o or v, for IN, OUT or VARIADIC.
	mode byte
	name string
	oid  types.OID
}

func (r *routine) parameters() []parameter {
	all := each(r.Args, func(oid types.OID) parameter { return parameter{mode: 'i', oid: oid} })
	if r.Variadic {
		all[len(all)-1].mode = 'v'
	}
	return append(all, each(r.Columns, func(o function.Output) parameter { return parameter{'o', o.Name, o.Type} })...)
}

func (r *routine) argumentList() string {
	list := each(r.parameters(), func(p parameter) string {
		return map[byte]string{'v': "VARIADIC ", 'o': "OUT " + quote(p.name) + " "}[p.mode] + typeName(p.oid)
	})
	if last := len(list) - 1; r.OrderedSet {
		return strings.TrimSpace(strings.Join(list[:last], ", ") + " ORDER BY " + list[last])
	}
	return strings.Join(list, ", ")
}

func (r *routine) result() string {
	if r.Set != nil {
		return "SETOF " + typeName(r.Ret)
	}
	return typeName(r.Ret)
}

func (r *routine) kind() byte {
	switch {
	case r.Aggregate != nil:
		return 'a'
	case r.Window:
		return 'w'
	}
	return 'f'
}

func addProcedure(c *Context, r *routine, add Add) {
	var rows float64
	var variadic types.OID
	if r.Set != nil {
		rows = 1000
	}
	if r.Variadic {
		variadic = r.Args[len(r.Args)-1]
	}
	// The three lists of parameters are null unless there is more to say than proargtypes does.
	all := r.parameters()
	if !slices.ContainsFunc(all, func(p parameter) bool { return p.mode != 'i' }) {
		all = nil
	}
	var names []string
	if r.Columns != nil {
		names = each(all, func(p parameter) string { return p.name })
	}
	add(r.oid, r.Name, c.SchemaOID(catalog.HomeOf(r.Name)), rows, variadic, r.kind(), !r.CalledOnNull && r.kind() == 'f', r.Set != nil,
		"isv"[r.Volatility], len(r.Args), r.Ret, r.Args, each(all, func(p parameter) types.OID { return p.oid }),
		each(all, func(p parameter) rune { return rune(p.mode) }), names, r.Name)
}

func operatorRows(_ *Context, add Add) error {
	for _, r := range routines().operators {
		kind, left, equality := 'b', r.Args[0], r.Compare == function.Equal
		if len(r.Args) == 1 {
			kind, left = 'l', 0
		}
		add(r.oid, r.Name, kind, equality, equality, left, r.Args[len(r.Args)-1], r.Ret)
	}
	return nil
}
