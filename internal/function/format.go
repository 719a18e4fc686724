package function

import (
	"bytes"
	"math"
	"unicode/utf8"

	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/internal/types/ascii"
)

func init() {
	const formatDoc = "Fills in a template: %s is text, %I an identifier and %L a literal, each with an optional position and width."
	register(stringsTitle,
		scalar("format", sig(tText), tText, rowwise(format), formatDoc, "format('100%%')", "100%").calledOnNull().stable(),
		scalar("format", sig(tText, Any), tText, rowwise(format), formatDoc, "format('%I = %L%3s', 'Key', 'a', 7)", `"Key" = 'a'  7`).
			variadic().calledOnNull().stable(),
	)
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
