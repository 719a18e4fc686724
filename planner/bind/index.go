package bind

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/catalog"
	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/planner/plan"
)

func (b *binder) createIndex(s *ast.IndexStmt) *plan.CreateIndex {
	c := &plan.CreateIndex{Index: &catalog.Index{Name: s.Idxname, Unique: s.Unique, Columnar: s.AccessMethod == "columnar"}, IfNotExists: s.IfNotExists, Concurrently: s.Concurrent}
	t := b.table(s.Relation)
	b.refuse(nowhere, feature{"an index USING " + s.AccessMethod, s.AccessMethod != "btree" && !c.Index.Columnar},
		feature{"NULLS NOT DISTINCT", s.NullsNotDistinct}, feature{"TABLESPACE", s.TableSpace != ""})
	if len(s.IndexParams)+len(s.IndexIncludingParams) > maxKeyColumns {
		b.fail(nowhere, pgerr.TooManyColumns, "cannot use more than %d columns in an index", maxKeyColumns)
	}
	if b.failed() {
		return c
	}
	if c.Table = t.Def(); c.Table.Kind != catalog.Owned && c.Table.Kind != catalog.Mapped {
		b.report(nowhere, pgerr.New(pgerr.WrongObjectType, "cannot create index on relation %q", c.Table.Name).
			WithDetail("Only tables, materialized views and foreign tables on the server hbase can have indexes."))
	}
	if c.Index.Columnar {
		b.checkColumnar(c.Table, s)
	}
	if s.WhereClause != nil {
		condition := b.standalone("index predicates", s.WhereClause, b.rowOf(c.Table))
		if _, ok := b.tryCoerce(location(s.WhereClause), condition, types.Bool.Type(), function.Assignment); !ok {
			b.fail(location(s.WhereClause), pgerr.DatatypeMismatch, "argument of WHERE must be type boolean, not type %s", condition.Type.OID.Type())
		}
		b.immutable("predicate", condition)
		if c.Index.Where = b.sql(s.WhereClause); condition.Type.OID != types.Bool {
			c.Index.Where = "(" + c.Index.Where + ")::boolean"
		}
	}
	for _, n := range s.IndexParams {
		b.indexKey(c, n.GetIndexElem())
	}
	for _, n := range s.IndexIncludingParams {
		b.include(c, n.GetIndexElem())
	}
	b.indexOptions(c, b.options(s.Options))
	return c
}

// checkColumnar refuses all but a plain list of a mapped table's columns.
func (b *binder) checkColumnar(def *catalog.Table, s *ast.IndexStmt) {
	if def.Kind == catalog.Owned {
		b.report(nowhere, pgerr.Unsupported("a columnar index on a table that is not a foreign one").
			WithDetail("Such a table has a columnar copy of all its columns, unless it was created WITH (columnar = off)."))
	}
	lacks := func(what string, used bool) {
		if used {
			b.fail(nowhere, pgerr.FeatureNotSupported, `access method "columnar" does not support %s`, what)
		}
	}
	lacks("unique indexes", s.Unique)
	lacks("included columns", s.IndexIncludingParams != nil)
	lacks("partial indexes", s.WhereClause != nil)
	var names []string
	for _, n := range s.IndexParams {
		elem := n.GetIndexElem()
		lacks("expressions", elem.Expr != nil)
		lacks("ASC/DESC options", elem.Ordering != ast.SortByDir_SORTBY_DEFAULT)
		lacks("NULLS FIRST/LAST options", elem.NullsOrdering != ast.SortByNulls_SORTBY_NULLS_DEFAULT)
		if slices.Contains(names, elem.Name) {
			b.fail(nowhere, pgerr.DuplicateColumn, "column %q specified more than once", elem.Name)
		}
		names = append(names, elem.Name)
	}
}

// immutable refuses an expression that may give another result for the same row.
func (b *binder) immutable(part string, e *expr.Expr) {
	if e.Contains(func(e *expr.Expr) bool { return e.Op == expr.Call && e.Func.Volatility != function.Immutable }) {
		b.fail(nowhere, pgerr.InvalidObjectDefinition, "functions in index %s must be marked IMMUTABLE", part)
	}
}

func (b *binder) indexKey(c *plan.CreateIndex, elem *ast.IndexElem) {
	key := catalog.IndexKey{SQL: function.QuoteIdentifier(elem.Name), Desc: elem.Ordering == ast.SortByDir_SORTBY_DESC}
	key.NullsFirst = elem.NullsOrdering == ast.SortByNulls_SORTBY_NULLS_FIRST || key.Desc && elem.NullsOrdering != ast.SortByNulls_SORTBY_NULLS_LAST
	written := elem.Expr
	if written == nil {
		written = b.parseExpr(key.SQL)
		b.indexedColumn(c.Table, elem.Name)
	}
	value := b.known(b.standalone("index expressions", written, b.rowOf(c.Table)))
	b.immutable("expression", value)
	if elem.Collation != nil {
		b.checkCollation(&ast.CollateClause{Collname: elem.Collation, Location: nowhere})
	}
	// Under the C collation, these order text as the default class does.
	class := append([]string{""}, words(elem.Opclass)...)
	textual := value.Type.Bytewise() && slices.Contains([]string{"text_ops", "text_pattern_ops", "varchar_ops", "varchar_pattern_ops"}, class[len(class)-1])
	b.refuse(nowhere, feature{"the operator class " + class[len(class)-1], elem.Opclass != nil && !textual || elem.Opclassopts != nil})
	if !b.failed() && !value.Type.Ordered() && !c.Index.Columnar {
		b.report(nowhere, pgerr.New(pgerr.UndefinedObject, `data type %s has no default operator class for access method "btree"`, value.Type))
	}
	if elem.Expr != nil {
		key.SQL = b.sql(elem.Expr)
	}
	name := cmp.Or(elem.Name, columnName(written))
	if name == "?column?" {
		name = "expr"
	}
	c.Index.Keys, c.Columns = append(c.Index.Keys, key), WithDistinctName(c.Columns, name)
}

func (b *binder) indexedColumn(def *catalog.Table, name string) {
	if def.Named(name) < 0 {
		b.fail(nowhere, pgerr.UndefinedColumn, "column %q does not exist", name)
	}
}

// WithDistinctName adds a name to a list, numbered if it is there already.
func WithDistinctName(names []string, name string) []string {
	distinct := name
	for n := 1; slices.Contains(names, distinct); n++ {
		distinct = name + strconv.Itoa(n)
	}
	return append(names, distinct)
}

func (b *binder) include(c *plan.CreateIndex, elem *ast.IndexElem) {
	switch {
	case elem.Expr != nil:
		b.fail(nowhere, pgerr.FeatureNotSupported, "expressions are not supported in included columns")
	case elem.Collation != nil, elem.Opclass != nil, elem.Ordering != ast.SortByDir_SORTBY_DEFAULT, elem.NullsOrdering != ast.SortByNulls_SORTBY_NULLS_DEFAULT:
		b.fail(nowhere, pgerr.InvalidObjectDefinition, "including column does not support a collation, an operator class or an order")
	}
	b.indexedColumn(c.Table, elem.Name)
	c.Index.Include, c.Columns = append(c.Index.Include, elem.Name), WithDistinctName(c.Columns, elem.Name)
}

// maxLag is a day, in seconds.
const maxLag = 86400

func (b *binder) indexOptions(c *plan.CreateIndex, options map[string]string) {
	for name, value := range options {
		switch lag, err := strconv.Atoi(value); {
		case name == "fillfactor", name == "deduplicate_items":
			b.unsupported(nowhere, "the index parameter %s", name)
		case name != "lag" || c.Table.Kind != catalog.Mapped:
			b.fail(nowhere, pgerr.InvalidParameterValue, "unrecognized parameter %q", name)
		case err != nil || lag < 1 || lag > maxLag:
			b.report(nowhere, pgerr.New(pgerr.InvalidParameterValue, `invalid value for option "lag": %s`, value).
				WithDetail(`Valid values are seconds between "1" and "%d".`, maxLag))
		default:
			c.Index.Lag = lag
		}
	}
}

func (b *binder) dropIndex(s *ast.DropStmt) *plan.DropIndex {
	c := &plan.DropIndex{IfExists: s.MissingOk, Concurrently: s.Concurrent}
	if s.Concurrent && len(s.Objects) > 1 {
		b.fail(nowhere, pgerr.FeatureNotSupported, "DROP INDEX CONCURRENTLY does not support dropping multiple objects")
	} else if s.Concurrent && s.Behavior == ast.DropBehavior_DROP_CASCADE {
		b.fail(nowhere, pgerr.FeatureNotSupported, "DROP INDEX CONCURRENTLY does not support CASCADE")
	}
	for _, n := range s.Objects {
		c.Names = append(c.Names, b.dottedName(words(n.GetList().Items)))
	}
	return c
}

func (b *binder) reindex(s *ast.ReindexStmt) *plan.Reindex {
	c := &plan.Reindex{WholeTable: s.Kind == ast.ReindexObjectType_REINDEX_OBJECT_TABLE}
	if !c.WholeTable && s.Kind != ast.ReindexObjectType_REINDEX_OBJECT_INDEX {
		b.unsupported(nowhere, "REINDEX %s", strings.TrimPrefix(s.Kind.String(), "REINDEX_OBJECT_"))
		return c
	}
	for _, n := range s.Params {
		switch option := n.GetDefElem(); option.Defname {
		case "concurrently":
			c.Concurrently = b.flag(option)
		case "verbose", "tablespace":
			b.unsupported(option.Location, "the REINDEX option %s", option.Defname)
		default:
			b.fail(option.Location, pgerr.SyntaxError, "unrecognized REINDEX option %q", option.Defname)
		}
	}
	c.Name = b.dottedName([]string{s.Relation.Catalogname, s.Relation.Schemaname, s.Relation.Relname})
	return c
}
