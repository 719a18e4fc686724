package system

import (
	"fmt"
	"reflect"
	"strconv"
	"time"

	"pghbase/internal/types"
)

// datum converts one of the values that Add takes. Any other is a bug.
func datum(t types.Type, value any) types.Datum {
	switch v := value.(type) {
	case nil:
		return types.Null
	case types.Datum:
		return v
	case time.Time:
		return types.Datum{Null: v.IsZero(), Int: types.FromTime(v)}
	}
	switch v := reflect.ValueOf(value); {
	case v.Kind() == reflect.String:
		return fromText(t, v.String())
	case v.Kind() == reflect.Bool:
		return fromBool(t, v.Bool())
	case v.CanInt():
		return fromInt(t, v.Int())
	case v.CanUint():
		return fromInt(t, int64(v.Uint()))
	case v.CanFloat() && t.OID == types.Float4:
		return types.Datum{Float: float64(float32(v.Float()))}
	case v.CanFloat():
		return types.Datum{Float: v.Float()}
	case v.Kind() == reflect.Slice:
		return fromSlice(t, v)
	}
	panic(fmt.Sprintf("a %T is no value of type %s", value, t))
}

func fromText(t types.Type, text string) types.Datum {
	if t.Bytewise() && t.OID != types.Inet && t.OID != types.CIDR && t.OID != types.UUID || t.OID == types.AnyArray {
		return types.Datum{Bytes: []byte(text)}
	}
	d, _, err := types.TextParser(t, nil)(nil, []byte(text))
	if err != nil {
		panic(err)
	}
	return d
}

func fromBool(t types.Type, b bool) types.Datum {
	switch {
	case t.OID != types.Bool && b:
		return fromText(t, "YES")
	case t.OID != types.Bool:
		return fromText(t, "NO")
	case b:
		return types.Datum{Int: 1}
	}
	return types.Datum{}
}

func fromInt(t types.Type, n int64) types.Datum {
	switch {
	case t.Kind() == types.KindInt:
		return types.Datum{Int: n}
	case t.OID == types.Char:
		return types.Datum{Bytes: types.AppendChar(nil, byte(n))}
	}
	return fromText(t, strconv.FormatInt(n, 10))
}

func fromSlice(t types.Type, list reflect.Value) types.Datum {
	element, isArray := t.Element()
	switch {
	case list.IsNil() && !t.OID.IsVector():
		return types.Null
	case !isArray:
		return types.Datum{Bytes: list.Bytes()}
	}
	var b types.ArrayBuilder
	b.Reset(element)
	for i := range list.Len() {
		b.Add(datum(element, list.Index(i).Interface()))
	}
	dim := types.Dim{Len: int32(list.Len()), Lower: 1}
	if t.OID.IsVector() {
		dim.Lower = 0
	}
	array, err := b.Append(nil, dim)
	if err != nil {
		panic(err)
	}
	return types.Datum{Bytes: array}
}

// NullIfZero returns nil for the zero value, such as an empty string, and else the value.
func NullIfZero[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}
