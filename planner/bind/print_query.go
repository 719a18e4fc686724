package bind

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/internal/expr"
	"pghbase/internal/types"
)

// queryStep is how much further in than a query its expressions start their lines.
const queryStep = 8

// heading is what a query's columns must be called.
type heading struct {
	// names is nil to let the query name them.
	names []string
	// shown says that someone can see the names, so that even a nameless column says so.
	shown bool
}

// output is one column of a select list.
type output struct {
	text, name string
	// own is the name that it has without AS, if it is a plain column.
	own      string
	constant bool
}

// statement prints any kind of SELECT, whose lines start at the printer's indent.
func (p *printer) statement(s *ast.SelectStmt, h heading) string {
	margin, taken := p.indent, len(p.taken)
	defer func() { p.indent, p.taken = margin, p.taken[:taken] }()
	var body, tail string
	if s.Op != ast.SetOperation_SETOP_NONE {
		body, tail = p.combination(s, h), p.tailClauses(s, nil, max(margin-queryStep, 0))
	}
	p.indent += queryStep
	switch {
	case s.Op != ast.SetOperation_SETOP_NONE:
	case s.ValuesLists != nil:
		body = " VALUES " + joinWith(", ", each(s.ValuesLists, func(row *ast.Node) string {
			return "(" + joinWith(",", each(row.GetList().Items, p.text)) + ")"
		}))
		tail = p.tailClauses(s, nil, margin)
	default:
		var outputs []output
		body, outputs = p.selectBody(s, h, margin)
		tail = p.tailClauses(s, outputs, margin)
	}
	return glue(p.withClause(s.WithClause), body, tail)
}

func (p *printer) withClause(with *ast.WithClause) string {
	if with == nil {
		return ""
	}
	return " WITH " + only(with.Recursive, "RECURSIVE ") + joinWith(", ", each(with.Ctes, func(n *ast.Node) string {
		c := n.GetCommonTableExpr()
		return glue(quoted(c.Ctename), nameList(words(c.Aliascolnames)), " AS ",
			only(c.Ctematerialized == ast.CTEMaterialize_CTEMaterializeNever, "NOT MATERIALIZED "),
			only(c.Ctematerialized == ast.CTEMaterialize_CTEMaterializeAlways, "MATERIALIZED "),
			"(", newLine(p.indent), p.statement(c.Ctequery.GetSelectStmt(), heading{shown: true}), newLine(p.indent), ")")
	})) + newLine(p.indent-queryStep)
}

func nameList(names []string) string {
	return only(len(names) > 0, "("+strings.Join(each(names, quoted), ", ")+")")
}

// combination prints UNION, INTERSECT or EXCEPT.
func (p *printer) combination(s *ast.SelectStmt, h heading) string {
	margin := p.indent
	side := func(arm *ast.SelectStmt, h heading, nests bool) (text string, indented bool) {
		switch {
		case arm.WithClause != nil || arm.SortClause != nil || arm.LimitCount != nil || arm.LimitOffset != nil:
			return "(" + p.statement(arm, h) + ")", false
		case !nests:
			return p.statement(arm, h), false
		}
		p.indent += queryStep
		defer func() { p.indent = margin }()
		return glue("(", newLine(p.indent), p.statement(arm, h), newLine(margin), ")"), true
	}
	left, indented := side(s.Larg, h, s.Larg.Op != ast.SetOperation_SETOP_NONE && (s.Larg.Op != s.Op || s.Larg.All != s.All))
	before := newLine(margin)
	if indented {
		before = " "
	}
	right, indented := side(s.Rarg, heading{names: h.names}, s.Rarg.Op != ast.SetOperation_SETOP_NONE)
	return glue(left, before, strings.TrimPrefix(s.Op.String(), "SETOP_"), only(s.All, " ALL"), " ", only(!indented, newLine(margin)), right)
}

// selectBody prints FROM before the select list, which needs the names that it gives.
func (p *printer) selectBody(s *ast.SelectStmt, h heading, margin int) (string, []output) {
	from := p.fromClause(s.FromClause, margin)
	outputs := p.outputs(s.TargetList)
	item := func(n *ast.Node) string { return p.listItem(n, outputs) }
	pieces := []string{" SELECT"}
	if len(s.DistinctClause) > 0 && s.DistinctClause[0].GetNode() != nil {
		pieces = append(pieces, " DISTINCT ON (", joinWith(", ", each(s.DistinctClause, item)), ")")
	} else if s.DistinctClause != nil {
		pieces = append(pieces, " DISTINCT")
	}
	for i, o := range outputs {
		if i < len(h.names) {
			o.name = h.names[i]
		}
		named := o.name != o.own && (h.shown || o.name != unnamed)
		pieces = append(pieces, only(i > 0, ","), " ", only(i > 0 && o.text[0] != '\n', newLine(margin+4)), o.text, only(named, " AS "+quoted(o.name)))
	}
	pieces = append(pieces, from)
	if s.WhereClause != nil {
		pieces = append(pieces, newLine(margin+2), "WHERE ", p.text(s.WhereClause))
	}
	if s.GroupClause != nil {
		pieces = append(pieces, newLine(margin+2), "GROUP BY ", only(s.GroupDistinct, "DISTINCT "), p.groupItems(s.GroupClause, item))
	}
	if s.HavingClause != nil {
		pieces = append(pieces, newLine(margin+1), "HAVING ", p.text(s.HavingClause))
	}
	if s.WindowClause != nil {
		pieces = append(pieces, newLine(margin+2), "WINDOW ", joinWith(", ", each(s.WindowClause, func(n *ast.Node) string {
			return quoted(n.GetWindowDef().Name) + " AS " + p.window(n.GetWindowDef())
		})))
	}
	return glue(pieces...), outputs
}

func (p *printer) outputs(targets []*ast.Node) (all []output) {
	for _, n := range targets {
		target := n.GetResTarget()
		columns, isStar := p.trace.stars[target.Val]
		if !isStar {
			label, _ := p.label(p.trace.values[target.Val])
			o := output{name: targetName(target), own: label.name, constant: target.Val.GetAConst() != nil}
			// A cast that a set operation or IN adds does not show, but the type that a literal takes does.
			if p.typeOf(target.Val).OID == types.Unknown {
				o.text = p.text(target.Val)
			} else {
				o.text = p.bare(target.Val).text
			}
			all = append(all, o)
		}
		for _, c := range columns {
			all = append(all, p.starColumn(target.Val, c))
		}
	}
	return all
}

func (p *printer) starColumn(star *ast.Node, c namedValue) output {
	if label, ok := p.label(c.value); ok && star.GetColumnRef() != nil {
		return output{text: label.String(), name: c.name, own: label.name}
	}
	if in := star.GetAIndirection(); in != nil {
		steps := append(slices.Clone(in.Indirection[:len(in.Indirection)-1]), &ast.Node{Node: &ast.Node_String_{String_: &ast.String{Sval: c.name}}})
		return output{text: p.selection(&ast.A_Indirection{Arg: in.Arg, Indirection: steps}).text, name: c.name}
	}
	if c.value.Op == expr.Const { // a column that has been dropped
		return output{text: p.constantOf(c.value.Type, c.value.Value).text, name: c.name, constant: true}
	}
	return output{text: quoted(c.name), name: c.name, own: c.name}
}

// listItem prints an item of ORDER BY, GROUP BY or DISTINCT ON, which may name a column of the select list.
func (p *printer) listItem(n *ast.Node, outputs []output) string {
	i := int(n.GetAConst().GetIval().GetIval()) - 1
	if name := bareName(n); name != "" && p.trace.values[n] == nil {
		i = slices.IndexFunc(outputs, func(o output) bool { return o.name == name })
	}
	switch {
	case i < 0 || i >= len(outputs):
		if n.GetColumnRef() != nil || n.GetAConst() != nil || n.GetRowExpr() != nil {
			return p.bare(n).text
		}
		return "(" + p.bare(n).text + ")"
	case outputs[i].constant:
		return strconv.Itoa(i + 1)
	case outputs[i].own != "":
		return outputs[i].text
	}
	return "(" + outputs[i].text + ")"
}

func (p *printer) groupItems(items []*ast.Node, item func(*ast.Node) string) string {
	return joinWith(", ", each(items, func(n *ast.Node) string {
		if row := n.GetRowExpr(); row != nil && row.RowFormat == ast.CoercionForm_COERCE_IMPLICIT_CAST {
			return "(" + p.groupItems(row.Args, item) + ")"
		}
		set := n.GetGroupingSet()
		if set == nil {
			return item(n)
		}
		keyword := map[ast.GroupingSetKind]string{
			ast.GroupingSetKind_GROUPING_SET_ROLLUP: "ROLLUP", ast.GroupingSetKind_GROUPING_SET_CUBE: "CUBE", ast.GroupingSetKind_GROUPING_SET_SETS: "GROUPING SETS ",
		}[set.Kind]
		return keyword + "(" + p.groupItems(set.Content, item) + ")"
	}))
}

func (p *printer) tailClauses(s *ast.SelectStmt, outputs []output, margin int) string {
	var pieces []string
	if s.SortClause != nil {
		pieces = append(pieces, newLine(margin+2), p.orderBy(s.SortClause, func(n *ast.Node) string { return p.listItem(n, outputs) }))
	}
	if s.LimitOffset != nil {
		pieces = append(pieces, newLine(margin+1), "OFFSET ", p.bare(s.LimitOffset).text)
	}
	if s.LimitOption == ast.LimitOption_LIMIT_OPTION_WITH_TIES {
		pieces = append(pieces, newLine(margin+1), "FETCH FIRST (", p.bare(s.LimitCount).text, ") ROWS WITH TIES")
	} else if s.LimitCount != nil && !s.LimitCount.GetAConst().GetIsnull() {
		pieces = append(pieces, newLine(margin+1), "LIMIT ", p.bare(s.LimitCount).text)
	}
	return glue(pieces...)
}
