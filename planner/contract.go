package planner

import (
	"pghbase/internal/function"
	"pghbase/internal/table"
	"pghbase/internal/types"
	"pghbase/planner/plan"
)

// Parsed is one statement's syntax. It does not change, and may be planned many times.
type Parsed struct {
	// Text is the statement's own text.
	Text string
}

// EndsTransaction reports whether the statement may run in a failed transaction.
func (p *Parsed) EndsTransaction() bool { panic("contract") }

// Parse splits and parses statements. Error offsets count from the start of sql.
func Parse(sql string) ([]*Parsed, error) { panic("contract") }

// Catalog is the planner's view of one version of the catalog.
type Catalog interface {
	HasSchema(name string) bool
	// Table returns nil if there is no such table.
	Table(schema, name string) (table.Source, error)
}

// Context is what a statement is planned under.
type Context struct {
	Catalog Catalog
	// Env reads literals, and gives the search path.
	Env *function.Env
	// Params are the types that the client declared; an OID of 0 is inferred.
	// With Simple, the statement may have none.
	Params  []types.Type
	Simple  bool
	Options table.Options
}

// Plan binds and optimises a statement. It does no I/O.
func Plan(p *Parsed, c *Context) (*plan.Statement, error) { panic("contract") }
