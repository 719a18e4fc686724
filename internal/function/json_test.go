package function

import (
	"testing"

	"pghbase/internal/types"
	"pghbase/internal/types/oracle"
)

func TestJSONFunctionsAgreeWithPostgres(t *testing.T) {
	x := newCrossCheck(t, "Asia/Kolkata")
	for range 400 {
		step := func() string { return x.word(`a a b aa "" 0 0 1 -1 5 -5 NULL`) }
		path := typedText{tTextArray, "{" + x.pick("", step(), step(), step()+","+step()) + "}"}
		key, index := typedText{tText, x.pick("a", "b", "aa", "")}, typedText{tInt4, x.word("0 1 -1 3 -4")}
		for _, oid := range sig(tJSON, tJSONB) {
			v := typedText{oid, oracle.JSON(x.r, 3)}
			x.call(x.word("-> ->>"), v, key)
			x.call(x.word("-> ->>"), v, index)
			x.call(oid.Name()+x.word("_typeof _array_length _strip_nulls"), v)
			x.call(oid.Name()+x.word("_object_keys _each _each_text _array_elements _array_elements_text"), v)
			x.call("::"+(tJSON+tJSONB-oid).Name(), v)
			// On a path, PostgreSQL's json may look inside a key that a later one overrides.
			v.text = x.cases[len(x.cases)-1].Got
			x.call(x.word("#> #>>"), v, path)
			x.call(oid.Name()+x.word("_extract_path _extract_path_text"), v, key, typedText{tText, "0"})
		}
		a, b := typedText{tJSONB, oracle.JSON(x.r, 3)}, typedText{tJSONB, oracle.JSON(x.r, 2)}
		x.call("@>", a, b)
		x.call("<@", b, a)
		x.call("||", a, b)
		x.call(x.word("? -"), a, key)
		x.call("-", a, index)
		x.call(x.word("?| ?& -"), a, path)
		x.call("#-", a, path)
		x.call(x.word("jsonb_set jsonb_insert"), a, path, b, typedText{tBool, x.word("t f")})
		x.call(x.word("jsonb_pretty ::int2 ::numeric ::float8 ::bool"), a)
	}
}

func TestJSONBuildersAgreeWithPostgres(t *testing.T) {
	x := newCrossCheck(t, "Asia/Kolkata")
	values := []typedText{
		{tText, "a\"\\\n\x01é/"}, {tText, "NULL"}, {tBool, "t"}, {tInt8, "-5"}, {tFloat8, "1e30"}, {tFloat4, "NaN"}, {tNumeric, "1.50"},
		{tNumeric, "-inf"}, {tDate, "0044-03-15 BC"}, {tTimestamp, "2024-01-02 03:04:05.6"}, {tTimestamptz, "2024-01-02 03:04"},
		{tTimestamptz, "infinity"}, {tInterval, "1 day"}, {tBytea, "ab"}, {types.Bpchar, "a "}, {tJSON, `{"b":1, "a":2}`}, {tJSONB, `{"b":1,"a":2}`},
		{tInt4Array, "{{1,2},{3,NULL}}"}, {tTextArray, "{}"}, {tTextArray, "{a,b}"},
	}
	arrays := []string{"{}", "{a}", "{a,1}", "{a,NULL}", "{NULL,1}", "{{a,1},{b,2}}", "{{a,1,2}}", "{{{a,1}}}"}
	for _, name := range []string{"json", "jsonb"} {
		for _, a := range values {
			b := values[x.r.IntN(len(values))]
			x.call("to_"+name, a)
			x.call(name+"_build_array", a, b)
			x.call(name+"_build_object", a, b)
		}
		x.call(name+"_build_object", values[0])
		for _, a := range arrays {
			x.call(name+"_object", typedText{tTextArray, a})
			x.call(name+"_object", typedText{tTextArray, a}, typedText{tTextArray, x.pick(arrays...)})
			x.call("array_to_json", typedText{tTextArray, a}, typedText{tBool, "t"})
		}
	}
}
