package function

import (
	"bytes"
	"math"
	"strconv"

	"pghbase/internal/types"
	"pghbase/internal/types/ascii"
	"pghbase/internal/types/datetime"
	"pghbase/internal/types/numeric"
)

func init() {
	for _, oid := range sig(tInt4, tInt8, tFloat4, tFloat8, tNumeric) {
		register(formattingTitle, scalar("to_char", sig(oid, tText), tText, rowwise(numberToChar), "Writes the number by a template.",
			"to_char(-1234::"+oid.Name()+", 'FM999,990.00')", "-1,234.00"))
	}
}

// The digits that a float holds for certain.
const float4Digits, float8Digits = 6, 15

func numberToChar(c *Call) rowFunc {
	compile, oid := remember(compileNumberTemplate), c.Args[0].OID
	var digits, exact []byte
	return func(buf []byte, args []types.Datum) (types.Datum, []byte, error) {
		t, err := compile(args[1].Bytes)
		if err != nil {
			return built(buf, err)
		}
		w := numberWriter{numberTemplate: *t, out: buf}
		v := args[0].Bytes
		switch {
		case oid == tInt4 && t.powers:
			digits = w.spellFloat(digits[:0], float64(args[0].Int), 0)
		case oid == tFloat4:
			digits = w.spellFloat(digits[:0], args[0].Float, float4Digits)
		case oid == tFloat8:
			digits = w.spellFloat(digits[:0], args[0].Float, float8Digits)
		default:
			if oid != tNumeric {
				exact = numeric.AppendInt(exact[:0], args[0].Int)
				v = exact
			}
			if digits, err = w.spellNumeric(digits[:0], v); err != nil {
				return built(buf, err)
			}
		}
		return built(w.write(digits), nil)
	}
}

// numberWriter lays a number's digits into the places of a template.
type numberWriter struct {
	numberTemplate
	out []byte

	digits []byte
	// next is the next of the digits, and last the last that FM keeps, or -1.
	next, last int
	// place counts the digit patterns and the point. The first unused of them have no digit.
	place, unused int
	// end is the place after which a trailing sign goes.
	end int

	signByte             byte
	signWritten, inDigit bool
}

// spellFloat appends the text that the template lays out, with no more digits than the float holds.
func (w *numberWriter) spellFloat(dst []byte, f float64, precision int) []byte {
	finite := !math.IsNaN(f) && !math.IsInf(f, 0)
	switch {
	case w.roman:
		return appendRoman(dst, math.RoundToEven(f))
	case w.powers && !finite:
		return w.appendNoPower(dst)
	case w.powers:
		return strconv.AppendFloat(dst, f, 'e', w.fraction, 64)
	}
	if f *= math.Pow10(w.shift); precision == float4Digits {
		f = float64(float32(f))
	}
	finite = finite && !math.IsInf(f, 0)
	text := types.AppendFloat(dst, math.Abs(f), 64)
	if finite {
		text = strconv.AppendFloat(dst, math.Abs(f), 'f', 0, 64)
	}
	if w.fraction = min(w.fraction, max(precision-len(text), 0)); !finite {
		return types.AppendFloat(dst, f, 64)
	}
	return strconv.AppendFloat(dst, f, 'f', w.fraction, 64)
}

func (w *numberWriter) spellNumeric(dst, v []byte) (_ []byte, err error) {
	var buf [32]byte
	switch {
	case w.roman:
		n, err := integer.fromNumeric(v)
		if numeric.IsFinite(v) {
			err = nil // too large a number is shown as # signs
		}
		return appendRoman(dst, float64(n)), err
	case w.powers && !numeric.IsFinite(v):
		return w.appendNoPower(dst), nil
	case w.powers:
		return numeric.AppendScientific(dst, v, w.fraction), nil
	case w.shifted:
		if v, err = numeric.Shift(buf[:0], v, w.shift); err != nil {
			return dst, err
		}
	}
	if v, err = numeric.Round(buf[:0], v, w.fraction); err != nil {
		return dst, err
	}
	return numeric.AppendText(dst, v), nil
}

func (w *numberWriter) appendNoPower(dst []byte) []byte {
	return ascii.AppendRepeat(append(ascii.AppendRepeat(dst, '#', w.whole), '.'), '#', w.fraction+len("e+00"))
}

const romanWidth = 15

func appendRoman(dst []byte, f float64) []byte {
	if !(f >= 1 && f <= 3999) {
		return ascii.AppendRepeat(dst, '#', romanWidth)
	}
	numerals := [...]string{"M", "CM", "D", "CD", "C", "XC", "L", "XL", "X", "IX", "V", "IV", "I"}
	for i, worth := range [...]float64{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1} {
		for ; f >= worth; f -= worth {
			dst = append(dst, numerals[i]...)
		}
	}
	return dst
}

func (w *numberWriter) write(text []byte) []byte {
	if w.powers {
		if text[0] != '-' {
			w.out = append(w.out, ' ')
		}
		return append(w.out, text...)
	}
	w.prepare(text)
	for _, n := range w.nodes {
		w.writeNode(n)
	}
	// A place for which a float has no digit ends the text.
	out, _, _ := bytes.Cut(w.out, []byte{0})
	return out
}

func (w *numberWriter) prepare(text []byte) {
	negative, digits := ascii.CutSign(text)
	if w.signByte = '+'; negative {
		w.signByte = '-'
	}
	w.whole += w.shift
	whole, _, hasPoint := bytes.Cut(digits, []byte("."))
	if w.unused = max(w.whole-len(whole), 0); len(whole) > w.whole && !w.roman {
		digits = ascii.AppendRepeat(append(ascii.AppendRepeat(text[:0], '#', w.whole), '.'), '#', w.fraction)
		hasPoint = true
	}
	w.digits, w.last = digits, -1
	if w.fill && w.point && hasPoint {
		w.last = max(len(bytes.TrimRight(digits, "0"))-1, min(len(digits)-1, w.zeroTo-w.unused))
	}
	w.signWritten = w.minus
	if !w.minus && !w.plus {
		w.brackets = w.brackets && (negative || !w.fill)
		w.signWritten = !negative && w.fill && !w.sign
	}
	w.end = w.whole + w.fraction - 1 + int(truth(w.unused > 0 || !w.signWritten)+truth(w.point))
}

func (w *numberWriter) pad() {
	if !w.fill {
		w.out = append(w.out, ' ')
	}
}

func (w *numberWriter) writeIf(show bool, b byte) {
	if show {
		w.out = append(w.out, b)
	} else {
		w.pad()
	}
}

func (w *numberWriter) writeNode(n numberNode) {
	switch n.pattern {
	case "":
		w.out = append(w.out, n.text...)
	case "9", "0", ".":
		if !w.roman {
			w.writePlace(n.pattern == "0")
		}
	case ",":
		w.writeIf(w.inDigit, ',')
	case "L":
		w.out = append(w.out, ' ') // the C locale has no currency symbol
	case "MI":
		w.writeIf(w.signByte == '-', '-')
	case "PL":
		w.writeIf(w.signByte == '+', '+')
	case "SG":
		w.out = append(w.out, w.signByte)
	case "RN":
		for range romanWidth - len(w.digits) {
			w.pad()
		}
		if n.lower {
			w.out = append(w.out, bytes.ToLower(w.digits)...)
		} else {
			w.out = append(w.out, w.digits...)
		}
	case "TH":
		if last, _, ok := ascii.CutInt(w.digits[max(len(w.digits)-2, 0):]); ok && w.signByte == '+' && !w.point {
			w.out = datetime.AppendOrdinal(w.out, last, !n.lower)
		}
	}
}

func (w *numberWriter) signLeads() bool { return w.signAt >= 0 && w.signAt != w.whole }

func (w *numberWriter) writePlace(zero bool) {
	// The zero of 0.5 is left out, unless FM would leave no digit at all.
	bareZero := !w.zeros && w.next == 0 && ascii.Peek(w.digits) == '0' && w.fraction != 0
	endsAtPoint := w.last >= 0 && w.digits[w.last] == '.'
	started := w.place >= w.unused || (w.zeros && w.place >= w.zeroFrom)
	if !w.signWritten && started && (!bareZero || endsAtPoint) {
		w.writeLeadingSign()
	}
	w.inDigit = false
	switch digit := ascii.Peek(w.digits[w.next:]); {
	case w.place < w.unused:
		w.writeIf(started, '0')
		w.inDigit = started
	case digit == '.':
		w.out = append(w.out, digit)
	case w.last >= 0 && w.next > w.last && !zero:
	case bareZero:
		w.writeIf(endsAtPoint, '0')
	default:
		w.out, w.inDigit = append(w.out, digit), true
	}
	if w.place >= w.unused && w.next < len(w.digits) {
		w.next++
	}
	if w.place++; w.place == w.end && w.last != w.next {
		w.writeTrailingSign()
	}
}

func (w *numberWriter) writeLeadingSign() {
	switch {
	case w.sign && !w.signLeads():
		return
	case w.sign:
		w.out = append(w.out, w.signByte)
	case w.brackets && w.signByte == '-':
		w.out = append(w.out, '<')
	default:
		w.writeIf(w.signByte == '-', '-')
	}
	w.signWritten = true
}

func (w *numberWriter) writeTrailingSign() {
	switch {
	case w.brackets && w.signWritten:
		w.writeIf(w.signByte == '-', '>')
	case w.sign && !w.signLeads():
		w.out = append(w.out, w.signByte)
	}
}
