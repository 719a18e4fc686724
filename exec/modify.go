package exec

import (
	"pghbase/exec/stream"
	"pghbase/planner/plan"
)

func (b *builder) openModify(n *plan.Modify) (stream.Stream, error) { panic("contract") }
