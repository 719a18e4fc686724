package exec

import (
	"io"

	"pghbase/internal/function"
	"pghbase/internal/table"
	"pghbase/internal/types"
	"pghbase/internal/vector"
	"pghbase/planner/plan"
)

// Context is what a query runs under. Env.Ctx cancels it.
type Context struct {
	Env     *function.Env
	Params  []types.Datum
	Txn     *table.Txn
	Options table.Options
	// Memory is the query's budget in bytes.
	Memory int64
	// CopyData is the client's data for COPY FROM STDIN.
	CopyData io.Reader
}

// Rows is a running query.
type Rows struct{}

// Run starts a query.
func Run(q *plan.Query, c *Context) (*Rows, error) { panic("contract") }

// Explain runs or describes a query, and yields the lines of its plan.
func Explain(e *plan.Explain, c *Context) (*Rows, error) { panic("contract") }

// Next returns at least one row, valid until the next call, or nil at the end.
func (r *Rows) Next() (*vector.Batch, error) { panic("contract") }

// Close ends the query and waits for its goroutines. It is safe to call twice.
func (r *Rows) Close() { panic("contract") }
