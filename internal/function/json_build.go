package function

import (
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/internal/types/jsonb"
)

// jsonMaker appends the JSON text of a call's arguments.
type jsonMaker func(dst []byte, c *Call, e *jsonEncoder, args []types.Datum) ([]byte, error)

func init() {
	for _, t := range jsonTypes {
		name, pair := t.oid.Name(), `{"a" : "1"}`
		if t.oid == tJSONB {
			pair = `{"a": "1"}`
		}
		register(jsonTitle,
			scalar("to_"+name, sig(AnyElement), t.oid, makingJSON(valueToJSON), "Any value as JSON. A row becomes an object.",
				"to_"+name+"(timestamp '2024-02-29 13:47')", `"2024-02-29T13:47:00"`).stable(),
			scalar(name+"_build_array", nil, t.oid, makingJSON(buildJSONArray), "An empty array.", name+"_build_array()", "[]"),
			scalar(name+"_build_array", sig(Any), t.oid, makingJSON(buildJSONArray), "An array of the arguments.",
				name+"_build_array(1, 'x', NULL)", `[1, "x", null]`).variadic().calledOnNull().stable(),
			scalar(name+"_build_object", nil, t.oid, makingJSON(buildJSONObject), "An empty object.", name+"_build_object()", "{}"),
			scalar(name+"_build_object", sig(Any), t.oid, makingJSON(buildJSONObject), "An object of keys and values in turn.",
				name+"_build_object('a', '1')", pair).variadic().calledOnNull().stable(),
			scalar(name+"_object", sig(tTextArray), t.oid, makingJSON(jsonObjectOfArrays), "An object of an array of keys and values in turn.",
				"pg_catalog."+name+"_object('{a,1}')", pair),
			scalar(name+"_object", sig(tTextArray, tTextArray), t.oid, makingJSON(jsonObjectOfArrays), "An object of an array of keys and one of values.",
				"pg_catalog."+name+"_object('{a}', '{1}')", pair))
	}
	const prettyDoc = "The same, with line breaks between the outermost members if asked."
	composite := makingJSON(compositeToJSON)
	register(jsonTitle,
		scalar("array_to_json", sig(AnyArray), tJSON, composite, "An array as JSON.", "array_to_json(ARRAY[1, 2])", "[1,2]").stable(),
		scalar("array_to_json", sig(AnyArray, tBool), tJSON, composite, prettyDoc, "array_to_json(ARRAY[1, 2], false)", "[1,2]").stable(),
		scalar("row_to_json", sig(types.Record), tJSON, composite, "A row as an object.", "row_to_json(ROW(1, 2))", `{"f1":1,"f2":2}`).stable(),
		scalar("row_to_json", sig(types.Record, tBool), tJSON, composite, prettyDoc, "row_to_json(ROW(1), false)", `{"f1":1}`).stable(),
	)
}

func makingJSON(build jsonMaker) kernelMaker {
	return rowwise(func(c *Call) rowFunc {
		e := newJSONEncoder(c)
		return func(buf []byte, args []types.Datum) (types.Datum, []byte, error) {
			buf, err := build(buf, c, e, args)
			if err != nil {
				return built(buf, err)
			}
			return jsonResult(c, buf)
		}
	})
}

// jsonResult makes the call's result of JSON text, which is its buffer too.
func jsonResult(c *Call, text []byte) (types.Datum, []byte, error) {
	if c.Ret.OID == tJSON {
		return built(text, nil)
	}
	buf, err := jsonb.Parse(text, text)
	return types.Datum{Bytes: buf[len(text):]}, buf, err
}

func valueToJSON(dst []byte, c *Call, e *jsonEncoder, args []types.Datum) ([]byte, error) {
	return e.appendValue(dst, c.Args[0], args[0]), nil
}

func compositeToJSON(dst []byte, c *Call, e *jsonEncoder, args []types.Datum) ([]byte, error) {
	separator := ","
	if len(args) > 1 && args[1].Int != 0 {
		separator = ",\n "
	}
	return e.appendComposite(dst, c.Args[0], args[0].Bytes, separator), nil
}

// appendJSONList appends n members between the two brackets.
func appendJSONList(dst []byte, brackets string, n int, member func(dst []byte, i int) ([]byte, error)) (_ []byte, err error) {
	dst = append(dst, brackets[0])
	for i := 0; i < n && err == nil; i++ {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		if dst, err = member(dst, i); err == nil {
			err = checkResult(int64(len(dst)))
		}
	}
	return append(dst, brackets[1]), err
}

func buildJSONArray(dst []byte, c *Call, e *jsonEncoder, args []types.Datum) ([]byte, error) {
	return appendJSONList(dst, "[]", len(args), func(dst []byte, i int) ([]byte, error) { return e.appendValue(dst, c.Args[i], args[i]), nil })
}

func buildJSONObject(dst []byte, c *Call, e *jsonEncoder, args []types.Datum) ([]byte, error) {
	if len(args)%2 != 0 {
		return dst, jsonRefusal("argument list must have even number of elements").
			WithHint("The arguments of %s_build_object() must consist of alternating keys and values.", c.Ret.OID.Name())
	}
	return appendJSONList(dst, "{}", len(args)/2, func(dst []byte, i int) ([]byte, error) {
		switch k := 2 * i; {
		case !args[k].Null:
			return e.appendMember(dst, c.Args[k:], args[k], args[k+1])
		case c.Ret.OID == tJSONB:
			return dst, jsonRefusal("argument %d: key must not be null", k+1)
		default:
			return dst, jsonRefusal("argument %d cannot be null", k+1).WithHint("Object keys should be text.")
		}
	})
}

var (
	errJSONSubscripts = pgerr.New(pgerr.ArraySubscriptError, "wrong number of array subscripts")
	textPair          = []types.Type{tText.Type(), tText.Type()}
)

func jsonObjectOfArrays(dst []byte, _ *Call, e *jsonEncoder, args []types.Datum) ([]byte, error) {
	keys, items, stride := types.Array(args[0].Bytes), types.Array(args[len(args)-1].Bytes), 3-len(args)
	switch {
	case keys.NDims() > stride || keys.NDims() != items.NDims():
		return dst, errJSONSubscripts
	case keys.Len() != items.Len():
		return dst, pgerr.New(pgerr.ArraySubscriptError, "mismatched array dimensions")
	case keys.NDims() == 2 && keys.Dim(1).Len != 2:
		return dst, pgerr.New(pgerr.ArraySubscriptError, "array must have two columns")
	case keys.Len()%stride != 0:
		return dst, pgerr.New(pgerr.ArraySubscriptError, "array must have even number of elements")
	}
	return appendJSONList(dst, "{}", keys.Len()/stride, func(dst []byte, i int) ([]byte, error) {
		if key := keys.At(stride * i); !key.Null {
			return e.appendMember(dst, textPair, key, items.At(stride*i+stride-1))
		}
		return dst, pgerr.New(pgerr.NullValueNotAllowed, "null value not allowed for object key")
	})
}
