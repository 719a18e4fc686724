package function

import (
	"bytes"

	"pghbase/internal/pgerr"
	"pghbase/internal/types"
)

func init() {
	two, three := sig(tText, tText), sig(tText, tText, tText)
	const withNulls = "The same, with a field that equals the third argument as null."
	register(stringsTitle,
		scalar("split_part", sig(tText, tText, tInt4), tText, ternary(splitPart), "The n-th field, from the end if n is negative.",
			"split_part('/api/v1/users', '/', -1)", "users"),
		scalar("string_to_array", two, tTextArray, rowwise(splitToArray), "The fields between delimiters, or the characters if the delimiter is null.",
			"string_to_array('a,-,c', ',')", "{a,-,c}").calledOnNull(),
		scalar("string_to_array", three, tTextArray, rowwise(splitToArray), withNulls, "string_to_array('a,-,c', ',', '-')", "{a,NULL,c}").calledOnNull(),
		setOf("string_to_table", two, tText, generate(splitToRows), "The same fields as rows.", "string_to_table('a,-', ',')", "a\n-").calledOnNull(),
		setOf("string_to_table", three, tText, generate(splitToRows), withNulls, "string_to_table('a,-', ',', '-')", "a\nNULL").calledOnNull(),
	)
}

func splitPart(s, delimiter []byte, n int64) ([]byte, error) {
	if n == 0 {
		return nil, pgerr.New(pgerr.InvalidParameterValue, "field position must not be zero")
	}
	if n < 0 {
		if n += 2; len(delimiter) > 0 {
			n += int64(bytes.Count(s, delimiter))
		}
	}
	fields := splitter{rest: s, delimiter: types.Datum{Bytes: delimiter}, null: types.Null}
	for field, ok := fields.next(); ok; field, ok = fields.next() {
		if n--; n == 0 {
			return field.Bytes, nil
		}
	}
	return nil, nil
}

// splitter walks the fields of a string.
type splitter struct {
	rest            []byte
	delimiter, null types.Datum
	done            bool
}

func newSplitter(args []types.Datum) splitter {
	s := splitter{rest: args[0].Bytes, delimiter: args[1], null: types.Null, done: len(args[0].Bytes) == 0}
	if len(args) > 2 {
		s.null = args[2]
	}
	return s
}

func (s *splitter) next() (field types.Datum, ok bool) {
	switch {
	case s.done:
		return field, false
	case s.delimiter.Null:
		size := charSize(s.rest[0])
		field.Bytes, s.rest, s.done = s.rest[:size], s.rest[size:], size == len(s.rest)
	case len(s.delimiter.Bytes) == 0:
		field.Bytes, s.done = s.rest, true
	default:
		field.Bytes, s.rest, ok = bytes.Cut(s.rest, s.delimiter.Bytes)
		s.done = !ok
	}
	field.Null = !s.null.Null && bytes.Equal(field.Bytes, s.null.Bytes)
	return field, true
}

func splitToArray(*Call) rowFunc {
	var b types.ArrayBuilder
	return func(buf []byte, args []types.Datum) (types.Datum, []byte, error) {
		if args[0].Null {
			return types.Null, buf, nil
		}
		b.Reset(tText.Type())
		fields := newSplitter(args)
		for field, ok := fields.next(); ok; field, ok = fields.next() {
			b.Add(field)
		}
		return built(b.Append(buf))
	}
}

func splitToRows(_ *Call, args []types.Datum) (nextRow, error) {
	fields := newSplitter(args)
	return func(row []types.Datum) (ok bool, _ error) {
		row[0], ok = fields.next()
		return ok, nil
	}, nil
}
