package function

import (
	"sync"

	"pghbase/internal/types"
	"pghbase/internal/vector"
)

type quantifier struct {
	op  *Func
	all bool
}

var quantifiers sync.Map // quantifier → *Func

// Quantified returns the function of (x, array) for "x op ANY (array)", or ALL.
// The same question always gets the same pointer.
func Quantified(op *Func, all bool) *Func {
	q := quantifier{op, all}
	f, ok := quantifiers.Load(q)
	if !ok {
		kernel := q.kernel
		if op.Compare != 0 {
			kernel = rowwise(q.compareElements)
		}
		f, _ = quantifiers.LoadOrStore(q, &Func{
			Name: op.Name, Form: Operator, Args: sig(op.Args[0], AnyArray), Ret: tBool, Volatility: op.Volatility,
			CalledOnNull: true, Quantifies: op, All: all, Scalar: kernel,
		})
	}
	return f.(*Func)
}

// compareElements is for a comparison, which is quicker to make in place than to batch.
func (q quantifier) compareElements(c *Call) rowFunc {
	// A row is decided by an element for which the comparison holds, or for ALL fails.
	decisive := q.op.Compare
	if q.all {
		decisive = decisive.Negated()
	}
	selector, compare := NewSelector(decisive, c.Args[0]), types.Comparer(c.Args[0])
	return func(buf []byte, args []types.Datum) (types.Datum, []byte, error) {
		if args[1].Null {
			return types.Null, buf, nil
		}
		x, array, result := args[0], types.Array(args[1].Bytes), types.Datum{Int: truth(q.all)}
		for i := range array.Len() {
			if d := array.At(i); d.Null || x.Null {
				result = types.Null
			} else if selector.holdsFor(compare(x, d)) {
				return types.Datum{Int: truth(!q.all)}, buf, nil
			}
		}
		return result, buf, c.Env.Ctx.Err()
	}
}

// kernel tests the first element of every row's array, then the second of the rows that
// are still undecided, and so on. The operator thus runs on batches, and sees the
// elements of a constant array as constants.
func (q quantifier) kernel(c *Call) Kernel {
	element := elementOf(c.Args[1])
	test := q.op.Scalar(&Call{Env: c.Env, Args: []types.Type{c.Args[0], element}, Ret: c.Ret})
	operands, answers := []*vector.Vector{nil, vector.New(element)}, vector.New(c.Ret)
	decisive := truth(!q.all)
	var open, live []int32
	return func(out *vector.Vector, args []*vector.Vector, sel []int32) error {
		operands[0], open = args[0], open[:0]
		for _, i := range sel {
			if out.Ints[i] = 1 - decisive; args[1].Nulls[i] {
				out.SetNull(int(i))
			} else {
				open = append(open, i)
			}
		}
		for k := 0; len(open) > 0; k++ {
			if err := c.Env.Ctx.Err(); err != nil {
				return err
			}
			operands[1].Reset(out.Len())
			answers.Reset(out.Len())
			rows := open
			open, live = open[:0], live[:0]
			for _, i := range rows {
				array := types.Array(args[1].Bytes[i])
				if k == array.Len() || out.Ints[i] == decisive {
					continue
				}
				open = append(open, i)
				if d := array.At(k); d.Null || args[0].Nulls[i] {
					out.SetNull(int(i))
				} else {
					operands[1].Set(int(i), d)
					live = append(live, i)
				}
			}
			if err := test(answers, operands, live); err != nil {
				return err
			}
			for _, i := range live {
				if answers.Nulls[i] {
					out.SetNull(int(i))
				} else if answers.Ints[i] == decisive {
					out.Ints[i], out.Nulls[i] = decisive, false
				}
			}
		}
		return nil
	}
}
