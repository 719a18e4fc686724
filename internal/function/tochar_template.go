package function

import (
	"strings"

	"pghbase/internal/pgerr"
	"pghbase/internal/types/datetime"
	"pghbase/internal/types/numeric"
)

// numberTemplate is a compiled pattern of to_char and to_number, such as FM9,999.00.
type numberTemplate struct {
	nodes []numberNode
	// whole and fraction count the digits on each side of the point, and shift those after V.
	whole, fraction, shift int
	// zeroFrom is the place, from 0, of the first 0 before the point, if zeros. Up to zeroTo, no digit is dropped.
	zeroFrom, zeroTo int
	// signAt is how many digits come before S.
	signAt int

	zeros, point, shifted, fill, blank         bool
	sign, minus, plus, brackets, roman, powers bool
}

// numberNode is a pattern in upper case, or else literal text.
type numberNode struct {
	pattern, text string
	lower         bool
}

var numberPatterns = strings.Fields(", . 0 9 B C D EEEE FM G L MI PL PR RN SG SP S TH V")

func compileNumberTemplate(source []byte) (*numberTemplate, error) {
	t := &numberTemplate{}
	for s := string(source); len(s) > 0; {
		var n numberNode
		for _, p := range numberPatterns {
			if strings.HasPrefix(s, p) || strings.HasPrefix(s, strings.ToLower(p)) {
				n.pattern, n.lower, s = p, s[0] != p[0], s[len(p):]
				break
			}
		}
		if n.pattern == "" {
			n.text, _, s = datetime.CutLiteral(s)
		} else if conflict := t.conflict(n.pattern); conflict != "" {
			return nil, pgerr.New(pgerr.SyntaxError, "%s", conflict)
		}
		t.add(n)
	}
	if t.fraction+t.shift > numeric.MaxScale {
		return nil, pgerr.New(pgerr.ProgramLimitExceeded, "a format may have at most %d digits after the point", numeric.MaxScale)
	}
	return t, nil
}

// conflict says why a pattern cannot follow those so far, if it cannot.
func (t *numberTemplate) conflict(p string) string {
	otherSign := t.minus || t.plus || t.brackets
	switch isPoint := p == "." || p == "D"; {
	case t.powers && p == "EEEE":
		return `cannot use "EEEE" twice`
	case t.powers:
		return `"EEEE" must be the last pattern used`
	case t.brackets && (p == "9" || p == "0"):
		return `"` + p + `" must be ahead of "PR"`
	case isPoint && t.point:
		return "multiple decimal points"
	case (isPoint && t.shifted) || (p == "V" && t.point):
		return `cannot use "V" and decimal point together`
	case p == "S" && t.sign:
		return `cannot use "S" twice`
	case p == "S" && otherSign:
		return `cannot use "S" and "PL"/"MI"/"SG"/"PR" together`
	case t.sign && (p == "MI" || p == "PL" || p == "SG"):
		return `cannot use "S" and "` + p + `" together`
	case p == "PR" && (t.sign || t.minus || t.plus):
		return `cannot use "PR" and "S"/"PL"/"MI"/"SG" together`
	case p == "EEEE" && (otherSign || t.sign || t.blank || t.fill || t.roman || t.shifted):
		return `"EEEE" is incompatible with other formats`
	}
	return ""
}

func (t *numberTemplate) add(n numberNode) {
	switch n.pattern {
	case "9", "0":
		t.addDigit(n.pattern == "0")
	case ".", "D":
		n.pattern, t.point = ".", true
	case "G":
		n.pattern = ","
	case "B":
		t.blank = t.blank || t.whole+t.fraction == 0
	case "FM":
		t.fill = true
	case "S":
		t.sign, t.signAt = true, t.whole
	case "MI":
		t.minus = true
	case "PL":
		t.plus = true
	case "SG":
		t.minus, t.plus = true, true
	case "PR":
		t.brackets = true
	case "RN":
		t.roman = true
	case "V":
		t.shifted = true
	case "EEEE":
		t.powers = true
	}
	if n.pattern == "S" && t.point {
		t.signAt = -1
	}
	t.nodes = append(t.nodes, n)
}

func (t *numberTemplate) addDigit(zero bool) {
	if zero && !t.zeros && !t.point {
		t.zeros, t.zeroFrom = true, t.whole
	}
	switch {
	case t.shifted && !zero:
		t.shift++
	case t.point:
		t.fraction++
	default:
		t.whole++
	}
	if zero {
		t.zeroTo = t.whole + t.fraction
	}
}
