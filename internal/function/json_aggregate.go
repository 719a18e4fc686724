package function

import (
	"pghbase/internal/types"
	"pghbase/internal/vector"
)

func init() {
	for _, t := range jsonTypes {
		name, pair := t.oid.Name(), `{ "n" : 1, "n" : 2, "n" : null, "n" : 6 }`
		if t.oid == tJSONB {
			pair = `{"n": 6}`
		}
		register(aggregates,
			aggregate(name+"_agg", sig(AnyElement), t.oid, collectJSON, "A JSON array of the values, nulls included.",
				over(name+"_agg(x)", "int4"), "[1, 2, null, 6]").calledOnNull().stable(),
			aggregate(name+"_object_agg", sig(Any, Any), t.oid, collectJSON, "A JSON object of the keys and values.",
				over(name+"_object_agg('n', x)", "int4"), pair).calledOnNull().stable())
	}
}

// collectJSON gathers the text of an array's elements or, given keys too, of an object's members.
func collectJSON(c *Call) Accumulator {
	e, opening, closing := newJSONEncoder(c), "[", "]"
	if len(c.Args) == 2 {
		opening, closing = "{ ", " }"
	}
	comma, commaAndBreak := []byte(", "), []byte(", \n ")
	var text []byte
	r := joinStrings(c).(*reducer[joined])
	r.add = func(s *joined, args []*vector.Vector, i int32) (err error) {
		first, separator := args[0].Get(int(i)), comma
		switch {
		case len(args) == 1:
			if text = e.appendValue(text[:0], c.Args[0], first); !first.Null && isComposite(c.Args[0]) {
				separator = commaAndBreak
			}
		case first.Null:
			return jsonRefusal("field name must not be null")
		default:
			if text, err = e.appendMember(text[:0], c.Args, first, args[1].Get(int(i))); err != nil {
				return err
			}
		}
		return s.add(separator, text)
	}
	r.result = func(buf []byte, s *joined) (types.Datum, []byte, error) {
		if !s.some {
			return types.Null, buf, nil
		}
		return jsonResult(c, append(append(append(buf, opening...), s.text[s.start:]...), closing...))
	}
	return r
}
