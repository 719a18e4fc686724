package integration

// The generator writes only queries that have one right answer. Numbers stay
// small, so nothing overflows in one order of evaluation and not in another;
// floats are quarters, so sums are exact; and equal values print alike, so it
// does not matter which of them stands for a group.

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// kind is a family of types that mix freely. Its text names the widest.
type kind string

const (
	kindInt  kind = "int8"
	kindBool kind = "bool"
)

// kinds has the likelier ones more than once.
var kinds = []kind{kindInt, kindInt, kindInt, kindInt, "text", "text", "numeric", "float8", kindBool, "date", "timestamp", "interval", "inet", "jsonb", "_int4"}

var literals = map[kind][]string{
	kindInt:     {"0", "1", "2", "3", "4", "5", "(-1)", "7::int8", "2::int2"},
	"numeric":   {"0.00", "1.00", "2.50", "(-1.25)", "3.00", "10.10"},
	"float8":    {"0::float8", "1::float8", "2.5::float8", "(-0.25)::float8", "3::float4"},
	"text":      {"''::text", "'a'::text", "'b'::text", "'ab'::varchar", "'B'::text", "'é1'::text", "'a b'::text"},
	kindBool:    {"true", "false"},
	"date":      {"date '2024-01-31'", "date '2024-02-29'", "date '2024-03-01'", "date '1999-12-31'"},
	"timestamp": {"timestamp '2024-01-31'", "timestamp '2024-02-29 23:59:59.5'", "timestamp '2024-03-01 12:00'"},
	"interval":  {"interval '0'", "interval '90 minutes'", "interval '-2 hours'", "interval '1 day'"},
	"inet":      {"inet '10.0.0.1'", "inet '10.0.1.7/24'", "inet '192.168.0.1'", "inet '::1'"},
	"jsonb":     {`jsonb '{"a": 1}'`, `jsonb '{"a": "b", "c": [1, 2]}'`, `jsonb '[1, null]'`, `jsonb 'null'`},
	"_int4":     {"ARRAY[1, 2]", "ARRAY[3]", "ARRAY[2, NULL, 0]", "'{}'::int[]"},
}

// In a form, <kind> is a value of that kind, <same> one of the form's own, and
// <any> one of a kind that is drawn once for the form.
var forms = map[kind][]string{
	kindInt: {
		"(<same> + <same>)", "(<same> - <same>)", "(<same>::int8 * <same> % 7)", "(<same> / nullif(<same>, 0))", "(<same> % 3)",
		"abs(<same>)", "(- <same>)", "length(<text>)", "<bool>::int", "<numeric>::int", "<float8>::int8", "((<date> - <date>) % 40)",
		"extract(month FROM <timestamp>)::int", "cardinality(<_int4>)", "(<_int4>)[<same>]", "strpos(<text>, <text>)", "masklen(<inet>)",
	},
	"numeric": {
		"(<same> + <same>)", "(<same> - <int8>)", "round(<same> * <same> % 50, 2)", "round(<same> / nullif(<same>, 0), 2)",
		"<int8>::numeric(20,2)", "abs(<same>)",
	},
	"float8": {"(<same>::float8 + <same>)", "(<same> - <int8>)", "abs(<same>)", "<int8>::float8"},
	"text": {
		"(<same> || <same>)", "upper(<same>)", "lower(<same>)", "left(<same>, 1)", "substr(<same>, 2)", "<any>::text", "concat(<any>, <same>)",
		"(<jsonb> ->> 'a')", "to_char(<timestamp>, 'YYYY-MM')", "host(<inet>)", "replace(<same>, 'a', <same>)", "ROW(<any>, <int8>)::text",
	},
	kindBool: {
		"(<any> = <any>)", "(<any> <> <any>)", "(<any> < <any>)", "(<any> >= <any>)", "(<int8> = <int8>)", "(<int8> <= <int8>)",
		"(<int8> > <numeric>)", "(<float8> <= <int8>)", "(<date> <= <timestamp>)", "(<any> IS NULL)", "(<any> IS NOT NULL)",
		"(<same> AND <same>)", "(<same> OR <same>)", "(<same> OR <same>)", "(NOT <same>)", "(<same> IS NOT TRUE)", "(<same> IS UNKNOWN)",
		"(<any> IS DISTINCT FROM <any>)", "(<any> IS NOT DISTINCT FROM <any>)", "(<any> BETWEEN <any> AND <any>)",
		"(<any> NOT BETWEEN SYMMETRIC <any> AND <any>)", "(<any> IN (<any>, <any>, <any>))", "(<any> NOT IN (<any>, <any>))",
		"(<int8> IN (1, 2, 3))", "(<text>::char(3) = <text>::char(2))", "(<text> LIKE 'a%')", "(<text> LIKE ANY (ARRAY['a%', 'B']))", "(<text> ~* '^b')", "(<inet> <<= '10.0.0.0/16')", "(<jsonb> ? 'a')",
		"(<int8> = ANY (<_int4>))", "(<int8> < ALL (<_int4>))", "((<int8>, <any>) < (<int8>, <any>))", "((<int8>, <any>) = (<int8>, <any>))",
		"((<int8>, <any>) IS NOT NULL)",
	},
	"date":      {"(<same> + <int8>::int % 40)", "<timestamp>::date"},
	"timestamp": {"(<same> + interval '1 month')", "date_trunc('day', <same>)", "<date>::timestamp", "(<same> - <int8> * interval '1 hour')"},
	"interval":  {"(<timestamp> - <timestamp>)", "(<timestamp> AT TIME ZONE 'Asia/Tokyo' - <date>::timestamptz)"},
	"inet":      {"set_masklen(<same>, 16)"},
	"jsonb":     {"(<same> -> 'c')", "to_jsonb(<text>)", "jsonb_build_object('a', <int8>)"},
	"_int4":     {"ARRAY[<int8>::int, <int8>::int]", "(<same> || <int8>::int)", "(<same>)[1:2]"},
}

var formsOfAnyKind = []string{
	"coalesce(<same>, <same>)", "nullif(<same>, <same>)", "greatest(<same>, <same>)", "least(<same>, <same>)",
	"CASE WHEN <bool> THEN <same> END", "CASE WHEN <bool> THEN <same> ELSE <same> END", "CASE <any> WHEN <any> THEN <same> ELSE <same> END",
}

// In an aggregate, @ is its argument, which is of the kind in front.
var aggregates = map[kind][]struct {
	of   kind
	call string
}{
	kindInt: {
		{kindInt, "count(*)"}, {"text", "count(@)"}, {kindInt, "count(DISTINCT @)"}, {kindInt, "sum(@::int)"}, {kindInt, "min(@)"}, {kindInt, "max(@)"},
		{kindInt, "sum(DISTINCT @::int)"}, {kindInt, "percentile_disc(0.5) WITHIN GROUP (ORDER BY @)"}, {kindInt, "dense_rank(2) WITHIN GROUP (ORDER BY @ DESC)"},
	},
	"numeric":   {{"numeric", "sum(@)"}, {"numeric", "max(@)"}},
	"float8":    {{"float8", "sum(@)"}, {"float8", "min(@)"}},
	"text":      {{"text", "min(@)"}, {"text", "string_agg(@, ',' ORDER BY @ DESC)"}, {"text", "mode() WITHIN GROUP (ORDER BY @)"}},
	kindBool:    {{kindBool, "bool_and(@)"}, {kindBool, "bool_or(@)"}},
	"date":      {{"date", "min(@)"}},
	"timestamp": {{"timestamp", "max(@)"}},
	"interval":  {{"interval", "min(@)"}},
	"inet":      {{"inet", "max(@)"}},
	"jsonb":     {{"text", "jsonb_agg(@ ORDER BY @)"}},
	"_int4":     {{kindInt, "array_agg(DISTINCT @::int)"}, {"_int4", "max(@)"}},
}

// mistakes are values that a query is refused for, wherever they stand.
var mistakes = []string{"nowhere", "nothing.id", "no_such(1)", "(1 + true)", "'x'::int", "1::no_such", "(SELECT 1, 2)", "coalesce(1, 'a'::text)", "rank()"}

// value is something that an expression may mention.
type value struct {
	sql  string
	kind kind
	// private says that it would mean something else, or nothing, in a subquery.
	private bool
}

func inherited(scope []value) []value {
	return slices.DeleteFunc(slices.Clone(scope), func(v value) bool { return v.private })
}

type generator struct {
	*rand.Rand
	// queries is how many more SELECTs may be written.
	queries int
	names   int
	// mistaken says that one mistake has yet to be made.
	mistaken bool
	tables   []relation
}

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

// maybe returns the text once in n times.
func (g *generator) maybe(n int, text string) string {
	if g.oneIn(n) {
		return text
	}
	return ""
}

func (g *generator) literal(k kind) string {
	if g.oneIn(6) {
		return "NULL::" + string(k)
	}
	return pick(g.Rand, literals[k]...)
}

func ofKind(scope []value, k kind) []value {
	return slices.DeleteFunc(slices.Clone(scope), func(v value) bool { return v.kind != k })
}

// leaf is a literal only if the scope has nothing of the kind.
func (g *generator) leaf(scope []value, k kind) string {
	if found := ofKind(scope, k); len(found) > 0 {
		return pick(g.Rand, found...).sql
	}
	return g.literal(k)
}

var placeholder = regexp.MustCompile(`<\w+>`)

func (g *generator) expr(scope []value, k kind, depth int) string {
	switch {
	case g.mistaken && g.oneIn(10):
		g.mistaken = false
		return pick(g.Rand, mistakes...)
	case depth > 0 && g.queries > 0 && g.oneIn(5):
		return g.subquery(scope, k)
	case depth > 0 && g.oneIn(6):
		return g.fill(pick(g.Rand, formsOfAnyKind...), scope, k, depth)
	case depth > 0 && (k == kindBool || g.oneIn(2)):
		return g.fill(pick(g.Rand, forms[k]...), scope, k, depth)
	case g.oneIn(5):
		return g.literal(k)
	}
	return g.leaf(scope, k)
}

func (g *generator) fill(form string, scope []value, same kind, depth int) string {
	special := map[string]kind{"<same>": same, "<any>": pick(g.Rand, kinds...)}
	return placeholder.ReplaceAllStringFunc(form, func(name string) string {
		k, ok := special[name]
		if !ok {
			k = kind(strings.Trim(name, "<>"))
		}
		return g.expr(scope, k, depth-1-g.IntN(2))
	})
}

// aggregate mentions no column of an outer query, to which it would then belong.
func (g *generator) aggregate(own []value, k kind) string {
	a := pick(g.Rand, aggregates[k]...)
	call := strings.ReplaceAll(a.call, "@", g.fill(pick(g.Rand, "<same>", "<same>", pick(g.Rand, forms[a.of]...)), own, a.of, 1))
	if g.oneIn(5) {
		call += " FILTER (WHERE " + g.fill(pick(g.Rand, forms[kindBool]...), own, kindBool, 1) + ")"
	}
	return call
}

// generatedColumns are those of each table, after its key.
var generatedColumns = []struct {
	name, declared string
	kind           kind
}{
	{"a", "int4", kindInt}, {"b", "int8", kindInt}, {"h", "int2", kindInt}, {"n", "numeric(8,2)", "numeric"}, {"f", "float8", "float8"},
	{"s", "text", "text"}, {"v", "varchar(8)", "text"}, {"p", "bool", kindBool}, {"d", "date", "date"}, {"ts", "timestamp", "timestamp"},
	{"iv", "interval", "interval"}, {"ip", "inet", "inet"}, {"j", "jsonb", "jsonb"}, {"l", "int4[]", "_int4"},
}

// generatedTables makes t0, which is empty, and t1 to t3, of which t2 has a key of two columns.
func generatedTables(rows int) (statements []string) {
	g := &generator{Rand: rand.New(rand.NewPCG(0, 0))}
	for t, size := range []int{0, rows, rows * 3 / 2, rows / 2} {
		columns, key := "k int4, id int4", "id"
		for _, c := range generatedColumns {
			columns += ", " + c.name + " " + c.declared
		}
		if t == 2 {
			key = "k, id"
		}
		statements = append(statements, fmt.Sprintf("CREATE TABLE t%d (%s, PRIMARY KEY (%s));", t, columns, key))
		if t >= 2 {
			statements = append(statements, fmt.Sprintf("CREATE INDEX ON t%d (a, s)", t))
		}
		var lists []string
		for id := range size {
			list := fmt.Sprintf("(%d, %d", g.IntN(rows/3+1), id)
			for _, c := range generatedColumns {
				list += ", " + g.literal(c.kind)
			}
			lists = append(lists, list+")")
		}
		if size > 0 {
			statements = append(statements, fmt.Sprintf("INSERT INTO t%d VALUES %s", t, strings.Join(lists, ", ")))
		}
	}
	return statements
}
