package integration

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// relation is a table or a WITH query, or something in FROM.
type relation struct {
	sql     string
	columns []value
	// identity lists enough columns to tell apart any two rows that differ.
	identity []string
}

func generatedQuery(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1))}
	g.queries, g.mistaken = 1+g.IntN(6), g.oneIn(25)
	columns := []value{{sql: "id", kind: kindInt}, {sql: "k", kind: kindInt}}
	for _, c := range generatedColumns {
		columns = append(columns, value{sql: c.name, kind: c.kind})
	}
	for _, name := range strings.Fields("t0 t1 t1 t1 t1 t2 t2 t2 t2 t3 t3 t3 t3") {
		g.tables = append(g.tables, relation{name, columns, []string{"id"}})
	}
	return g.query(nil, g.kinds(), true)
}

func (g *generator) kinds() []kind {
	list := []kind{kindInt}
	for range g.IntN(4) {
		list = append(list, pick(g.Rand, kinds...))
	}
	return list
}

func (g *generator) name(prefix string) string {
	g.names++
	return prefix + strconv.Itoa(g.names)
}

func commas(list []string) string { return strings.Join(list, ", ") }

// derived describes rows whose columns are c1, c2 and so on.
func derived(sql string, shape []kind) relation {
	r := relation{sql: sql}
	for i, k := range shape {
		name := "c" + strconv.Itoa(i+1)
		r.columns, r.identity = append(r.columns, value{sql: name, kind: k}), append(r.identity, name)
	}
	return r
}

// query returns a query whose columns have those kinds. Only the top one may leave them unnamed.
func (g *generator) query(outer []value, shape []kind, top bool) string {
	g.queries--
	with := ""
	if g.queries > 0 && g.oneIn(5) {
		defer func(before []relation) { g.tables = before }(g.tables)
		with = g.with(outer)
	}
	if g.queries > 0 && g.oneIn(6) {
		operator := pick(g.Rand, "UNION", "UNION", "INTERSECT", "EXCEPT") + g.maybe(2, " ALL")
		return fmt.Sprintf("%s(SELECT * FROM (%s) l) %s (%s)%s", with, g.query(outer, shape, false), operator,
			g.selection(outer, shape, top), g.maybe(3, g.orderAndLimit(len(shape))))
	}
	return with + g.selection(outer, shape, top)
}

func (g *generator) with(outer []value) string {
	name, shape := g.name("w"), g.kinds()
	r := derived(name, shape)
	defer func() { g.tables = slices.Concat(g.tables, slices.Repeat([]relation{r}, 12)) }()
	if !g.oneIn(4) {
		return fmt.Sprintf("WITH %s AS %s(%s) ", name, pick(g.Rand, "", "", "MATERIALIZED ", "NOT MATERIALIZED "), g.query(outer, shape, false))
	}
	first, last, joined := g.aliased(pick(g.Rand, g.tables...)), g.aliased(r), g.aliased(pick(g.Rand, g.tables...))
	seed, step := []string{"1"}, []string{last.columns[0].sql + " + 1"}
	for _, k := range shape[1:] {
		seed = append(seed, g.expr(slices.Concat(outer, first.columns), k, 1)+"::"+string(k))
		step = append(step, g.expr(slices.Concat(last.columns, joined.columns), k, 1)+"::"+string(k))
	}
	return fmt.Sprintf("WITH RECURSIVE %s (%s) AS (SELECT %s FROM %s UNION %sSELECT %s FROM %s %s %s ON %s WHERE %s < 3) ",
		name, commas(r.identity), commas(seed), first.sql, g.maybe(2, "ALL "), commas(step), last.sql, pick(g.Rand, "JOIN", "LEFT JOIN"),
		joined.sql, g.link(last.columns, joined.columns, "="), last.columns[0].sql)
}

func (g *generator) direction() string {
	return pick(g.Rand, "", "", " DESC", " NULLS FIRST", " DESC NULLS LAST")
}

// everyColumn orders by all of n columns, so that rows which tie are alike.
func (g *generator) everyColumn(n int) string {
	var keys []string
	for _, i := range g.Perm(n) {
		keys = append(keys, strconv.Itoa(i+1)+g.direction())
	}
	return commas(keys)
}

func (g *generator) orderAndLimit(n int) string {
	return " ORDER BY " + g.everyColumn(n) + pick(g.Rand, "", " LIMIT 1", " LIMIT 3", " LIMIT 5 OFFSET 2", " OFFSET 1", " FETCH FIRST 2 ROWS WITH TIES")
}

func (g *generator) selection(outer []value, shape []kind, top bool) string {
	from := g.from(outer)
	scope, clauses := slices.Concat(outer, from.columns, from.columns), " FROM "+from.sql+g.where(outer, from.columns)
	switch g.IntN(5) {
	case 0:
		grouped, group := g.groupBy(from.columns, shape)
		scope, clauses = slices.Concat(outer, grouped, grouped), clauses+group
		if g.oneIn(3) {
			clauses += " HAVING " + g.expr(scope, kindBool, 2)
		}
	case 1:
		calls, window := g.windows(from, shape)
		scope, clauses = slices.Concat(scope, slices.Repeat(calls, 6)), clauses+window
	}
	var list []string
	for i, k := range shape {
		if list = append(list, g.expr(scope, k, g.IntN(3))); !top {
			list[i] += " AS c" + strconv.Itoa(i+1)
		}
	}
	if shape[0] == kindInt && g.oneIn(20) {
		list[0] = "generate_series(0, " + g.leaf(scope, kindInt) + " % 3) AS c1"
		return "SELECT " + g.maybe(3, "DISTINCT ") + commas(list) + clauses + g.maybe(2, g.orderAndLimit(len(shape)))
	}
	switch g.IntN(10) {
	case 0:
		return "SELECT DISTINCT " + commas(list) + clauses + g.maybe(2, g.orderAndLimit(len(shape)))
	case 1:
		return "SELECT DISTINCT ON (1) " + commas(list) + clauses + " ORDER BY 1" + g.direction() + ", " + g.everyColumn(len(shape))
	}
	return "SELECT " + commas(list) + clauses + g.maybe(4, g.orderAndLimit(len(shape)))
}

// link compares a column of each list.
func (g *generator) link(left, right []value, operators ...string) string {
	k := pick(g.Rand, kindInt, pick(g.Rand, left...).kind)
	if len(ofKind(left, k)) == 0 || len(ofKind(right, k)) == 0 {
		k = kindInt
	}
	return g.leaf(left, k) + " " + pick(g.Rand, operators...) + " " + g.leaf(right, k)
}

var linkOperators = []string{"=", "=", "=", "=", "=", "=", "<", ">=", "<>", "IS NOT DISTINCT FROM"}

func (g *generator) where(outer, own []value) string {
	var terms []string
	for len(outer) > 0 && len(terms) < 2 && g.IntN(4) > 2*len(terms) {
		terms = append(terms, g.link(own, outer, linkOperators...))
	}
	if g.queries > 0 && g.oneIn(3) {
		terms = append(terms, g.subquery(slices.Concat(outer, own), kindBool))
	}
	if g.oneIn(3) {
		terms = append(terms, g.expr(slices.Concat(outer, own), kindBool, 1+g.IntN(3)))
	}
	if terms == nil {
		return ""
	}
	return " WHERE " + strings.Join(terms, pick(g.Rand, " AND ", " AND ", " AND ", " OR "))
}

// groupBy returns what may be mentioned after grouping, and the clause.
func (g *generator) groupBy(own []value, shape []kind) (scope []value, clause string) {
	for _, k := range shape {
		scope = append(scope, value{g.aggregate(own, k), k, true})
	}
	if g.oneIn(4) {
		return scope, " GROUP BY ()"
	}
	a, b := pick(g.Rand, own...), pick(g.Rand, own...)
	if g.oneIn(4) {
		b = value{"coalesce(" + b.sql + ", " + g.literal(b.kind) + ")", b.kind, true}
		return append(scope, a, b), " GROUP BY " + a.sql + ", " + b.sql
	}
	sets := pick(g.Rand, "@a, @b", "@a, @b", "ROLLUP (@a, @b)", "CUBE (@a, @b)", "@a, ROLLUP (@b)", "GROUPING SETS (@a, @b)",
		"GROUPING SETS ((@a, @b), (), ())", "DISTINCT ROLLUP (@a), CUBE (@a, @b)")
	keys := strings.NewReplacer("@a", a.sql, "@b", b.sql)
	return append(scope, a, b, value{keys.Replace("grouping(@a, @b)"), kindInt, true}), " GROUP BY " + keys.Replace(sets)
}

// windows returns window calls and the WINDOW clause. The calls that can tell peers
// apart all use one window, in which rows that tie are alike.
func (g *generator) windows(from relation, shape []kind) (calls []value, clause string) {
	partition := func() string { return g.maybe(2, "PARTITION BY "+pick(g.Rand, from.columns...).sql) }
	for _, k := range shape {
		arg := g.leaf(from.columns, k)
		call := pick(g.Rand, "lag("+arg+")", "lead("+arg+", 2, "+g.literal(k)+")", "first_value("+arg+")", "last_value("+arg+")", "nth_value("+arg+", 2)")
		if k == kindInt {
			call = pick(g.Rand, call, "row_number()", "ntile(3)", "rank()", "dense_rank()")
		}
		over := "(total " + g.frame("ROWS") + ")"
		if total := g.aggregate(from.columns, k); !strings.Contains(total, "DISTINCT") && !strings.Contains(total, "ORDER") {
			call = pick(g.Rand, call, total)
			if call == total && g.oneIn(2) {
				over = fmt.Sprintf("(%s ORDER BY %s%s %s)", partition(), g.leaf(from.columns, kindInt), g.direction(), g.frame(pick(g.Rand, "RANGE", "GROUPS")))
			}
		}
		calls = append(calls, value{"(" + call + " OVER " + over + ")", k, true})
	}
	return calls, fmt.Sprintf(" WINDOW total AS (%s ORDER BY %s%s, %s)", partition(), pick(g.Rand, from.columns...).sql, g.direction(), commas(from.identity))
}

func (g *generator) frame(unit string) string {
	starts := []string{"UNBOUNDED PRECEDING", "2 PRECEDING", "CURRENT ROW", "1 FOLLOWING"}
	ends := []string{"1 PRECEDING", "CURRENT ROW", "2 FOLLOWING", "UNBOUNDED FOLLOWING"}
	start := g.IntN(len(starts))
	return pick(g.Rand, "", fmt.Sprintf("%s BETWEEN %s AND %s%s", unit, starts[start], pick(g.Rand, ends[max(start-1, 0):]...),
		g.maybe(3, " EXCLUDE "+pick(g.Rand, "CURRENT ROW", "GROUP", "TIES"))))
}

func (g *generator) aliased(r relation) relation {
	alias := g.name("x")
	named := relation{sql: r.sql + " " + alias}
	for _, c := range r.columns {
		named.columns = append(named.columns, value{sql: alias + "." + c.sql, kind: c.kind})
	}
	for _, name := range r.identity {
		named.identity = append(named.identity, alias+"."+name)
	}
	return named
}

// fromItem may refer to the earlier columns.
func (g *generator) fromItem(outer, earlier []value) relation {
	scope, lateral, shape := slices.Concat(outer, earlier), "", g.kinds()
	if earlier != nil {
		lateral = "LATERAL "
	}
	switch {
	case g.queries > 0 && g.oneIn(3):
		return g.aliased(derived(lateral+"("+g.query(scope, shape, false)+")", shape))
	case g.oneIn(20):
		return g.merged(pick(g.Rand, g.tables...), pick(g.Rand, g.tables...))
	case g.oneIn(12):
		call := pick(g.Rand, "unnest("+g.expr(scope, "_int4", 1)+")", "generate_series(1, "+g.leaf(scope, kindInt)+" % 4)")
		r := g.aliased(derived(call+" WITH ORDINALITY", []kind{kindInt, kindInt}))
		r.sql += " (c1, c2)"
		return r
	case g.oneIn(11):
		rows := make([]string, 1+g.IntN(3))
		for i := range rows {
			var row []string
			for _, k := range shape {
				row = append(row, g.expr(scope, k, 0))
			}
			rows[i] = "(" + commas(row) + ")"
		}
		columns := derived(lateral+"(VALUES "+commas(rows)+")", shape)
		r := g.aliased(columns)
		r.sql += " (" + commas(columns.identity) + ")"
		return r
	}
	return g.aliased(pick(g.Rand, g.tables...))
}

func (g *generator) from(outer []value) relation {
	left := g.fromItem(outer, nil)
	for range pick(g.Rand, 0, 0, 0, 1, 1, 2) {
		join := pick(g.Rand, "JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN")
		var right relation
		switch {
		case (join == "JOIN" || join == "LEFT JOIN") && g.oneIn(2):
			right = g.fromItem(outer, left.columns)
		case g.oneIn(6):
			right = g.joined(outer, g.fromItem(outer, nil), pick(g.Rand, "JOIN", "LEFT JOIN"), g.fromItem(outer, nil))
		default:
			right = g.fromItem(outer, nil)
		}
		left = g.joined(outer, left, join, right)
	}
	return left
}

// merged joins two relations on their first columns with USING, and hides all else but their whole rows.
func (g *generator) merged(left, right relation) relation {
	a, b := g.name("x"), g.name("x")
	sql := fmt.Sprintf("(SELECT z AS c1, %s::text AS c2, %s::text AS c3 FROM %s %s (z) %s JOIN %s %s (z) USING (z))",
		a, b, left.sql, a, pick(g.Rand, "INNER", "LEFT", "RIGHT", "FULL"), right.sql, b)
	return g.aliased(derived(sql, []kind{kindInt, "text", "text"}))
}

func (g *generator) joined(outer []value, left relation, join string, right relation) relation {
	both := relation{columns: slices.Concat(left.columns, right.columns), identity: slices.Concat(left.identity, right.identity)}
	on := g.link(left.columns, right.columns, "=")
	if join != "FULL JOIN" {
		on = pick(g.Rand, on, g.link(left.columns, right.columns, linkOperators...))
	}
	if strings.HasPrefix(right.sql, "LATERAL") {
		on = pick(g.Rand, on, "true")
	}
	if g.oneIn(3) {
		on += " AND " + g.expr(slices.Concat(outer, both.columns), kindBool, 2)
	}
	both.sql = fmt.Sprintf("(%s %s %s ON %s)", left.sql, join, right.sql, on)
	return both
}

// subquery returns a value of a kind. A scalar one has at most one row.
func (g *generator) subquery(scope []value, k kind) string {
	outer := inherited(scope)
	if k == kindBool {
		operand := pick(g.Rand, kinds...)
		switch g.IntN(5) {
		case 0, 1:
			return "(" + g.maybe(2, "NOT ") + "EXISTS (" + g.query(outer, g.kinds(), false) + "))"
		case 2, 3:
			test := pick(g.Rand, "IN", "IN", "IN", "NOT IN", "NOT IN", "< ANY", ">= ALL", "<> ANY", "= ALL")
			return fmt.Sprintf("(%s %s (%s))", g.expr(scope, operand, 1), test, g.query(outer, []kind{operand}, false))
		}
		return fmt.Sprintf("((%s, %s) %s (%s))", g.leaf(scope, kindInt), g.leaf(scope, operand), pick(g.Rand, "IN", "NOT IN"), g.query(outer, []kind{kindInt, operand}, false))
	}
	g.queries--
	from := g.from(outer)
	rest := " FROM " + from.sql + g.where(outer, from.columns)
	switch g.IntN(5) {
	case 0:
		return "(SELECT " + g.expr(slices.Concat(outer, from.columns), k, 1) + rest + " ORDER BY " + pick(g.Rand, from.columns...).sql + g.direction() + ", 1 LIMIT 1)"
	case 1:
		t := g.aliased(g.tables[g.IntN(5)])
		return fmt.Sprintf("(SELECT %s FROM %s WHERE %s = %s)", g.expr(slices.Concat(outer, t.columns), k, 1), t.sql, t.identity[0], g.leaf(outer, kindInt))
	case 2:
		if k == "_int4" {
			return "ARRAY(SELECT " + g.leaf(from.columns, kindInt) + "::int" + rest + " ORDER BY 1)"
		}
	}
	total := value{g.aggregate(from.columns, k), k, true}
	return "(SELECT " + pick(g.Rand, total.sql, g.expr(append(outer, total, total), k, 1)) + rest + " GROUP BY ())"
}
