package function

import (
	"strings"
	"unicode/utf8"

	"pghbase/internal/pgerr"
	"pghbase/internal/types/ascii"
	"pghbase/internal/types/numeric"
)

func init() {
	register(formattingTitle, scalar("to_number", sig(tText, tText), tNumeric, perCall(textToNumber), "Reads a number by a template.",
		"to_number('12,454.8-', '99G999D9S')", "-12454.8"))
}

func textToNumber(*Call) kernelMaker {
	compile := remember(compileNumberTemplate)
	var number []byte
	return appendBinary(func(dst, text, template []byte) ([]byte, error) {
		t, err := compile(template)
		switch {
		case err != nil:
			return dst, err
		case len(template) == 0:
			return dst, errNull
		case t.powers:
			return dst, pgerr.New(pgerr.FeatureNotSupported, `"EEEE" not supported for input`)
		case t.roman:
			return dst, pgerr.New(pgerr.FeatureNotSupported, `"RN" not supported for input`)
		}
		r := numberReader{numberTemplate: t, rest: text, number: append(number[:0], ' ')}
		for i := 0; i < len(t.nodes) && len(r.rest) > 0; i++ {
			r.readNode(t.nodes[i])
		}
		number = r.number
		return r.appendResult(dst)
	})
}

// numberReader picks a number's sign and digits out of text.
type numberReader struct {
	*numberTemplate
	rest []byte
	// number starts with the sign, which is a space until one is read.
	number           []byte
	digits, decimals int
	pastPoint        bool
}

func (r *numberReader) appendResult(dst []byte) ([]byte, error) {
	if r.pastPoint && r.decimals == 0 {
		r.number = r.number[:len(r.number)-1]
	}
	v, err := numeric.Parse(dst, r.number)
	if err == nil {
		v, err = numeric.Fit(dst, v[len(dst):], r.whole+r.shift+r.decimals, r.decimals)
	}
	if err != nil || !r.shifted {
		return v, err
	}
	factor, err := numeric.Power(nil, numeric.AppendInt(nil, 10), numeric.AppendInt(nil, -int64(r.shift)))
	if err != nil {
		return dst, err
	}
	return numeric.Mul(dst, v[len(dst):], factor)
}

func (r *numberReader) skip() {
	_, size := utf8.DecodeRune(r.rest)
	r.rest = r.rest[size:]
}

// skipOther skips up to n characters that could not be part of a number.
func (r *numberReader) skipOther(n int) {
	for ; n > 0 && strings.IndexByte("0123456789.,+-", ascii.Peek(r.rest)) < 0; n-- {
		r.skip()
	}
}

// takeSign reads the next character as the sign if it is one of these.
func (r *numberReader) takeSign(signs string) bool {
	b := ascii.Peek(r.rest)
	if strings.IndexByte(signs, b) < 0 {
		return false
	}
	if r.number[0] = '-'; b == '+' {
		r.number[0] = b
	}
	r.skip()
	return true
}

var signsOfPattern = map[string]string{"MI": "-", "PL": "+", "SG": "+-"}

func (r *numberReader) readNode(n numberNode) {
	switch n.pattern {
	case "":
		for range n.text {
			r.skip()
		}
	case "9", "0", ".":
		r.readPlace(n.pattern != ".")
	case ",":
		if !r.fill && r.rest[0] == ',' {
			r.skip()
		}
	case "L":
		r.skipOther(1)
	case "TH":
		if !r.point {
			r.skipOther(2)
		}
	case "MI", "PL", "SG":
		if !r.takeSign(signsOfPattern[n.pattern]) {
			r.skipOther(1)
		}
	}
}

func (r *numberReader) readPlace(isDigit bool) {
	if r.rest[0] == ' ' {
		r.skip()
	}
	if r.number[0] == ' ' && isDigit && r.digits == 0 && !r.takeSign("+-") && r.brackets {
		r.takeSign("<")
	}
	switch b := ascii.Peek(r.rest); {
	case ascii.IsDigit(b) && r.pastPoint && r.decimals == r.fraction:
		r.skip()
		return
	case ascii.IsDigit(b):
		r.digits++
		r.decimals += int(truth(r.pastPoint))
	case b == '.' && r.point && !r.pastPoint:
		r.pastPoint = true
	default:
		if r.number[0] != ' ' || r.digits == 0 || (!r.plus && !r.minus) || !r.takeSign("+-") {
			r.skip()
		}
		return
	}
	r.number = append(r.number, r.rest[0])
	if r.skip(); r.sign && r.number[0] == ' ' && r.digits > 0 {
		r.takeSign("+-")
	}
}
