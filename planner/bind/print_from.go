package bind

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/catalog"
	"pghbase/internal/expr"
)

// fromClause also gives each relation a name that no query around it uses, so that
// every column can be printed with one.
func (p *printer) fromClause(items []*ast.Node, margin int) string {
	if items == nil {
		return ""
	}
	for _, n := range items {
		p.nameRelations(n)
	}
	return glue(newLine(margin+3), "FROM ", joinWith(","+newLine(margin+4), each(items, func(n *ast.Node) string { return p.item(n, margin) })))
}

// nameRelations replaces the traced name of each relation in an item.
func (p *printer) nameRelations(n *ast.Node) {
	r := p.trace.items[n]
	if j := n.GetJoinExpr(); j != nil {
		p.nameRelations(j.Larg)
		if p.nameRelations(j.Rarg); j.Alias == nil {
			return
		}
	}
	name := cmp.Or(r.name, "unnamed_subquery")
	if v := rangeVarOf(n); p.trace.tables[v] != nil && v.Alias == nil {
		name = p.trace.tables[v].Name
	}
	r.name = name
	for i := 1; slices.Contains(p.taken, r.name); i++ {
		r.name = name + "_" + strconv.Itoa(i)
	}
	p.taken = append(p.taken, r.name)
}

func rangeVarOf(n *ast.Node) *ast.RangeVar {
	return cmp.Or(n.GetRangeVar(), n.GetRangeTableSample().GetRelation().GetRangeVar())
}

func (p *printer) item(n *ast.Node, margin int) string {
	r := p.trace.items[n]
	switch item := n.Node.(type) {
	case *ast.Node_JoinExpr:
		return p.joinItem(item.JoinExpr, r, margin)
	case *ast.Node_RangeSubselect:
		s := item.RangeSubselect
		return glue(only(s.Lateral, "LATERAL "), "(", p.statement(s.Subquery.GetSelectStmt(), heading{shown: true}), ")", p.alias(r, s.Alias.GetColnames() != nil))
	case *ast.Node_RangeFunction:
		return p.functionItem(item.RangeFunction, r)
	case *ast.Node_RangeTableSample:
		s := item.RangeTableSample
		text := glue(p.tableItem(rangeVarOf(n), r), " TABLESAMPLE ", dotted(s.Method), " (", p.list(s.Args), ")")
		if s.Repeatable != nil {
			text += " REPEATABLE (" + p.text(s.Repeatable) + ")"
		}
		return text
	}
	return p.tableItem(n.GetRangeVar(), r)
}

// alias labels a relation's columns, and prints its name, with theirs if asked.
func (p *printer) alias(r *relation, withColumns bool) string {
	var names []string
	for i, c := range r.columns {
		names = WithDistinctName(names, c.name)
		if withColumns = withColumns || names[i] != c.name; c.value.Op == expr.Column {
			p.columns[c.value.Column] = columnLabel{r.name, names[i]}
		}
	}
	return " " + quoted(r.name) + only(withColumns, nameList(names))
}

func (p *printer) tableItem(v *ast.RangeVar, r *relation) string {
	def, renames := p.trace.tables[v], v.Alias.GetColnames() != nil
	if def == nil { // a WITH query
		return quoted(v.Relname) + only(v.Alias != nil || r.name != v.Relname, p.alias(r, renames))
	}
	today := &relation{name: r.name}
	for _, c := range r.columns {
		if ordinal := def.Ordinal(int(p.origins[c.value.Column].Number)); c.value.Op == expr.Column && ordinal >= 0 {
			name := def.Columns[ordinal].Name
			renames = renames || name != c.name && (p.natural || slices.Contains(p.joinedBy, name) || slices.Contains(p.joinedBy, c.name))
			today.columns = append(today.columns, c)
		}
	}
	if !renames {
		p.useNamesOf(def, today)
	}
	return p.style.NameOf(def) + only(v.Alias != nil || r.name != def.Name || renames, p.alias(today, renames))
}

func (p *printer) useNamesOf(def *catalog.Table, r *relation) {
	for i, c := range r.columns {
		r.columns[i].name = def.Columns[def.Ordinal(int(p.origins[c.value.Column].Number))].Name
	}
}

func (p *printer) functionItem(f *ast.RangeFunction, r *relation) string {
	calls := each(functionCalls(f), func(n *ast.Node) string { return p.bare(n).text })
	text := calls[0]
	if len(calls) > 1 {
		text = "ROWS FROM(" + joinWith(", ", calls) + ")"
	}
	text = only(f.Lateral, "LATERAL ") + text + only(f.Ordinality, " WITH ORDINALITY") + p.alias(r, f.Coldeflist == nil)
	if f.Coldeflist == nil {
		return text
	}
	return text + "(" + strings.Join(each(r.columns, func(c namedValue) string { return quoted(c.name) + " " + castName(c.value.Type) }), ", ") + ")"
}

func (p *printer) joinItem(j *ast.JoinExpr, r *relation, margin int) string {
	left, right := p.item(j.Larg, margin), p.item(j.Rarg, margin)
	if inner := j.Rarg.GetJoinExpr(); p.style.Pretty && inner != nil && inner.Alias == nil {
		right = "(" + right + ")"
	}
	kind, condition := only(j.Jointype != ast.JoinType_JOIN_INNER, strings.TrimPrefix(j.Jointype.String(), "JOIN_")+" "), ""
	switch {
	case j.IsNatural:
		kind = "NATURAL " + kind
	case j.UsingClause != nil:
		condition = " USING " + nameList(words(j.UsingClause)) + only(j.JoinUsingAlias != nil, " AS "+quoted(j.JoinUsingAlias.GetAliasname()))
	case j.Quals != nil:
		condition = glue(" ON ", p.compound(atomForm, p.text(j.Quals)).text)
	default:
		kind = "CROSS "
	}
	text := glue(left, newLine(margin+5), kind, "JOIN ", right, condition)
	if j.Alias != nil {
		return "(" + text + ")" + p.alias(r, j.Alias.Colnames != nil)
	}
	return p.compound(atomForm, text).text
}
