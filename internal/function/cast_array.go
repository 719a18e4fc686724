package function

import (
	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// elementOf returns the element type of a type that is known to be an array.
func elementOf(array types.Type) types.Type {
	element, _ := array.Element()
	return element
}

// castElements casts an array by casting each element with f, which may be nil.
func castElements(f *Func) kernelMaker {
	if f == nil || f.Identity {
		return unchanged
	}
	return rowwise(func(c *Call) rowFunc {
		from, to := elementOf(c.Args[0]), elementOf(c.Ret)
		kernel := f.Scalar(&Call{Env: c.Env, Args: []types.Type{from}, Ret: to})
		in, out := []*vector.Vector{vector.New(from)}, vector.New(to)
		var b types.ArrayBuilder
		var dims []types.Dim
		return func(buf []byte, args []types.Datum) (types.Datum, []byte, error) {
			a := types.Array(args[0].Bytes)
			b.Reset(to)
			for i := range a.Len() {
				d := a.At(i)
				if !d.Null {
					in[0].Fill(1, d)
					out.Reset(1)
					if err := kernel(out, in, vector.All(1)); err != nil {
						return built(buf, err)
					}
					d = out.Get(0)
				}
				b.Add(d)
			}
			dims = a.AppendDims(dims[:0])
			return built(b.Append(buf, dims...))
		}
	})
}
