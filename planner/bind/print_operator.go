package bind

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/internal/types"
)

func (p *printer) operation(e *ast.A_Expr) printed {
	symbol, items := words(e.Name)[len(e.Name)-1], e.Rexpr.GetList().GetItems()
	switch e.Kind {
	case ast.A_Expr_Kind_AEXPR_OP_ANY:
		return p.quantifiedBy(p.value(e.Lexpr), symbol+" ANY", p.text(e.Rexpr))
	case ast.A_Expr_Kind_AEXPR_OP_ALL:
		return p.quantifiedBy(p.value(e.Lexpr), symbol+" ALL", p.text(e.Rexpr))
	case ast.A_Expr_Kind_AEXPR_DISTINCT:
		return p.infixed(e.Lexpr, "IS DISTINCT FROM", e.Rexpr)
	case ast.A_Expr_Kind_AEXPR_NOT_DISTINCT:
		return p.compound(notForm, "NOT ", p.infixed(e.Lexpr, "IS DISTINCT FROM", e.Rexpr).text)
	case ast.A_Expr_Kind_AEXPR_NULLIF:
		left, right := p.pair(e.Lexpr, e.Rexpr)
		return printed{glue("NULLIF(", left.text, ", ", right.text, ")"), callForm}
	case ast.A_Expr_Kind_AEXPR_IN:
		return p.membership(e.Lexpr, symbol, items)
	case ast.A_Expr_Kind_AEXPR_BETWEEN, ast.A_Expr_Kind_AEXPR_NOT_BETWEEN, ast.A_Expr_Kind_AEXPR_BETWEEN_SYM, ast.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM:
		return p.bounds(e, symbol, items[0], items[1])
	}
	if e.Lexpr == nil {
		return p.compound(testForm, symbol, " ", p.operand(p.value(e.Rexpr), callForm))
	}
	return p.infixed(e.Lexpr, symbol, e.Rexpr)
}

// pair prints two operands. Where PostgreSQL has an operator for their two types, it casts neither.
func (p *printer) pair(left, right *ast.Node) (printed, printed) {
	l, r := p.typeOf(left).OID, p.typeOf(right).OID
	for _, family := range append(mixedFamilies[:len(mixedFamilies):len(mixedFamilies)], []types.OID{types.Name, types.Text}) {
		if slices.Contains(family, l) && slices.Contains(family, r) {
			return p.bare(left), p.bare(right)
		}
	}
	return p.value(left), p.value(right)
}

var arithmeticForms = map[string]form{"+": sumForm, "-": sumForm, "*": productForm, "/": productForm, "%": productForm}

func (p *printer) infixed(left *ast.Node, symbol string, right *ast.Node) printed {
	l, r := p.pair(left, right)
	if f, ok := arithmeticForms[symbol]; ok {
		return p.compound(f, p.operand(l, f), " "+symbol+" ", p.operand(r, f-1))
	}
	return p.compound(testForm, p.operand(l, callForm), " "+symbol+" ", p.operand(r, callForm))
}

func (p *printer) quantifiedBy(left printed, operator, array string) printed {
	return p.compound(bracketedForm, p.operand(left, callForm), " "+operator+" (", array, ")")
}

// membership prints IN as a comparison with an array, if its items are constants of one type.
func (p *printer) membership(left *ast.Node, symbol string, items []*ast.Node) printed {
	if len(items) == 1 {
		return p.infixed(left, symbol, items[0])
	}
	element := p.finalType(items[0]).OID.Type()
	array, listable := types.ArrayOf(p.finalType(left).OID.Type())
	if !listable || slices.ContainsFunc(items, func(n *ast.Node) bool { return n.GetAConst() == nil || p.finalType(n).OID != element.OID }) {
		return p.compound(bracketedForm, p.operand(p.bare(left), callForm), only(symbol == "<>", " NOT"), " IN (", p.list(items), ")")
	}
	list := atom("ARRAY[", p.list(items), "]")
	if element.OID != p.finalType(left).OID {
		list = p.withCast(list, array)
	}
	return p.quantifiedBy(p.value(left), map[string]string{"=": "= ANY", "<>": "<> ALL"}[symbol], list.text)
}

// bounds prints BETWEEN as two comparisons, if the value is a column. Nesting any other would double the text at each level.
func (p *printer) bounds(e *ast.A_Expr, keywords string, low, high *ast.Node) printed {
	column := e.Lexpr.GetColumnRef() != nil && p.finalType(low).OID == p.finalType(high).OID
	switch {
	case column && e.Kind == ast.A_Expr_Kind_AEXPR_BETWEEN:
		return p.compound(andForm, p.infixed(e.Lexpr, ">=", low).text, " AND ", p.infixed(e.Lexpr, "<=", high).text)
	case column && e.Kind == ast.A_Expr_Kind_AEXPR_NOT_BETWEEN:
		return p.compound(orForm, p.infixed(e.Lexpr, "<", low).text, " OR ", p.infixed(e.Lexpr, ">", high).text)
	}
	return p.compound(bracketedForm, p.operand(p.bare(e.Lexpr), callForm), " "+keywords+" ",
		p.operand(p.value(low), callForm), " AND ", p.operand(p.value(high), callForm))
}

func (p *printer) connective(e *ast.BoolExpr) printed {
	kind := logicalOps[e.Boolop].name
	f := map[string]form{"NOT": notForm, "AND": andForm, "OR": orForm}[kind]
	if f == notForm {
		return p.compound(f, "NOT ", p.operand(p.value(e.Args[0]), testForm))
	}
	return p.compound(f, joinWith(" "+kind+" ", each(e.Args, func(n *ast.Node) string { return p.operand(p.value(n), f) })))
}

func (p *printer) test(n *ast.Node, keywords string) printed {
	return p.compound(testForm, p.operand(p.value(n), callForm), " ", keywords)
}

func (p *printer) subquery(link *ast.SubLink) printed {
	query := p.statement(link.Subselect.GetSelectStmt(), heading{})
	switch link.SubLinkType {
	case ast.SubLinkType_EXISTS_SUBLINK:
		return printed{"(EXISTS (" + query + "))", testForm}
	case ast.SubLinkType_ARRAY_SUBLINK:
		return printed{"ARRAY(" + query + ")", testForm}
	case ast.SubLinkType_ANY_SUBLINK, ast.SubLinkType_ALL_SUBLINK:
		operator := "IN"
		if link.OperName != nil {
			operator = words(link.OperName)[len(link.OperName)-1] + " " + strings.TrimSuffix(link.SubLinkType.String(), "_SUBLINK")
		}
		return printed{glue("(", p.operand(p.value(link.Testexpr), callForm), " ", operator, " (", query, "))"), testForm}
	}
	return printed{"(" + query + ")", testForm}
}
