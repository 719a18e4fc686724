package function

import (
	"pghbase/internal/types"
	"pghbase/internal/types/jsonb"
	"pghbase/internal/types/numeric"
)

func init() {
	registerCast(tJSON, tJSONB, Assignment, appendUnary(jsonb.Parse))
	registerCast(tJSONB, tJSON, Assignment, appendPure(func(dst, v []byte) []byte { return jsonb.AppendText(dst, v) }))
	registerCast(tJSONB, tBool, Explicit, unary(func(b []byte) (int64, error) {
		if kind := jsonb.Value(b).Kind(); kind == jsonb.True || kind == jsonb.False {
			return truth(kind == jsonb.True), nil
		}
		return 0, cannotCastJSON(b, tBool)
	}))
	registerJSONNumberCast(tNumeric, func(v []byte) ([]byte, error) { return v, nil })
	registerJSONNumberCast(tFloat4, func(v []byte) (float64, error) { return numeric.Float(v, 32) })
	registerJSONNumberCast(tFloat8, func(v []byte) (float64, error) { return numeric.Float(v, 64) })
	for _, t := range intTypes {
		registerJSONNumberCast(t.oid, t.fromNumeric)
	}
}

func registerJSONNumberCast[R value](to types.OID, fromNumeric func([]byte) (R, error)) {
	registerCast(tJSONB, to, Explicit, unary(func(b []byte) (none R, _ error) {
		if v := jsonb.Value(b); v.Kind() == jsonb.Number {
			return fromNumeric(v.Payload())
		}
		return none, cannotCastJSON(b, to)
	}))
}

func cannotCastJSON(v jsonb.Value, to types.OID) error {
	kind := v.Kind().String()
	if v.Kind() == jsonb.Number {
		kind = "numeric"
	}
	return jsonRefusal("cannot cast jsonb %s to type %s", kind, to.Type())
}
