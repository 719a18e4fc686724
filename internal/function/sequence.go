package function

import (
	"context"

	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// Sequences serves the functions on sequences, which it knows by ID. It is safe for concurrent use.
type Sequences interface {
	// Next takes n values at once.
	Next(ctx context.Context, id int64, n int) ([]int64, error)
	Current(id int64) (int64, error)
	Last() (int64, error)
	// Latest is the value that any session took last, or null.
	Latest(ctx context.Context, id int64) (types.Datum, error)
	Set(ctx context.Context, id, value int64, called bool) error
}

func init() {
	const sequence = types.Regclass
	register("Sequences",
		scalar("nextval", sig(sequence), tInt8, nextValues, "Advances a sequence and returns its new value.",
			"nextval('tickets') > 0", "t").volatile(),
		scalar("currval", sig(sequence), tInt8, rowwise(currentValue), "The value that this session last got from a sequence.",
			"nextval('tickets') = currval('tickets')", "t").volatile(),
		scalar("setval", sig(sequence, tInt8), tInt8, rowwise(setValue), "Sets a sequence's latest value.", "setval('tickets', 41)", "41").volatile(),
		scalar("setval", sig(sequence, tInt8, tBool), tInt8, rowwise(setValue), "The same, or with false the value that it gives next.",
			"setval('tickets', 42, false)", "42").volatile(),
		scalar("lastval", sig(), tInt8, rowwise(lastValue), "The current value of the sequence that this session last advanced.",
			"nextval('tickets') = lastval()", "t").volatile())
}

// nextValues takes the values of each run of rows that name one sequence in one go.
func nextValues(c *Call) Kernel {
	return func(out *vector.Vector, args []*vector.Vector, sel []int32) error {
		for len(sel) > 0 {
			id, n := args[0].Ints[sel[0]], 1
			for n < len(sel) && args[0].Ints[sel[n]] == id {
				n++
			}
			taken, err := c.Env.Sequences.Next(c.Env.Ctx, id, n)
			if err != nil {
				return err
			}
			for k, value := range taken {
				out.Ints[sel[k]] = value
			}
			sel = sel[n:]
		}
		return nil
	}
}

func currentValue(c *Call) rowFunc {
	return func(buf []byte, args []types.Datum) (types.Datum, []byte, error) {
		value, err := c.Env.Sequences.Current(args[0].Int)
		return types.Datum{Int: value}, buf, err
	}
}

func setValue(c *Call) rowFunc {
	return func(buf []byte, args []types.Datum) (types.Datum, []byte, error) {
		return args[1], buf, c.Env.Sequences.Set(c.Env.Ctx, args[0].Int, args[1].Int, len(args) == 2 || args[2].Int != 0)
	}
}

func lastValue(c *Call) rowFunc {
	return func(buf []byte, _ []types.Datum) (types.Datum, []byte, error) {
		value, err := c.Env.Sequences.Last()
		return types.Datum{Int: value}, buf, err
	}
}
