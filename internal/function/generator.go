package function

import (
	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// nextRow fills row with a set's next results, or reports that there are no more.
// Their bytes are copied before it is called again.
type nextRow = func(row []types.Datum) (bool, error)

// generate adapts a function that starts one set.
func generate(start func(c *Call, args []types.Datum) (nextRow, error)) func(*Call) Generator {
	return func(c *Call) Generator { return &rowGenerator{call: c, start: start} }
}

type rowGenerator struct {
	call  *Call
	start func(*Call, []types.Datum) (nextRow, error)
	next  nextRow
	row   []types.Datum
}

func (g *rowGenerator) Start(args []types.Datum) (err error) {
	g.next, err = g.start(g.call, args)
	return err
}

func (g *rowGenerator) Next(out []*vector.Vector, at, n int) (int, error) {
	if g.row == nil {
		g.row = make([]types.Datum, len(out))
	}
	for made := range n {
		if more, err := g.next(g.row); !more || err != nil {
			return made, err
		}
		for k, v := range out {
			v.Set(at+made, g.row[k])
		}
	}
	return n, nil
}
