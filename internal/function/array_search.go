package function

import (
	"slices"
	"sort"

	"pghbase/internal/pgerr"
	"pghbase/internal/types"
)

func init() {
	const array, element = AnyCompatibleArray, AnyCompatible
	both, search := sig(AnyArray, AnyArray), sig(array, element)
	const list = "ARRAY['a', 'b', 'a']"
	register(arrays,
		operator("@>", both, tBool, searching(containment{0, true}.test), "Has every element of the second.", list+" @> ARRAY['b', 'a']", "t"),
		operator("<@", both, tBool, searching(containment{1, true}.test), "Has only elements of the second.", list+" <@ ARRAY['a']", "f"),
		operator("&&", both, tBool, searching(containment{0, false}.test), "Has an element of the second.", list+" && ARRAY['b', 'c']", "t"),
		scalar("array_position", search, tInt4, searching(firstPosition), "The first subscript of a value.", "array_position("+list+", 'a')", "1").calledOnNull(),
		scalar("array_position", sig(array, element, tInt4), tInt4, searching(firstPosition), "The same, from a subscript on.",
			"array_position("+list+", 'a', 2)", "3").calledOnNull(),
		scalar("array_positions", search, tInt4Array, searching(allPositions), "Every subscript of a value.", "array_positions("+list+", 'a')", "{1,3}").calledOnNull(),
		scalar("array_remove", search, array, searching(replaceElements), "Without a value.", "array_remove("+list+", 'a')", "{b}").calledOnNull(),
		scalar("array_replace", sig(array, element, element), array, searching(replaceElements), "With one value in place of another.",
			"array_replace("+list+", 'a', 'c')", "{c,b,c}").calledOnNull(),
	)
	register(mathematics, scalar("width_bucket", sig(element, array), tInt4, searching(thresholdBucket),
		"How many of the rising thresholds the value has reached.", "width_bucket(404, ARRAY[200, 400, 500])", "2"))
}

// arraySearch is the state of a function that compares elements.
type arraySearch struct {
	element types.Type
	compare func(a, b types.Datum) int
	builder types.ArrayBuilder
	dims    []types.Dim
	sorted  []types.Datum
}

func searching(f func(s *arraySearch, buf []byte, args []types.Datum) (types.Datum, []byte, error)) kernelMaker {
	return rowwise(func(c *Call) rowFunc {
		s := &arraySearch{element: scalarOf(c.Args[0].OID).Type()}
		if !s.element.Ordered() {
			return func(buf []byte, _ []types.Datum) (types.Datum, []byte, error) {
				return built(buf, pgerr.New(pgerr.UndefinedFunction, "could not identify an equality operator for type %s", s.element))
			}
		}
		s.compare = types.Comparer(s.element)
		return func(buf []byte, args []types.Datum) (types.Datum, []byte, error) {
			if args[0].Null {
				return types.Null, buf, nil
			}
			return f(s, buf, args)
		}
	})
}

// same takes two nulls as equal.
func (s *arraySearch) same(a, b types.Datum) bool {
	return a.Null == b.Null && (a.Null || s.compare(a, b) == 0)
}

// find returns the index of the first element from i on that is d, or -1.
func (s *arraySearch) find(a types.Array, d types.Datum, i int) int {
	for ; i < a.Len(); i++ {
		if s.same(a.At(i), d) {
			return i
		}
	}
	return -1
}

// containment asks whether argument whole has all the elements of the other, or any.
type containment struct {
	whole int
	all   bool
}

// fewElements is how many are quicker to look for one by one than to sort for.
const fewElements = 16

func (c containment) test(s *arraySearch, buf []byte, args []types.Datum) (types.Datum, []byte, error) {
	whole, part := types.Array(args[c.whole].Bytes), types.Array(args[1-c.whole].Bytes)
	sorted := min(whole.Len(), part.Len()) > fewElements
	if sorted {
		s.sorted = s.sorted[:0]
		for i := range whole.Len() {
			if d := whole.At(i); !d.Null {
				s.sorted = append(s.sorted, d)
			}
		}
		slices.SortFunc(s.sorted, s.compare)
	}
	for i := range part.Len() {
		found := false
		if d := part.At(i); !d.Null && sorted {
			_, found = slices.BinarySearchFunc(s.sorted, d, s.compare)
		} else if !d.Null {
			found = s.find(whole, d, 0) >= 0
		}
		if found != c.all {
			return types.Datum{Int: truth(found)}, buf, nil
		}
	}
	return types.Datum{Int: truth(c.all)}, buf, nil
}

// listStart returns the first subscript of an array that may be searched by subscript.
func listStart(a types.Array) (int64, error) {
	if a.NDims() > 1 {
		return 0, pgerr.New(pgerr.FeatureNotSupported, "searching for elements in multidimensional arrays is not supported")
	}
	dim, _ := dimension(a, 1)
	return int64(dim.Lower), nil
}

func firstPosition(s *arraySearch, buf []byte, args []types.Datum) (types.Datum, []byte, error) {
	lower, err := listStart(args[0].Bytes)
	from := lower
	if len(args) > 2 && types.Array(args[0].Bytes).Len() > 0 {
		if from = max(args[2].Int, lower); args[2].Null && err == nil {
			err = pgerr.New(pgerr.NullValueNotAllowed, "initial position must not be null")
		}
	}
	i := s.find(args[0].Bytes, args[1], int(from-lower))
	return types.Datum{Null: i < 0, Int: lower + int64(i)}, buf, err
}

func allPositions(s *arraySearch, buf []byte, args []types.Datum) (types.Datum, []byte, error) {
	a := types.Array(args[0].Bytes)
	lower, err := listStart(a)
	if err != nil {
		return built(buf, err)
	}
	s.builder.Reset(tInt4.Type())
	for i := s.find(a, args[1], 0); i >= 0; i = s.find(a, args[1], i+1) {
		s.builder.Add(types.Datum{Int: lower + int64(i)})
	}
	return built(s.builder.Append(buf))
}

// replaceElements removes them if there is no third argument.
func replaceElements(s *arraySearch, buf []byte, args []types.Datum) (types.Datum, []byte, error) {
	a, removing := types.Array(args[0].Bytes), len(args) == 2
	if removing && a.NDims() > 1 {
		return built(buf, pgerr.New(pgerr.FeatureNotSupported, "removing elements from multidimensional arrays is not supported"))
	}
	s.builder.Reset(s.element)
	s.dims = a.AppendDims(s.dims[:0])
	for i := range a.Len() {
		switch d := a.At(i); {
		case !s.same(d, args[1]):
			s.builder.Add(d)
		case removing:
			s.dims[0].Len--
		default:
			s.builder.Add(args[2])
		}
	}
	return built(s.builder.Append(buf, s.dims...))
}

func thresholdBucket(s *arraySearch, buf []byte, args []types.Datum) (types.Datum, []byte, error) {
	a := types.Array(args[1].Bytes)
	if a.NDims() > 1 {
		return built(buf, pgerr.New(pgerr.ArraySubscriptError, "thresholds must be one-dimensional array"))
	}
	if s.find(a, types.Null, 0) >= 0 {
		return built(buf, pgerr.New(pgerr.NullValueNotAllowed, "thresholds array must not contain NULLs"))
	}
	return types.Datum{Int: int64(sort.Search(a.Len(), func(i int) bool { return s.compare(args[0], a.At(i)) < 0 }))}, buf, nil
}
