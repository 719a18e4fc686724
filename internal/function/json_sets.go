package function

import (
	"slices"

	"pghbase/internal/types"
	"pghbase/internal/types/jsonb"
)

func init() {
	for _, t := range jsonTypes {
		name, object, array := t.oid.Name(), t.literal(`{"a": 1, "b": "x"}`), t.literal(`[1, "x"]`)
		keys := name + "_object_keys"
		onArray, onScalar := "cannot call "+keys+" on an array", "cannot call "+keys+" on a scalar"
		register(jsonTitle, setOf(keys, sig(t.oid), tText, t.expanding(jsonb.Object, 0, onArray, onScalar),
			"The keys of an object.", keys+"("+object+")", "a\nb"))
		for _, as := range []struct {
			ret            types.OID
			suffix, doc, x string
		}{{t.oid, "", ".", `"x"`}, {tText, "_text", ", as text.", "x"}} {
			each, elements := name+"_each"+as.suffix, name+"_array_elements"+as.suffix
			notObject := []string{"cannot deconstruct an array as an object", "cannot deconstruct a scalar"}
			notArray := []string{"cannot call " + elements + " on a non-array", "cannot call " + elements + " on a scalar"}
			if t.oid == tJSONB {
				notObject = []string{"cannot call " + each + " on a non-object", "cannot call " + each + " on a non-object"}
				notArray = []string{"cannot extract elements from an object", "cannot extract elements from a scalar"}
			}
			register(jsonTitle,
				setOf(each, sig(t.oid), types.Record, t.expanding(jsonb.Object, as.ret, notObject[0], notObject[1]), "The keys and values of an object"+as.doc,
					"SELECT * FROM "+each+"("+object+")", "a|1\nb|"+as.x).columns(Output{"key", tText}, Output{"value", as.ret}),
				setOf(elements, sig(t.oid), as.ret, t.expanding(jsonb.Array, as.ret, notArray[0], notArray[1]), "The elements of an array"+as.doc,
					elements+"("+array+")", "1\n"+as.x).columns(Output{"value", as.ret}))
		}
	}
}

// expanding makes a row of each member of a container: its key if it has one,
// and its value unless that has no type. The messages refuse the other kinds.
func (t jsonType) expanding(kind jsonb.Kind, valueType types.OID, onContainer, onScalar string) func(*Call) Generator {
	return generate(func(_ *Call, args []types.Datum) (nextRow, error) {
		switch found := t.kind(args[0].Bytes); {
		case found.Scalar():
			return nil, jsonRefusal("%s", onScalar)
		case found != kind:
			return nil, jsonRefusal("%s", onContainer)
		}
		next := t.members(args[0].Bytes)
		var buf []byte
		return func(row []types.Datum) (bool, error) {
			key, v, err := next()
			if v == nil || err != nil {
				return false, err
			}
			if row[0] = (types.Datum{Bytes: key}); valueType != 0 {
				row[len(row)-1], buf, err = t.result(buf[:0], v, valueType == tText)
			}
			return true, err
		}, nil
	})
}

func requireObject(c *Call) rowFunc {
	t := jsonTypes[slices.IndexFunc(jsonTypes, func(t jsonType) bool { return t.oid == c.Ret.OID })]
	return func(buf []byte, args []types.Datum) (types.Datum, []byte, error) {
		if t.kind(args[0].Bytes) != jsonb.Object {
			return types.Null, buf, jsonRefusal("cannot make a record of JSON that is not an object")
		}
		return args[0], buf, nil
	}
}
