package bind

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"
)

func (p *printer) keywordCall(keyword string, args []*ast.Node) printed {
	return printed{glue(keyword, "(", p.list(args), ")"), callForm}
}

func (p *printer) functionCall(c *ast.FuncCall) printed {
	parts := words(c.Funcname)
	name := parts[len(parts)-1]
	args := each(c.Args, func(n *ast.Node) string {
		if named := n.GetNamedArgExpr(); named != nil {
			return glue(quoted(named.Name), " => ", p.text(named.Arg))
		}
		if c.AggWithinGroup && slices.Contains(hypotheticalSets, name) { // the order gives these their types
			return p.bare(n).text
		}
		return p.text(n)
	})
	if c.Funcformat == ast.CoercionForm_COERCE_SQL_SYNTAX {
		if text := p.specialSyntax(name, c.Args, args); text != "" {
			return printed{text, callForm}
		}
	}
	if c.FuncVariadic {
		args[len(args)-1] = "VARIADIC " + args[len(args)-1]
	}
	// Without its schema, json_object would be read by a grammar of its own.
	schema := only(len(parts) > 1 && (name == "json_object" || parts[0] != "pg_catalog"), quoted(parts[0])+".")
	order := p.orderBy(c.AggOrder, p.text)
	pieces := []string{
		schema, quoted(name), "(", only(c.AggStar, "*"), only(c.AggDistinct, "DISTINCT "), joinWith(", ", args),
		only(c.AggWithinGroup, ") WITHIN GROUP ("), only(order != "" && !c.AggWithinGroup, " "), order, ")",
	}
	if c.AggFilter != nil {
		pieces = append(pieces, " FILTER (WHERE ", p.text(c.AggFilter), ")")
	}
	if c.Over != nil && c.Over.Name != "" {
		pieces = append(pieces, " OVER ", quoted(c.Over.Name))
	} else if c.Over != nil {
		pieces = append(pieces, " OVER ", p.window(c.Over))
	}
	return printed{glue(pieces...), callForm}
}

var trimmedSides = map[string]string{"btrim": "BOTH", "ltrim": "LEADING", "rtrim": "TRAILING"}

// specialSyntax prints a call that was written with keywords between its arguments, or returns "".
func (p *printer) specialSyntax(name string, nodes []*ast.Node, args []string) string {
	switch n := len(args); {
	case name == "extract":
		return glue("EXTRACT(", nodes[0].GetAConst().GetSval().GetSval(), " FROM ", args[1], ")")
	case name == "timezone" && n == 2:
		return glue("(", p.operand(p.value(nodes[1]), callForm), " AT TIME ZONE ", p.operand(p.value(nodes[0]), callForm), ")")
	case name == "position":
		return glue("POSITION((", args[1], ") IN (", args[0], "))")
	case name == "substring" && n == 2:
		return glue("SUBSTRING(", args[0], " FROM ", args[1], ")")
	case name == "substring" && n == 3:
		return glue("SUBSTRING(", args[0], " FROM ", args[1], " FOR ", args[2], ")")
	case trimmedSides[name] != "" && n <= 2:
		return glue("TRIM(", trimmedSides[name], only(n == 2, " "+args[n-1]), " FROM ", args[0], ")")
	}
	return ""
}

// orderBy prints a clause whose values come from print, or nothing if it has no items.
func (p *printer) orderBy(items []*ast.Node, print func(*ast.Node) string) string {
	if items == nil {
		return ""
	}
	return glue("ORDER BY ", joinWith(", ", each(items, func(n *ast.Node) string {
		item := n.GetSortBy()
		desc := item.SortbyDir == ast.SortByDir_SORTBY_DESC || item.UseOp != nil && words(item.UseOp)[len(item.UseOp)-1] == ">"
		nullsFirst := item.SortbyNulls == ast.SortByNulls_SORTBY_NULLS_FIRST || desc && item.SortbyNulls != ast.SortByNulls_SORTBY_NULLS_LAST
		return print(item.Node) + Direction(desc, nullsFirst)
	})))
}

// Direction spells what follows a sort key, leaving out the defaults.
func Direction(desc, nullsFirst bool) string {
	return only(desc, " DESC") + only(nullsFirst && !desc, " NULLS FIRST") + only(desc && !nullsFirst, " NULLS LAST")
}

// frameWords spells the bits of a frame's options in the order of SQL. A bound with an offset has a place for it.
var frameWords = []struct {
	bit  int32
	text string
}{
	{0x2, "RANGE"}, {0x4, "ROWS"}, {0x8, "GROUPS"}, {0x1, "BETWEEN"},
	{0x20, "UNBOUNDED PRECEDING"}, {0x200, "CURRENT ROW"}, {0x800, "start PRECEDING"}, {0x2000, "start FOLLOWING"}, {0x1, "AND"},
	{0x100, "UNBOUNDED FOLLOWING"}, {0x400, "CURRENT ROW"}, {0x1000, "end PRECEDING"}, {0x4000, "end FOLLOWING"},
	{0x8000, "EXCLUDE CURRENT ROW"}, {0x10000, "EXCLUDE GROUP"}, {0x20000, "EXCLUDE TIES"},
}

func (p *printer) window(w *ast.WindowDef) string {
	var parts []string
	if w.Refname != "" {
		parts = append(parts, quoted(w.Refname))
	}
	if w.PartitionClause != nil {
		parts = append(parts, glue("PARTITION BY ", p.list(w.PartitionClause)))
	}
	if w.OrderClause != nil {
		parts = append(parts, p.orderBy(w.OrderClause, p.text))
	}
	for _, word := range frameWords {
		if w.FrameOptions&1 == 0 || w.FrameOptions&word.bit == 0 { // the first bit marks a frame that was written
			continue
		}
		if rest, ok := strings.CutPrefix(word.text, "start"); ok {
			word.text = p.bare(w.StartOffset).text + rest
		} else if rest, ok := strings.CutPrefix(word.text, "end"); ok {
			word.text = p.bare(w.EndOffset).text + rest
		}
		parts = append(parts, word.text)
	}
	return "(" + joinWith(" ", parts) + ")"
}
