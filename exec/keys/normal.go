// Package keys compares, hashes and partitions rows by some of their columns.
//
// Keys are first made normal: integers or bytes that are equal and ordered just
// as the SQL values are. Everything else here, and the sorter, sees only those.
// Nulls equal each other; a join that thinks otherwise leaves them out.
package keys

import (
	"bytes"
	"cmp"
	"math"

	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// IsNormal reports whether values of a type are normal as they are.
func IsNormal(t types.Type) bool { return t.Kind() == types.KindInt || t.Bytewise() }

// NormalType is the type of the normal form of t's values.
func NormalType(t types.Type) types.Type {
	switch {
	case IsNormal(t):
		return t
	case t.Kind() == types.KindFloat:
		return types.Int8.Type()
	}
	return types.Bytea.Type()
}

// Normalizer makes columns normal. One goroutine uses it.
type Normalizer struct {
	columns []normalColumn
	out     []*vector.Vector
	scratch []byte
}

// normalColumn has no buffer if the column is normal as it is.
type normalColumn struct {
	buffer *vector.Vector
	format types.Formatter
}

// NewNormalizer returns a normalizer for columns of these types.
func NewNormalizer(columns []types.Type) *Normalizer {
	n := &Normalizer{columns: make([]normalColumn, len(columns)), out: make([]*vector.Vector, len(columns))}
	for i, t := range columns {
		if !IsNormal(t) {
			n.columns[i] = normalColumn{vector.New(NormalType(t)), types.KeyFormatter(t)}
		}
	}
	return n
}

// Normal returns the normal columns, valid until the next call and for as long as cols are.
func (n *Normalizer) Normal(cols []*vector.Vector, sel []int32) []*vector.Vector {
	for i, c := range n.columns {
		cols[i].Expand(sel)
		n.out[i] = cols[i]
		if c.buffer != nil {
			n.out[i] = c.buffer
			n.convert(c, cols[i], sel)
		}
	}
	return n.out
}

func (n *Normalizer) convert(c normalColumn, v *vector.Vector, sel []int32) {
	c.buffer.Reset(vector.Span(sel))
	floats := v.Type.Kind() == types.KindFloat
	for _, i := range sel {
		switch {
		case v.Nulls[i]:
			c.buffer.SetNull(int(i))
		case floats:
			c.buffer.Ints[i] = normalFloat(v.Floats[i])
		default:
			n.scratch = c.format(n.scratch[:0], types.Datum{Bytes: v.Bytes[i]})
			c.buffer.Bytes[i] = c.buffer.Keep(n.scratch)
		}
	}
}

// normalFloat makes the zeros equal, and every NaN the greatest value.
func normalFloat(x float64) int64 {
	if math.IsNaN(x) {
		return math.MaxInt64
	}
	magnitude := int64(math.Float64bits(math.Abs(x)))
	if x < 0 {
		return -magnitude
	}
	return magnitude
}

// Compare orders two normal values. Nulls come last.
func Compare(a *vector.Vector, i int32, b *vector.Vector, j int32) int {
	switch aNull, bNull := a.Nulls[i], b.Nulls[j]; {
	case aNull && bNull:
		return 0
	case aNull:
		return 1
	case bNull:
		return -1
	case len(a.Ints) > 0:
		return cmp.Compare(a.Ints[i], b.Ints[j])
	}
	return bytes.Compare(a.Bytes[i], b.Bytes[j])
}

// CompareRows orders two rows of normal columns.
func CompareRows(a []*vector.Vector, i int32, b []*vector.Vector, j int32) int {
	for k, v := range a {
		if c := Compare(v, i, b[k], j); c != 0 {
			return c
		}
	}
	return 0
}

// Remember copies one row of cols to position 0 of *row, which it makes if need be.
func Remember(row *[]*vector.Vector, cols []*vector.Vector, position int32) {
	for len(*row) < len(cols) {
		*row = append(*row, vector.New(cols[len(*row)].Type))
	}
	for i, v := range *row {
		v.Reset(1)
		v.Set(0, cols[i].Get(int(position)))
	}
}
