package bind

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/reflect/protoreflect"

	"pghbase/internal/expr"
)

// boundLink is a subquery's value, and the queries whose columns it mentions.
type boundLink struct {
	value    *expr.Expr
	mentions []*query
}

// sharedLink gives subqueries that are written alike one value, so that GROUP BY
// and ORDER BY can match them with the select list's.
func (b *binder) sharedLink(link *ast.SubLink) *expr.Expr {
	q := b.scope.query
	if q.links == nil || !slices.Contains([]string{"", "HAVING", "GROUP BY"}, q.forbids) {
		return b.subLink(link)
	}
	var syntax strings.Builder
	spell(&syntax, link.ProtoReflect())
	if earlier, ok := q.links[syntax.String()]; ok {
		b.mentions = append(b.mentions, earlier.mentions...)
		return earlier.value
	}
	before := len(b.mentions)
	value := b.subLink(link)
	if !b.failed() && !value.Volatile() {
		q.links[syntax.String()] = boundLink{value, slices.Clone(b.mentions[before:])}
	}
	return value
}

// spell writes out a tree, without the places where its parts were written.
func spell(to *strings.Builder, m protoreflect.Message) {
	value := func(field protoreflect.FieldDescriptor, v protoreflect.Value) {
		if fmt.Fprintf(to, "(%d", field.Number()); field.Message() != nil {
			spell(to, v.Message())
		} else {
			fmt.Fprintf(to, "%q", v.String())
		}
		to.WriteByte(')')
	}
	for i, fields := 0, m.Descriptor().Fields(); i < fields.Len(); i++ {
		field := fields.Get(i)
		if field.ContainingOneof() != nil { // a node has hundreds of fields, of which one is set
			i += field.ContainingOneof().Fields().Len() - 1
			field = m.WhichOneof(field.ContainingOneof())
		}
		switch {
		case field == nil || !m.Has(field) || positions[field.Name()]:
		case field.IsList():
			for k, list := 0, m.Get(field).List(); k < list.Len(); k++ {
				value(field, list.Get(k))
			}
		default:
			value(field, m.Get(field))
		}
	}
}

var positions = map[protoreflect.Name]bool{"location": true, "list_start": true, "list_end": true, "rexpr_list_start": true, "rexpr_list_end": true}
