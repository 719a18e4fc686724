package exec

import "pghbase/planner/plan"

// Explain runs or describes a query, and yields the lines of its plan.
func Explain(e *plan.Explain, c *Context) (*Rows, error) { panic("contract") }
