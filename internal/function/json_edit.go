package function

import (
	"bytes"

	"pghbase/internal/types"
	"pghbase/internal/types/jsonb"
)

func init() {
	const object, array = `'{"a": 1, "b": null}'::jsonb`, `'[1, 2]'::jsonb`
	register(jsonTitle,
		operator("||", sig(tJSONB, tJSONB), tJSONB, editingJSONB(concatJSONB), "Merges two objects, and joins anything else as arrays.",
			object+` || '{"b": 2}'`, `{"a": 1, "b": 2}`),
		operator("-", sig(tJSONB, tText), tJSONB, editingJSONB(deleteJSONKey), "Drops a key, or a string from an array.", object+" - 'b'", `{"a": 1}`),
		operator("-", sig(tJSONB, tTextArray), tJSONB, editingJSONB(deleteJSONKeys), "Drops several.", object+" - ARRAY['a', 'b']", "{}"),
		operator("-", sig(tJSONB, tInt4), tJSONB, editingJSONB(deleteJSONElement), "Drops an element.", array+" - 0", "[2]"),
		scalar("jsonb_strip_nulls", sig(tJSONB), tJSONB, editingJSONB(func(b *jsonb.Builder, args []types.Datum) error {
			stripJSONBNulls(b, args[0].Bytes)
			return nil
		}), "Drops the keys whose values are null, at any depth.", "jsonb_strip_nulls("+object+")", `{"a": 1}`),
		scalar("json_strip_nulls", sig(tJSON), tJSON, appendUnary(func(dst, v []byte) ([]byte, error) {
			if err := jsonb.Validate(v); err != nil { // a built value may nest too deeply
				return dst, err
			}
			return appendWithoutNulls(dst, jsonb.Trim(v))
		}), "Drops the keys whose values are null, at any depth.", `json_strip_nulls('{"a": 1, "b": null}')`, `{"a":1}`),
		scalar("jsonb_pretty", sig(tJSONB), tText, appendUnary(jsonb.AppendPretty),
			"Text with line breaks and indents.", "replace(jsonb_pretty("+array+"), chr(10), '/')", "[/    1,/    2/]"),
	)
}

func editingJSONB(edit func(b *jsonb.Builder, args []types.Datum) error) kernelMaker {
	return rowwise(func(*Call) rowFunc {
		var b jsonb.Builder
		return func(buf []byte, args []types.Datum) (types.Datum, []byte, error) {
			b.Reset(buf)
			if err := edit(&b, args); err != nil {
				return built(buf, err)
			}
			return built(b.Finish())
		}
	})
}

func concatJSONB(b *jsonb.Builder, args []types.Datum) error {
	kind := jsonb.Array
	if jsonb.Value(args[0].Bytes).Kind() == jsonb.Object && jsonb.Value(args[1].Bytes).Kind() == jsonb.Object {
		kind = jsonb.Object
	}
	b.Begin(kind)
	for _, arg := range args {
		if v := jsonb.Value(arg.Bytes); v.Kind() == kind {
			addMembers(b, v, 0, v.Len())
		} else {
			b.Value(v)
		}
	}
	b.End()
	return nil
}

func addMembers(b *jsonb.Builder, v jsonb.Value, from, to int) {
	for i := from; i < to; i++ {
		b.Member(v.Member(i))
	}
}

// dropMembers copies a container without the members that drop picks.
func dropMembers(b *jsonb.Builder, v jsonb.Value, drop func(i int, key []byte, member jsonb.Value) bool) error {
	if v.Kind().Scalar() {
		return jsonRefusal("cannot delete from scalar")
	}
	b.Begin(v.Kind())
	for i := range v.Len() {
		if key, member := v.Member(i); !drop(i, key, member) {
			b.Member(key, member)
		}
	}
	b.End()
	return nil
}

func isNamed(key []byte, member jsonb.Value, name types.Datum) bool {
	return !name.Null && ((key != nil && bytes.Equal(key, name.Bytes)) || (key == nil && isJSONString(member, name.Bytes)))
}

func deleteJSONKey(b *jsonb.Builder, args []types.Datum) error {
	return dropMembers(b, args[0].Bytes, func(_ int, key []byte, member jsonb.Value) bool { return isNamed(key, member, args[1]) })
}

func deleteJSONKeys(b *jsonb.Builder, args []types.Datum) error {
	names := types.Array(args[1].Bytes)
	if names.NDims() > 1 {
		return errJSONSubscripts
	}
	return dropMembers(b, args[0].Bytes, func(_ int, key []byte, member jsonb.Value) bool {
		for i := range names.Len() {
			if isNamed(key, member, names.At(i)) {
				return true
			}
		}
		return false
	})
}

func deleteJSONElement(b *jsonb.Builder, args []types.Datum) error {
	v, index := jsonb.Value(args[0].Bytes), int(args[1].Int)
	if v.Kind() == jsonb.Object {
		return jsonRefusal("cannot delete from object using integer index")
	}
	return dropMembers(b, v, func(i int, _ []byte, _ jsonb.Value) bool { return i == index || i == index+v.Len() })
}

func stripJSONBNulls(b *jsonb.Builder, v jsonb.Value) {
	if v.Kind().Scalar() {
		b.Value(v)
		return
	}
	b.Begin(v.Kind())
	for i := range v.Len() {
		key, member := v.Member(i)
		if key != nil {
			if member.Kind() == jsonb.Null {
				continue
			}
			b.Key(key)
		}
		stripJSONBNulls(b, member)
	}
	b.End()
}

func appendWithoutNulls(dst, v []byte) (_ []byte, err error) {
	switch kind := jsonb.TextKind(v); {
	case kind == jsonb.String:
		var buf [64]byte
		text, err := jsonb.AppendUnquoted(buf[:0], v)
		return jsonb.AppendQuoted(dst, text), err
	case kind.Scalar():
		return append(dst, v...), nil
	}
	dst = append(dst, v[0])
	start := len(dst)
	for c := jsonb.Members(v); err == nil && c.Next(); {
		if c.Key != nil && jsonb.TextKind(c.Value) == jsonb.Null {
			continue
		}
		if len(dst) > start {
			dst = append(dst, ',')
		}
		if c.Key != nil {
			dst, err = appendWithoutNulls(dst, c.Key)
			dst = append(dst, ':')
		}
		if err == nil {
			dst, err = appendWithoutNulls(dst, c.Value)
		}
	}
	return append(dst, v[len(v)-1]), err
}
