package function

import (
	"slices"

	"pghbase/internal/pgerr"
	"pghbase/internal/types"
)

const arrays = "Arrays"

func init() {
	const array, element = AnyCompatibleArray, AnyCompatible
	for _, j := range []struct {
		name      string
		args      []types.OID
		join      func(*arrayJoiner, []byte, types.Datum, types.Datum) ([]byte, error)
		doc, a, b string
	}{
		{"array_cat", sig(array, array), (*arrayJoiner).cat, "Joins two arrays.", "ARRAY[1, 2]", "ARRAY[3]"},
		{"array_append", sig(array, element), (*arrayJoiner).append, "Adds an element at the end.", "ARRAY[1, 2]", "3"},
		{"array_prepend", sig(element, array), (*arrayJoiner).prepend, "Adds an element at the start.", "1", "ARRAY[2, 3]"},
	} {
		kernel := rowwise(func(c *Call) rowFunc {
			joiner := &arrayJoiner{element: elementOf(c.Ret)}
			return func(buf []byte, args []types.Datum) (types.Datum, []byte, error) {
				joiner.builder.Reset(joiner.element)
				return built(j.join(joiner, buf, args[0], args[1]))
			}
		})
		register(arrays,
			operator("||", j.args, array, kernel, j.doc, j.a+" || "+j.b, "{1,2,3}").calledOnNull(),
			scalar(j.name, j.args, array, kernel, j.doc, j.name+"("+j.a+", "+j.b+")", "{1,2,3}").calledOnNull())
	}
	const grid = "'[0:1][1:3]={{1,2,3},{4,5,6}}'::int4[]"
	measure := func(name, doc, want string, of func(types.Dim) int32) *Func {
		return scalar(name, sig(AnyArray, tInt4), tInt4, binary(func(a []byte, k int64) (int64, error) {
			dim, err := dimension(a, k)
			return int64(of(dim)), err
		}), doc, name+"("+grid+", 1)", want)
	}
	register(arrays,
		measure("array_length", "The length of a dimension.", "2", func(d types.Dim) int32 { return d.Len }),
		measure("array_lower", "The first subscript of a dimension.", "0", func(d types.Dim) int32 { return d.Lower }),
		measure("array_upper", "The last subscript of a dimension.", "1", types.Dim.Upper),
		scalar("cardinality", sig(AnyArray), tInt4, pure(func(a []byte) int64 { return int64(types.Array(a).Len()) }),
			"Number of elements.", "cardinality("+grid+")", "6"),
		scalar("array_ndims", sig(AnyArray), tInt4, unary(countDimensions), "Number of dimensions.", "array_ndims("+grid+")", "2"),
		scalar("array_dims", sig(AnyArray), tText, appendUnary(appendDimensions), "The bounds of each dimension.", "array_dims("+grid+")", "[0:1][1:3]"),
		scalar("array_fill", sig(AnyElement, tInt4Array), AnyArray, rowwise(fillArray), "An array of these lengths, full of one value.",
			"array_fill(7, ARRAY[2, 2])", "{{7,7},{7,7}}").calledOnNull(),
		scalar("array_fill", sig(AnyElement, tInt4Array, tInt4Array), AnyArray, rowwise(fillArray), "The same, with these lower bounds.",
			"array_fill(7, ARRAY[2], ARRAY[0])", "[0:1]={7,7}").calledOnNull(),
		scalar("trim_array", sig(AnyArray, tInt4), AnyArray, perCall(trimArray), "Without its last n elements.", "trim_array(ARRAY[1, 2, 3], 1)", "{1,2}"),
		scalar("array_to_string", sig(AnyArray, tText), tText, rowwise(arrayToString), "Joins the elements that are not null.",
			"array_to_string(ARRAY[1, NULL, 3], '.')", "1.3").stable(),
		scalar("array_to_string", sig(AnyArray, tText, tText), tText, rowwise(arrayToString), "The same, with text for a null.",
			"array_to_string(ARRAY[1, NULL, 3], '.', '-')", "1.-.3").stable().calledOnNull(),
	)
}

func countDimensions(a []byte) (int64, error) {
	_, err := dimension(a, 1)
	return int64(types.Array(a).NDims()), err
}

func appendDimensions(dst, a []byte) ([]byte, error) {
	_, err := dimension(a, 1)
	return types.Array(a).AppendBounds(dst), err
}

// arrayJoiner has the forms of ||, in all of which a null array counts as empty.
type arrayJoiner struct {
	element      types.Type
	builder      types.ArrayBuilder
	outer, inner []types.Dim
}

// longer adds a list's elements, and returns its dimension with room for one more.
func (j *arrayJoiner) longer(list types.Datum) (types.Dim, error) {
	a := types.Array(list.Bytes)
	switch {
	case list.Null || a.NDims() == 0:
		return types.Dim{Len: 1, Lower: 1}, nil
	case a.NDims() > 1:
		return types.Dim{}, pgerr.New(pgerr.DataException, "argument must be empty or one-dimensional array")
	}
	j.builder.AddAll(a)
	return types.Dim{Len: a.Dim(0).Len + 1, Lower: a.Dim(0).Lower}, nil
}

func (j *arrayJoiner) append(dst []byte, list, d types.Datum) ([]byte, error) {
	dim, err := j.longer(list)
	if err != nil {
		return nil, err
	}
	j.builder.Add(d)
	return j.builder.Append(dst, dim)
}

func (j *arrayJoiner) prepend(dst []byte, d, list types.Datum) ([]byte, error) {
	j.builder.Add(d)
	dim, err := j.longer(list)
	if err != nil {
		return nil, err
	}
	return j.builder.Append(dst, dim)
}

// cat joins arrays along their first dimension. One with a dimension fewer is one more row.
func (j *arrayJoiner) cat(dst []byte, first, second types.Datum) ([]byte, error) {
	a, b := types.Array(first.Bytes), types.Array(second.Bytes)
	switch {
	case first.Null && second.Null:
		return nil, errNull
	case second.Null || !first.Null && b.NDims() == 0:
		return append(dst, a...), nil
	case first.Null || a.NDims() == 0:
		return append(dst, b...), nil
	}
	j.builder.AddAll(a)
	j.builder.AddAll(b)
	if a.NDims() < b.NDims() {
		a, b = b, a
	}
	j.outer, j.inner = a.AppendDims(j.outer[:0]), b.AppendDims(j.inner[:0])
	rows, row := int32(1), j.inner
	if a.NDims() == b.NDims() {
		rows, row = row[0].Len, row[1:]
	}
	if !slices.Equal(j.outer[1:], row) {
		return nil, pgerr.New(pgerr.ArraySubscriptError, "cannot concatenate incompatible arrays").
			WithDetail("Arrays with differing dimensions are not compatible for concatenation.")
	}
	j.outer[0].Len += rows
	return j.builder.Append(dst, j.outer...)
}

func fillArray(c *Call) rowFunc {
	var b types.ArrayBuilder
	var dims []types.Dim
	return func(buf []byte, args []types.Datum) (_ types.Datum, _ []byte, err error) {
		if dims, err = readDimensions(dims[:0], args[1:]); err != nil {
			return built(buf, err)
		}
		n, err := types.CountElements(dims)
		if err == nil {
			const overhead = 12 // at most, for each element
			err = checkResult(int64(n) * (overhead + byteCount(args[0].Bytes)))
		}
		if err != nil {
			return built(buf, err)
		}
		b.Reset(c.Args[0])
		for range n {
			b.Add(args[0])
		}
		return built(b.Append(buf, dims...))
	}
}

var errSubscriptCount = pgerr.New(pgerr.ArraySubscriptError, "wrong number of array subscripts")

// readDimensions reads a list of lengths and perhaps one of lower bounds.
func readDimensions(dims []types.Dim, lists []types.Datum) ([]types.Dim, error) {
	if lists[0].Null || lists[len(lists)-1].Null {
		return nil, pgerr.New(pgerr.NullValueNotAllowed, "dimension array or low bound array cannot be null")
	}
	for k, list := range lists {
		a := types.Array(list.Bytes)
		if a.NDims() > 1 {
			return nil, errSubscriptCount
		}
		for i := range a.Len() {
			switch d := a.At(i); {
			case d.Null:
				return nil, pgerr.New(pgerr.NullValueNotAllowed, "dimension values cannot be null")
			case k == 0:
				dims = append(dims, types.Dim{Len: int32(d.Int), Lower: 1})
			case i < len(dims):
				dims[i].Lower = int32(d.Int)
			}
		}
		if a.Len() != len(dims) {
			return nil, errSubscriptCount
		}
	}
	return dims, nil
}

func trimArray(c *Call) kernelMaker {
	s := slicer{element: elementOf(c.Ret)}
	return appendBinary(func(dst, a []byte, n int64) ([]byte, error) {
		dim, _ := dimension(a, 1)
		if n < 0 || n > int64(dim.Len) {
			return nil, pgerr.New(pgerr.ArraySubscriptError, "number of elements to trim must be between 0 and %d", dim.Len)
		}
		return s.appendSlice(dst, a, []types.Datum{{Int: int64(dim.Lower)}, {Int: int64(dim.Upper()) - n}})
	})
}

func arrayToString(c *Call) rowFunc {
	format := types.TextFormatter(elementOf(c.Args[0]), &c.Env.Context)
	return func(buf []byte, args []types.Datum) (types.Datum, []byte, error) {
		if args[0].Null || args[1].Null {
			return types.Null, buf, nil
		}
		var before []byte
		for a, i := types.Array(args[0].Bytes), 0; i < a.Len() && len(buf) <= MaxResult; i++ {
			if d := a.At(i); !d.Null {
				buf, before = format(append(buf, before...), d), args[1].Bytes
			} else if len(args) > 2 && !args[2].Null {
				buf, before = append(append(buf, before...), args[2].Bytes...), args[1].Bytes
			}
		}
		return built(buf, nil)
	}
}
