package system

import (
	"strings"

	"pghbase/catalog"
	"pghbase/internal/types"
	"pghbase/planner/bind"
)

func init() {
	Define(Function{
		Signatures: "pg_get_expr(pg_node_tree, oid) text; pg_get_expr(pg_node_tree, oid, bool) text", Call: getExpression,
		Doc:     "A default, a check or an index's expression as SQL; if asked, with fewer brackets.",
		Example: "SELECT count(pg_get_expr(adbin, adrelid)) >= 0 FROM pg_attrdef WHERE adrelid = 0", Want: "t",
	}, Function{
		Signatures: "pg_get_indexdef(oid) text; pg_get_indexdef(oid, int4, bool) text", Call: getIndex,
		Doc: "The statement that creates an index, or one of its columns.", Example: "pg_get_indexdef(0)", Want: "NULL",
	}, Function{
		Signatures: "pg_get_constraintdef(oid) text; pg_get_constraintdef(oid, bool) text",
		Call: func(c *Context, args Arguments) (any, error) {
			if k := c.objects().constraints[args.OID(0)]; k != nil {
				return c.constraintDefinition(k, args.Flag(1)), nil
			}
			return nil, nil
		},
		Doc: "A constraint as a table's definition has it.", Example: "pg_get_constraintdef(0)", Want: "NULL",
	}, Function{
		Signatures: `pg_get_viewdef(oid) text; pg_get_viewdef(oid, bool) text; pg_get_viewdef(oid, int4) text;
			pg_get_viewdef(text) text; pg_get_viewdef(text, bool) text`,
		Call: getView, Doc: "The query of a view or a materialized view.", Example: "pg_get_viewdef('pg_class')", Want: "NULL",
	}, Function{
		Signatures: "pg_get_ruledef(oid) text; pg_get_ruledef(oid, bool) text", Call: getRule,
		Doc: "A view's query as a rule.", Example: "pg_get_ruledef(0)", Want: "NULL",
	}, Function{
		Signatures: `pg_get_triggerdef(oid) text; pg_get_triggerdef(oid, bool) text; pg_get_partkeydef(oid) text;
			pg_get_partition_constraintdef(oid) text; pg_get_statisticsobjdef(oid) text; pg_get_statisticsobjdef_columns(oid) text`,
		Call: always(nil), Doc: "Null, as there are no such objects.", Example: "pg_get_triggerdef(0)", Want: "NULL",
	})
}

func (c *Context) style(pretty bool) bind.Style {
	return bind.Style{
		Catalog: c.Host.(bind.Catalog), Env: c.Env, Pretty: pretty,
		NameOf: func(t *catalog.Table) string { return c.shortName(c.Class(t.ID)) },
	}
}

func getExpression(c *Context, args Arguments) (any, error) {
	def := &catalog.Table{}
	if k := c.Class(args.OID(1)); k != nil {
		def = k.Table
	} else if args.OID(1) != 0 {
		return nil, nil
	}
	return c.style(args.Flag(2)).Expressions(def, args.Text(0)), nil
}

func getIndex(c *Context, args Arguments) (any, error) {
	k := c.Class(args.OID(0))
	if k == nil || k.Index == nil {
		return nil, nil
	}
	if len(args.Values) == 1 || args.Values[1].Int == 0 {
		return c.indexDefinition(k, args.Flag(2)), nil
	}
	if terms, n := indexTerms(k.Index), args.Values[1].Int; n > 0 && n <= int64(len(terms)) {
		return c.indexTerm(k.Table, terms[n-1], args.Flag(2)), nil
	}
	return "", nil
}

func (c *Context) indexTerm(t *catalog.Table, sql string, pretty bool) string {
	if column := keyColumn(t, sql); column != nil {
		return quote(column.Name)
	}
	return c.style(pretty).IndexKey(t, sql)
}

// nameFor has the schema, unless the style is pretty and the search path finds the table.
func (c *Context) nameFor(t *catalog.Table, pretty bool) string {
	if pretty {
		return c.shortName(c.Class(t.ID))
	}
	return c.qualifiedName(c.Class(t.ID))
}

func (c *Context) indexDefinition(k *Class, pretty bool) string {
	index, text := k.Index, "CREATE INDEX "
	if index.Unique {
		text = "CREATE UNIQUE INDEX "
	}
	keys := each(index.Keys, func(key catalog.IndexKey) string {
		return c.indexTerm(k.Table, key.SQL, pretty) + bind.Direction(key.Desc, key.NullsFirst)
	})
	text += quote(k.Name) + " ON " + c.nameFor(k.Table, pretty) + " USING " + methodNames[methodOf(index)] + listed("", keys) + included(index)
	text += listed(" WITH", each(optionList(indexOptions(index)), func(option string) string { return strings.Replace(option, "=", "='", 1) + "'" }))
	if index.Where == "" {
		return text
	}
	return text + " WHERE " + c.style(pretty).Expressions(k.Table, index.Where)
}

// listed puts some items in brackets after a keyword, or is empty if there are none.
func listed(keyword string, items []string) string {
	if items == nil {
		return ""
	}
	return keyword + " (" + strings.Join(items, ", ") + ")"
}

func included(index *catalog.Index) string { return listed(" INCLUDE", each(index.Include, quote)) }

func (c *Context) constraintDefinition(k *constraint, pretty bool) string {
	if k.index != nil {
		return listed(constraintKeywords[k.kind], each(k.columnNames(), quote)) + included(k.index)
	}
	return "CHECK (" + c.style(pretty).Expressions(k.table, k.sql) + ")"
}

var constraintKeywords = map[byte]string{'p': "PRIMARY KEY", 'u': "UNIQUE", 'c': "CHECK"}

// viewDefinition is nil for a system view, which has no SQL.
func (c *Context) viewDefinition(t *catalog.Table, pretty bool) any {
	if !hasQuery(t) {
		return nil
	}
	return c.style(pretty).View(t)
}

func getView(c *Context, args Arguments) (any, error) {
	k := c.Class(args.OID(0))
	if args.Types[0].OID == types.Text {
		var err error
		if k, err = c.FindClass(args.Text(0)); err != nil {
			return nil, err
		}
	}
	if k == nil || k.Index != nil {
		return nil, nil
	}
	return c.viewDefinition(k.Table, args.Flag(1) || len(args.Types) > 1 && args.Types[1].OID == types.Int4), nil
}

func getRule(c *Context, args Arguments) (any, error) {
	k := c.Class(args.OID(0) - twinOffset)
	if k == nil || k.Index != nil || !hasQuery(k.Table) {
		return nil, nil
	}
	return "CREATE RULE \"_RETURN\" AS\n    ON SELECT TO " + c.nameFor(k.Table, args.Flag(1)) + " DO INSTEAD " + c.style(args.Flag(1)).View(k.Table), nil
}
