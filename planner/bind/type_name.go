package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/proto"

	"pghbase/catalog"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/planner/plan"
)

// TypeNamed reads a type as SQL spells it, such as "double precision[]".
func TypeNamed(text string) (types.Type, error) {
	parsed, err := Parse("SELECT NULL::" + text)
	if pgerr.Is(err, pgerr.StatementTooComplex) {
		return types.Type{}, err
	}
	var cast *ast.TypeCast
	if len(parsed) == 1 {
		cast = soleValue(parsed[0].tree).GetTypeCast()
	}
	if !cast.GetArg().GetAConst().GetIsnull() {
		return types.Type{}, pgerr.New(pgerr.SyntaxError, "invalid type name %q", text)
	}
	b := newBinder(&Context{}, &plan.Namer{})
	t := b.typeName(cast.TypeName)
	if b.failed() {
		return t, placeless(b.err)
	}
	return t, nil
}

// soleValue returns the expression of a SELECT that has nothing else, or nil.
func soleValue(n *ast.Node) *ast.Node {
	s := n.GetSelectStmt()
	if len(s.GetTargetList()) != 1 || s.TargetList[0].GetResTarget().Name != "" ||
		!proto.Equal(s, &ast.SelectStmt{TargetList: s.TargetList, Op: s.Op, LimitOption: s.LimitOption}) {
		return nil
	}
	return s.TargetList[0].GetResTarget().Val
}

// placeless returns an error without its position, which is not in the statement's text.
func placeless(err error) error {
	bare := *pgerr.From(err)
	bare.Offset = 0
	return &bare
}

// standardDomains has the types behind the domains of information_schema.
var standardDomains = map[string]string{
	"sql_identifier": "name", "character_data": "varchar", "yes_or_no": "varchar", "cardinal_number": "int4", "time_stamp": "timestamptz",
}

// internalTypeName returns the name by which package types knows a type.
func (b *binder) internalTypeName(name *ast.TypeName) string {
	parts := words(name.Names)
	if base := standardDomains[parts[len(parts)-1]]; base != "" && slices.Contains(parts, catalog.InformationSchema) {
		return base
	}
	return b.builtin(name.Location, name.Names, pgerr.UndefinedObject, "type")
}
