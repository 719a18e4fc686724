package function

import (
	"bytes"
	"math"

	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/internal/types/ascii"
	"pghbase/internal/types/jsonb"
)

const (
	jsonTitle = "JSON"
	tJSON     = types.JSON
	tJSONB    = types.JSONB
)

// jsonType is how to take apart a json or a jsonb, so that each function is written once for both.
type jsonType struct {
	oid  types.OID
	kind func(v []byte) jsonb.Kind
	// length, field and element apply to the right kind. The last two give nil for none.
	length  func(v []byte) int
	field   func(v, key []byte) ([]byte, error)
	element func(v []byte, i int) []byte
	// appendText appends a string's contents, and any other value as JSON.
	appendText func(dst, v []byte) ([]byte, error)
	// members returns an iterator, which gives a nil value at the end.
	members func(v []byte) func() (key, value []byte, err error)
}

var jsonTypes = []jsonType{
	{
		oid: tJSON, kind: jsonb.TextKind, length: jsonTextLength, field: jsonTextField, element: jsonTextElement,
		appendText: appendJSONContents, members: jsonTextMembers,
	},
	{
		oid:        tJSONB,
		kind:       func(v []byte) jsonb.Kind { return jsonb.Value(v).Kind() },
		length:     func(v []byte) int { return jsonb.Value(v).Len() },
		field:      func(v, key []byte) ([]byte, error) { return jsonb.Value(v).Get(key), nil },
		element:    jsonbElement,
		appendText: appendJSONBContents, members: jsonbMembers,
	},
}

func (t jsonType) literal(text string) string { return "'" + text + "'::" + t.oid.Name() }

func jsonRefusal(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, format, args...)
}

func init() {
	for _, t := range jsonTypes {
		name, object, array := t.oid.Name(), t.literal(`{"a": {"b": "x"}}`), t.literal(`[1, "x"]`)
		byPath := func(args []types.Datum) ([]byte, error) {
			path := types.Array(args[1].Bytes)
			return t.follow(args[0].Bytes, path.Len(), path.At)
		}
		bySteps := func(args []types.Datum) ([]byte, error) {
			return t.follow(args[0].Bytes, len(args)-1, func(i int) types.Datum { return args[i+1] })
		}
		for _, as := range []struct {
			ret                       types.OID
			arrow, suffix, doc, quote string
		}{{t.oid, ">", "", ".", `"`}, {tText, ">>", "_text", ", as text.", ""}} {
			x := as.quote + "x" + as.quote
			register(jsonTitle,
				operator("-"+as.arrow, sig(t.oid, tText), as.ret, t.getting(t.byKey), "The value of a key"+as.doc, object+" -> 'a' -"+as.arrow+" 'b'", x),
				operator("-"+as.arrow, sig(t.oid, tInt4), as.ret, t.getting(t.byIndex), "An element, from 0 or back from -1"+as.doc, array+" -"+as.arrow+" 1", x),
				operator("#"+as.arrow, sig(t.oid, tTextArray), as.ret, t.getting(byPath), "The value at a path"+as.doc, object+" #"+as.arrow+" '{a,b}'", x),
				scalar(name+"_extract_path"+as.suffix, sig(t.oid, tText), as.ret, t.getting(bySteps), "The value at a path"+as.doc,
					name+"_extract_path"+as.suffix+"("+object+", 'a', 'b')", x).variadic())
		}
		register(jsonTitle,
			scalar(name+"_typeof", sig(t.oid), tText, appendPure(func(dst, v []byte) []byte { return append(dst, t.kind(v).String()...) }),
				"One of object, array, string, number, boolean and null.", name+"_typeof("+array+")", "array"),
			scalar(name+"_array_length", sig(t.oid), tInt4, unary(t.arrayLength), "The number of elements.", name+"_array_length("+array+")", "2"))
	}
}

// getting makes the kernel that gives what find finds, as JSON or as text.
func (t jsonType) getting(find func(args []types.Datum) ([]byte, error)) kernelMaker {
	return rowwise(func(c *Call) rowFunc {
		return func(buf []byte, args []types.Datum) (types.Datum, []byte, error) {
			v, err := find(args)
			if err != nil || v == nil {
				return types.Null, buf, err
			}
			return t.result(buf, v, c.Ret.OID == tText)
		}
	})
}

func (t jsonType) result(buf, v []byte, asText bool) (types.Datum, []byte, error) {
	switch {
	case !asText:
		return types.Datum{Bytes: v}, buf, nil
	case t.kind(v) == jsonb.Null:
		return types.Null, buf, nil
	}
	return built(t.appendText(buf, v))
}

func (t jsonType) byKey(args []types.Datum) ([]byte, error) {
	if t.kind(args[0].Bytes) != jsonb.Object {
		return nil, nil
	}
	return t.field(args[0].Bytes, args[1].Bytes)
}

func (t jsonType) byIndex(args []types.Datum) ([]byte, error) {
	switch v, i := args[0].Bytes, int(args[1].Int); {
	case t.kind(v) == jsonb.Array:
		return t.element(v, i), nil
	case t.oid == tJSONB && t.kind(v).Scalar() && (i == 0 || i == -1):
		return v, nil // PostgreSQL holds a lone scalar as an array of one
	}
	return nil, nil
}

func (t jsonType) follow(v []byte, n int, step func(int) types.Datum) (_ []byte, err error) {
	if n == 0 && t.oid == tJSON {
		return jsonb.Trim(v), nil
	}
	for i := 0; i < n && v != nil && err == nil; i++ {
		s, kind := step(i), t.kind(v)
		if index, ok := pathIndex(s.Bytes); ok && kind == jsonb.Array {
			v = t.element(v, index)
		} else if !s.Null && kind == jsonb.Object {
			v, err = t.field(v, s.Bytes)
		} else {
			v = nil
		}
	}
	return v, err
}

func pathIndex(step []byte) (int, bool) {
	n, rest, ok := ascii.CutInt(ascii.TrimLeftSpace(step))
	return int(n), ok && len(rest) == 0 && n >= math.MinInt32 && n <= math.MaxInt32
}

func (t jsonType) arrayLength(v []byte) (int64, error) {
	switch kind := t.kind(v); {
	case kind.Scalar():
		return 0, jsonRefusal("cannot get array length of a scalar")
	case kind == jsonb.Object:
		return 0, jsonRefusal("cannot get array length of a non-array")
	}
	return int64(t.length(v)), nil
}

func jsonbElement(b []byte, i int) []byte {
	v := jsonb.Value(b)
	if i < 0 {
		i += v.Len()
	}
	if i < 0 || i >= v.Len() {
		return nil
	}
	return v.At(i)
}

func appendJSONBContents(dst, b []byte) ([]byte, error) {
	if v := jsonb.Value(b); v.Kind() == jsonb.String {
		return append(dst, v.Payload()...), nil
	}
	return jsonb.AppendText(dst, b), nil
}

func jsonbMembers(b []byte) func() (key, value []byte, err error) {
	v, i := jsonb.Value(b), 0
	return func() (key, value []byte, err error) {
		if i < v.Len() {
			key, value = v.Member(i)
			i++
		}
		return key, value, nil
	}
}

func jsonTextLength(v []byte) (n int) {
	for c := jsonb.Members(v); c.Next(); {
		n++
	}
	return n
}

// jsonTextField gives the last value of a key that is there twice.
func jsonTextField(v, key []byte) (found []byte, _ error) {
	var buf [64]byte
	for c := jsonb.Members(v); c.Next(); {
		name, err := jsonb.AppendUnquoted(buf[:0], c.Key)
		if err != nil {
			return nil, err
		}
		if bytes.Equal(name, key) {
			found = c.Value
		}
	}
	return found, nil
}

func jsonTextElement(v []byte, i int) []byte {
	if i < 0 {
		i += jsonTextLength(v)
	}
	for c := jsonb.Members(v); i >= 0 && c.Next(); i-- {
		if i == 0 {
			return c.Value
		}
	}
	return nil
}

func appendJSONContents(dst, v []byte) ([]byte, error) {
	if v[0] == '"' {
		return jsonb.AppendUnquoted(dst, v)
	}
	return append(dst, v...), nil
}

func jsonTextMembers(v []byte) func() (key, value []byte, err error) {
	c := jsonb.Members(v)
	var key []byte
	return func() (_, value []byte, err error) {
		if !c.Next() {
			return nil, nil, nil
		}
		if c.Key != nil {
			key, err = jsonb.AppendUnquoted(key[:0], c.Key)
		}
		return key, c.Value, err
	}
}
