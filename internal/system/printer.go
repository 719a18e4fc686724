package system

import "pghbase/catalog"

// ViewQuery is what pg_get_viewdef prints.
func (c *Context) ViewQuery(t *catalog.Table) string { return c.style(false).View(t) }

// Expression is what pg_get_expr prints.
func (c *Context) Expression(t *catalog.Table, sql string) string {
	return c.style(false).Expressions(t, sql)
}

// Default prints a column's. A bare literal gets no cast that would lack the column's modifier, as in interval day.
func (c *Context) Default(column catalog.Column) string {
	if column.Default == "NULL" || bareLiteral.MatchString(column.Default) && column.Type.Mod != 0 {
		return column.Default
	}
	return c.Expression(&catalog.Table{}, defaultOf(column))
}

// IndexDefinition is what pg_get_indexdef prints.
func (c *Context) IndexDefinition(index *catalog.Index) string {
	return c.indexDefinition(c.Class(index.ID), false)
}
