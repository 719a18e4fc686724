package function

import (
	"bytes"
	"math"
	"strconv"
	"unicode/utf8"

	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/internal/types/ascii"
	"pghbase/internal/types/numeric"
	"pghbase/internal/vector"
)

func init() {
	const formatDoc = "Fills in a template: %s is text, %I an identifier and %L a literal, each with an optional position and width."
	literal := appendPure(appendLiteral)
	register(stringsTitle,
		scalar("format", sig(tText), tText, rowwise(format), formatDoc, "format('100%%')", "100%").calledOnNull().stable(),
		scalar("format", sig(tText, Any), tText, rowwise(format), formatDoc, "format('%I = %L%3s', 'Key', 'a', 7)", `"Key" = 'a'  7`).
			variadic().calledOnNull().stable(),
		scalar("quote_ident", sig(tText), tText, appendPure(appendIdentifier), "As an identifier of SQL.", "quote_ident('order')", `"order"`),
		scalar("quote_literal", sig(tText), tText, literal, "As a literal of SQL.", "quote_literal('it''s')", "'it''s'"),
		scalar("quote_literal", sig(AnyElement), tText, asText(0, literal), "As a literal of SQL.", "quote_literal(4.5)", "'4.5'").stable(),
		scalar("quote_nullable", sig(tText), tText, quoteNullable(literal), "As a literal of SQL, or the word NULL.", "quote_nullable(NULL) || ';'", "NULL;").calledOnNull(),
		scalar("quote_nullable", sig(AnyElement), tText, quoteNullable(asText(0, literal)), "As a literal of SQL, or the word NULL.",
			"quote_nullable(true)", "'true'").calledOnNull().stable(),
		scalar("pg_size_pretty", sig(tInt8), tText, appendPure(appendSize), "A number of bytes, in a fitting unit.", "pg_size_pretty(52428800::int8)", "50 MB"),
		scalar("pg_size_pretty", sig(tNumeric), tText, appendUnary(appendNumericSize), "A number of bytes, in a fitting unit.", "pg_size_pretty(1e15)", "909 TB"),
	)
}

func appendIdentifier(dst, s []byte) []byte { return append(dst, types.QuoteIdentifier(string(s))...) }

func appendLiteral(dst, s []byte) []byte {
	if bytes.IndexByte(s, '\\') >= 0 {
		dst = append(dst, 'E')
	}
	dst = append(dst, '\'')
	for _, b := range s {
		if dst = append(dst, b); b == '\'' || b == '\\' {
			dst = append(dst, b)
		}
	}
	return append(dst, '\'')
}

var nullWord = []byte("NULL")

func quoteNullable(quote kernelMaker) kernelMaker {
	return func(c *Call) Kernel {
		kernel := quote(c)
		var live []int32
		return func(out *vector.Vector, args []*vector.Vector, sel []int32) error {
			live = live[:0]
			for _, i := range sel {
				if out.Bytes[i] = nullWord; !args[0].Nulls[i] {
					live = append(live, i)
				}
			}
			return kernel(out, args, live)
		}
	}
}

// templateFiller is the state of one call of format.
type templateFiller struct {
	call    *Call
	formats []types.Formatter
	args    []types.Datum
	// rest is what is left of the template, and next is the argument that comes next.
	rest         []byte
	next         int64
	text, quoted []byte
}

func format(c *Call) rowFunc {
	f := &templateFiller{call: c, formats: formatters(c)}
	return func(buf []byte, args []types.Datum) (_ types.Datum, _ []byte, err error) {
		if args[0].Null {
			return types.Null, buf, nil
		}
		f.args, f.rest, f.next = args, args[0].Bytes, 1
		for found := true; found && err == nil; {
			var plain []byte
			plain, f.rest, found = bytes.Cut(f.rest, []byte("%"))
			if buf = append(buf, plain...); found {
				buf, err = f.appendSpecified(buf)
			}
		}
		return built(buf, err)
	}
}

func (f *templateFiller) take(b byte) bool {
	if ascii.Peek(f.rest) != b {
		return false
	}
	f.rest = f.rest[1:]
	return true
}

// number reads any digits. With position, it reads them only if $ follows, and takes that too.
func (f *templateFiller) number(position bool) (int64, error) {
	digits, rest := ascii.CutDigits(f.rest)
	if len(digits) == 0 || position && ascii.Peek(rest) != '$' {
		return 0, nil
	}
	n, _, _ := ascii.CutInt(digits)
	if f.rest = rest; n > math.MaxInt32 {
		return 0, errFormatRange
	}
	if position && f.take('$') && n == 0 {
		return 0, pgerr.New(pgerr.InvalidParameterValue, "format specifies argument 0, but arguments are numbered from 1")
	}
	return n, nil
}

var errFormatRange = pgerr.New(pgerr.NumericValueOutOfRange, "number is out of range")

// argument returns the text of the argument at a position, or with 0 of the next.
func (f *templateFiller) argument(position int64) (types.Datum, error) {
	if position == 0 {
		position = f.next
	}
	if f.next = position + 1; position >= int64(len(f.args)) {
		return types.Null, pgerr.New(pgerr.InvalidParameterValue, "too few arguments for format()")
	}
	if f.args[position].Null {
		return types.Null, nil
	}
	f.text = f.formats[position](f.text[:0], f.args[position])
	return types.Datum{Bytes: f.text}, nil
}

// width reads a width, which is negative for padding on the right.
func (f *templateFiller) width() (int64, error) {
	if !f.take('*') {
		return f.number(false)
	}
	position, err := f.number(true)
	if err != nil {
		return 0, err
	}
	if ascii.IsDigit(ascii.Peek(f.rest)) {
		return 0, pgerr.New(pgerr.InvalidParameterValue, `width argument position must be ended by "$"`)
	}
	d, err := f.argument(position)
	if err == nil && !d.Null {
		d, _, err = types.TextParser(tInt4.Type(), &f.call.Env.Context)(nil, d.Bytes)
	}
	return d.Int, err
}

// appendSpecified reads what follows a %.
func (f *templateFiller) appendSpecified(dst []byte) ([]byte, error) {
	if f.take('%') {
		return append(dst, '%'), nil
	}
	position, err := f.number(true)
	if err != nil {
		return nil, err
	}
	padRight := false
	for f.take('-') {
		padRight = true
	}
	width, err := f.width()
	if err != nil {
		return nil, err
	}
	text, err := f.convert(position)
	if err != nil {
		return nil, err
	}
	if dst, err = (padder{left: !padRight && width > 0}).append(dst, text, max(width, -width, charCount(text)), space); err != nil {
		return nil, err
	}
	return dst, checkResult(byteCount(dst))
}

// convert reads the letter that ends a specifier, and returns the argument as that asks.
func (f *templateFiller) convert(position int64) ([]byte, error) {
	const hint = `For a single "%%" use "%%%%".`
	kind, size := utf8.DecodeRune(f.rest)
	switch f.rest = f.rest[size:]; {
	case size == 0:
		return nil, pgerr.New(pgerr.InvalidParameterValue, "unterminated format() type specifier").WithHint(hint)
	case kind != 's' && kind != 'I' && kind != 'L':
		return nil, pgerr.New(pgerr.InvalidParameterValue, `unrecognized format() type specifier "%c"`, kind).WithHint(hint)
	}
	d, err := f.argument(position)
	switch {
	case err != nil || kind == 's':
		return d.Bytes, err
	case d.Null && kind == 'I':
		return nil, pgerr.New(pgerr.NullValueNotAllowed, "null values cannot be formatted as an SQL identifier")
	case d.Null:
		return nullWord, nil
	case kind == 'I':
		f.quoted = appendIdentifier(f.quoted[:0], d.Bytes)
	default:
		f.quoted = appendLiteral(f.quoted[:0], d.Bytes)
	}
	return f.quoted, nil
}

// appendSize moves to the next unit when that would show at least 10.
func appendSize(dst []byte, n int64) []byte {
	if -10240 < n && n < 10240 {
		return append(strconv.AppendInt(dst, n, 10), " bytes"...)
	}
	units := []string{" kB", " MB", " GB", " TB", " PB"}
	halves := n / 512
	for ; len(units) > 1 && max(halves, -halves) >= 20479; units = units[1:] {
		halves /= 1024
	}
	return append(strconv.AppendInt(dst, (halves+halves%2)/2, 10), units[0]...)
}

func appendNumericSize(dst, v []byte) ([]byte, error) {
	whole, err := numeric.Trunc(dst, v, 0)
	if err != nil {
		return nil, err
	}
	n, err := bigint.fromNumeric(whole)
	if -10240 < n && n < 10240 {
		return append(numeric.AppendText(dst, v), " bytes"...), err
	}
	return appendSize(dst, n), nil
}
