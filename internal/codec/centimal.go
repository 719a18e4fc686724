package codec

import (
	"bytes"

	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/internal/types/ascii"
	"pghbase/internal/types/numeric"
)

// centimal is a finite number in base 100, as both Phoenix and OrderedBytes write
// decimals: 0.d1 d2 ... times 100 to the exponent. Neither end of its digits is
// zero, and zero has none.
type centimal struct {
	negative bool
	exponent int
	digits   []byte
}

// maxCentimals is more digits than either encoding keeps.
const maxCentimals = 20

func centimalOf(value []byte) centimal {
	negative, text := ascii.CutSign(numeric.AppendText(nil, value))
	whole, fraction, _ := bytes.Cut(text, []byte("."))
	text = append(append(ascii.AppendRepeat(nil, '0', len(whole)%2), whole...), fraction...)
	text = ascii.AppendRepeat(text, '0', len(fraction)%2)
	all := text[:0]
	for i := 0; i < len(text); i += 2 {
		all = append(all, 10*(text[i]-'0')+text[i+1]-'0')
	}
	digits := bytes.TrimLeft(all, "\x00")
	return centimal{negative, (len(whole)+1)/2 - (len(all) - len(digits)), bytes.TrimRight(digits, "\x00")}
}

var errCentimals = malformed("expected the digits of a decimal number")

// read appends the number as a value of type t, if it has at most so many significant digits.
// It refuses what t would round, since a search for the rounded value would not find it.
func (c centimal) read(buf []byte, t types.Type, most int) (types.Datum, []byte, error) {
	at := len(buf)
	if c.negative {
		buf = append(buf, '-')
	}
	buf = append(buf, '0')
	first := len(buf)
	for i, d := range c.digits {
		if d > 99 || d == 0 && (i == 0 || i == len(c.digits)-1) {
			return types.Null, buf[:at], errCentimals
		}
		if d >= 10 || i > 0 {
			buf = append(buf, '0'+d/10)
		}
		buf = append(buf, '0'+d%10)
	}
	scale := 2 * (len(c.digits) - c.exponent)
	if len(buf) > first && buf[len(buf)-1] == '0' {
		buf, scale = buf[:len(buf)-1], scale-1
	}
	count := len(buf) - first
	if count > most {
		return types.Null, buf[:at], pgerr.New(pgerr.NumericValueOutOfRange, "this encoding keeps at most %d significant digits", most)
	}
	if t.Mod != 0 {
		precision, declared := t.PrecisionScale()
		if count > 0 && (scale > declared || count-scale > precision-declared) {
			return types.Null, buf[:at], pgerr.New(pgerr.NumericValueOutOfRange, "the number does not fit %s", t).WithHint("Map the column as numeric.")
		}
		buf, scale = ascii.AppendRepeat(buf, '0', max(declared-scale, 0)), declared
	}
	if scale != 0 {
		buf = appendDecimal(append(buf, 'e'), types.Datum{Int: int64(-scale)})
	}
	return parseNumeric(buf[:at], buf[at:])
}

var parseNumeric = types.TextParser(types.Numeric.Type(), nil)
