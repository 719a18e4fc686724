package bind

import (
	"cmp"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"
)

const unnamed = "?column?"

// columnName is the name that a select item gets without an alias.
func columnName(n *ast.Node) string {
	name, _ := figureName(n)
	return cmp.Or(name, unnamed)
}

// figureName also says whether the name is strong enough to show through a cast or CASE.
func figureName(n *ast.Node) (name string, strong bool) {
	last := func(parts []*ast.Node) string {
		for _, part := range slices.Backward(parts) {
			if s := part.GetString_(); s != nil {
				return s.Sval
			}
		}
		return ""
	}
	through := func(inner *ast.Node, own string) (string, bool) {
		if name, strong := figureName(inner); strong {
			return name, true
		}
		return own, false
	}
	switch e := n.GetNode().(type) {
	case *ast.Node_ColumnRef:
		name = last(e.ColumnRef.Fields)
	case *ast.Node_AIndirection:
		if name = last(e.AIndirection.Indirection); name == "" {
			return figureName(e.AIndirection.Arg)
		}
	case *ast.Node_FuncCall:
		name = last(e.FuncCall.Funcname)
	case *ast.Node_TypeCast:
		return through(e.TypeCast.Arg, last(e.TypeCast.TypeName.Names))
	case *ast.Node_CaseExpr:
		return through(e.CaseExpr.Defresult, "case")
	case *ast.Node_CollateClause:
		return figureName(e.CollateClause.Arg)
	case *ast.Node_SubLink:
		name = subqueryName(e.SubLink)
	default:
		name = keywordName(n)
	}
	return name, name != ""
}

func subqueryName(link *ast.SubLink) string {
	switch link.SubLinkType {
	case ast.SubLinkType_EXISTS_SUBLINK:
		return "exists"
	case ast.SubLinkType_ARRAY_SUBLINK:
		return "array"
	case ast.SubLinkType_EXPR_SUBLINK:
		s := link.Subselect.GetSelectStmt()
		for s.Larg != nil {
			s = s.Larg
		}
		if len(s.TargetList) == 0 {
			return "column1"
		}
		return targetName(s.TargetList[0].GetResTarget())
	}
	return ""
}

func targetName(t *ast.ResTarget) string {
	if t.Name != "" {
		return t.Name
	}
	return columnName(t.Val)
}

func keywordName(n *ast.Node) string {
	switch {
	case n.GetAExpr().GetKind() == ast.A_Expr_Kind_AEXPR_NULLIF:
		return "nullif"
	case n.GetMinMaxExpr().GetOp() == ast.MinMaxOp_IS_GREATEST:
		return "greatest"
	case n.GetMinMaxExpr() != nil:
		return "least"
	case n.GetCoalesceExpr() != nil:
		return "coalesce"
	case n.GetGroupingFunc() != nil:
		return "grouping"
	case n.GetAArrayExpr() != nil:
		return "array"
	case n.GetRowExpr() != nil:
		return "row"
	}
	return valueFunctions[n.GetSqlvalueFunction().GetOp()].name
}
