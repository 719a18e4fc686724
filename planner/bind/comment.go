package bind

import (
	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/internal/pgerr"
	"pghbase/planner/plan"
)

func (b *binder) comment(s *ast.CommentStmt) *plan.Comment {
	c := &plan.Comment{Object: enumName(s.Objtype.String()), Text: s.Comment}
	parts := words(s.Object.GetList().GetItems())
	switch s.Objtype {
	case ast.ObjectType_OBJECT_SCHEMA, ast.ObjectType_OBJECT_DATABASE, ast.ObjectType_OBJECT_ROLE, ast.ObjectType_OBJECT_FOREIGN_SERVER:
		c.Name.Name = word(s.Object)
	case ast.ObjectType_OBJECT_TABLE, ast.ObjectType_OBJECT_FOREIGN_TABLE, ast.ObjectType_OBJECT_VIEW,
		ast.ObjectType_OBJECT_MATVIEW, ast.ObjectType_OBJECT_SEQUENCE, ast.ObjectType_OBJECT_INDEX:
		c.Name = b.dottedName(parts)
	case ast.ObjectType_OBJECT_COLUMN, ast.ObjectType_OBJECT_TABCONSTRAINT:
		if len(parts) < 2 {
			b.fail(nowhere, pgerr.SyntaxError, "column name must be qualified")
			break
		}
		if c.Name, c.Part = b.dottedName(parts[:len(parts)-1]), parts[len(parts)-1]; s.Objtype != ast.ObjectType_OBJECT_COLUMN {
			c.Object = "CONSTRAINT"
		}
	default:
		b.unsupported(nowhere, "COMMENT ON %s", c.Object)
	}
	return c
}
