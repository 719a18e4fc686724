package vector

import (
	"fmt"
	"slices"
	"testing"

	"pghbase/internal/types"
	"pghbase/internal/types/numeric"
)

func text(values ...string) *Vector {
	v := New(types.Text.Type())
	v.Reset(len(values))
	for i, s := range values {
		v.Bytes[i] = []byte(s)
	}
	return v
}

// stored reads a vector as code that knows of no compact form does.
func stored(v *Vector, sel []int32) (values []string) {
	for _, i := range sel {
		switch {
		case v.Nulls[i]:
			values = append(values, "null")
		case v.Type.Kind() == types.KindInt:
			values = append(values, fmt.Sprint(v.Ints[i]))
		case v.Type.OID == types.Numeric:
			units, scale, _ := numeric.Small(v.Bytes[i])
			values = append(values, fmt.Sprint(units, "e-", scale))
		default:
			values = append(values, string(v.Bytes[i]))
		}
	}
	return values
}

func TestEveryFormReadsAsItsValues(t *testing.T) {
	nulls := []bool{false, false, true, false}
	for name, c := range map[string]struct {
		of     types.OID
		column Column
		want   []string
	}{
		"ints":    {types.Int8, Column{Nulls: nulls, Ints: []int64{9, 1, 0, 3}}, []string{"1", "null", "3"}},
		"coded":   {types.Text, Column{Nulls: nulls, Dict: text("a", "b"), Codes: []uint16{0, 1, 0, 0}}, []string{"b", "null", "a"}},
		"spanned": {types.Text, Column{Nulls: nulls, Data: []byte("abcde"), Starts: []uint32{0, 1, 3, 3, 5}}, []string{"bc", "null", "de"}},
		"scaled":  {types.Numeric, Column{Nulls: nulls, Ints: []int64{9, 150, 0, -3}, Scale: 2}, []string{"150e-2", "null", "-3e-2"}},
	} {
		t.Run(name, func(t *testing.T) {
			v, other, all := New(c.of.Type()), New(c.of.Type()), All(3)
			check := func(step string, got *Vector, sel []int32, want ...string) {
				t.Helper()
				if values := stored(got, sel); !slices.Equal(values, want) {
					t.Errorf("%s: got %q, want %q", step, values, want)
				}
			}
			view := func() *Vector { v.View(&c.column, 1, 4); return v }
			first, null, last := c.want[0], c.want[1], c.want[2]

			view().Expand([]int32{2})
			check("expanded in part", v, []int32{2}, last)
			other.Gather(view(), []int32{2, 1, 0})
			check("gathered", other, all, last, null, first)
			other.Take(view(), []int32{2, 2, 1})
			other.Expand(all)
			check("taken", other, all, last, last, null)
			other.Append(view(), []int32{0})
			check("appended to", other, All(4), last, last, null, first)
			held := New(v.Type)
			held.Hold(view(), []int32{2, 1})
			held.Hold(view(), []int32{0})
			other.Refer(held, []int32{2, 1, 0})
			other.Expand(all)
			check("held and referred to", other, all, first, null, last)

			view().Set(0, v.Get(2))
			check("set", v, all, last, null, last)
			if v.Dict() != nil {
				t.Error("codes outlived a change")
			}
			view().Fill(3, other.Get(2))
			check("reused", v, all, last, last, last)
			view().Expand(all)
			check("the column afterwards", v, all, c.want...)
		})
	}
}
