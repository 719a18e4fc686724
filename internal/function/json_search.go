package function

import (
	"bytes"

	"pghbase/internal/types"
	"pghbase/internal/types/jsonb"
)

func init() {
	const object = `'{"a": 1, "b": [2, 3]}'::jsonb`
	register(jsonTitle,
		operator("@>", sig(tJSONB, tJSONB), tBool, predicate(jsonbContains), "Whether the first has all that the second has.",
			object+` @> '{"b": [3]}'`, "t"),
		operator("<@", sig(tJSONB, tJSONB), tBool, predicate(func(a, b []byte) bool { return jsonbContains(b, a) }),
			"Whether the second has all that the first has.", `'{"a": 2}' <@ `+object, "f"),
		operator("?", sig(tJSONB, tText), tBool, predicate(jsonbHas), "Whether the text is a key, or a string in the array.", object+" ? 'b'", "t"),
		operator("?|", sig(tJSONB, tTextArray), tBool, predicate(func(v, keys []byte) bool { return someKey(v, keys, true) }),
			"Whether any of them is.", object+" ?| '{b,c}'", "t"),
		operator("?&", sig(tJSONB, tTextArray), tBool, predicate(func(v, keys []byte) bool { return !someKey(v, keys, false) }),
			"Whether all of them are.", object+" ?& '{b,c}'", "f"),
	)
}

func jsonbContains(a, b []byte) bool {
	if outer, inner := jsonb.Value(a), jsonb.Value(b); outer.Kind() == jsonb.Array && inner.Kind().Scalar() {
		return someElementContains(outer, inner)
	}
	return valueContains(a, b)
}

func valueContains(a, b jsonb.Value) bool {
	if a.Kind() != b.Kind() || a.Kind().Scalar() {
		return jsonb.Compare(a, b) == 0
	}
	for i := range b.Len() {
		key, wanted := b.Member(i)
		if a.Kind() == jsonb.Array {
			if !someElementContains(a, wanted) {
				return false
			}
		} else if found := a.Get(key); found == nil || !valueContains(found, wanted) {
			return false
		}
	}
	return true
}

func someElementContains(a, b jsonb.Value) bool {
	for i := range a.Len() {
		if valueContains(a.At(i), b) {
			return true
		}
	}
	return false
}

func jsonbHas(b, key []byte) bool {
	v := jsonb.Value(b)
	if v.Kind() != jsonb.Array {
		return v.Get(key) != nil || isJSONString(v, key)
	}
	for i := range v.Len() {
		if isJSONString(v.At(i), key) {
			return true
		}
	}
	return false
}

func isJSONString(v jsonb.Value, text []byte) bool {
	return v.Kind() == jsonb.String && bytes.Equal(v.Payload(), text)
}

// someKey reports whether any of the keys that are not null is present, or else absent.
func someKey(v []byte, keys types.Array, present bool) bool {
	for i := range keys.Len() {
		if key := keys.At(i); !key.Null && jsonbHas(v, key.Bytes) == present {
			return true
		}
	}
	return false
}
