package codec

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"pghbase/internal/pgerr"
	"pghbase/internal/ranges"
	"pghbase/internal/types"
	"pghbase/internal/types/ascii"
)

// oddNumbers are where a key's number is if it has a plus sign or zeros in front.
var oddNumbers = []ranges.Span{
	{Lo: []byte("+"), Hi: []byte(","), Rare: true},
	{Lo: []byte("-0"), Hi: []byte("-1"), Rare: true},
	{Lo: []byte("00"), Hi: []byte("0:"), Rare: true},
}

var (
	errSpacedNumber = pgerr.New(pgerr.InvalidTextRepresentation, "a number in a row key cannot have spaces around it").
			WithHint(`If the spaces are padding, give the column the options "width" and "pad".`)
	errPaddedNumber = pgerr.New(pgerr.InvalidTextRepresentation, "expected only padding and digits").
			WithHint(`A number with the option "width" has no sign, so that the keys keep its order.`)
)

// decimal is the form of integers as text of any length.
func decimal(t types.Type, o Options) form {
	parse := types.TextParser(t, nil)
	_, greatest := ranges.Domain(t)
	f := form{parse: parse, quick: quickDigits(greatest), spellings: []types.Formatter{appendDecimal}}
	if !o.Key {
		f.pattern = func(iv ranges.Interval) string { return decimalPattern(clamp(iv, t)) }
		return f
	}
	f.listed, f.rare = true, oddNumbers
	f.parse = func(buf, src []byte) (types.Datum, []byte, error) {
		if len(ascii.TrimSpace(src)) != len(src) {
			return types.Null, buf, errSpacedNumber
		}
		return parse(buf, src)
	}
	f.cover = func(iv ranges.Interval) (spans []ranges.Span) {
		eachLength(clamp(iv, t), func(sign, lo, hi string) {
			spans = append(spans, ranges.Closed([]byte(sign+lo), []byte(sign+hi)))
		})
		return spans
	}
	return f
}

func appendDecimal(dst []byte, d types.Datum) []byte { return strconv.AppendInt(dst, d.Int, 10) }

// numbers is the integers from lo to hi.
type numbers struct{ lo, hi int64 }

func clamp(iv ranges.Interval, t types.Type) numbers {
	lo, hi := iv.Ints()
	first, last := ranges.Domain(t)
	return numbers{max(lo, first), min(hi, last)}
}

// eachLength splits numbers into runs of one sign and length, within which text
// sorts as magnitudes do, and yields the least and greatest magnitude of each.
func eachLength(n numbers, yield func(sign, lo, hi string)) {
	runs := func(sign string, lo, hi uint64) {
		for end := uint64(10); lo <= hi; end *= 10 {
			if lo < end {
				yield(sign, strconv.FormatUint(lo, 10), strconv.FormatUint(min(hi, end-1), 10))
				lo = end
			}
		}
	}
	if n.lo < 0 && n.lo <= n.hi {
		runs("-", -uint64(min(n.hi, -1)), -uint64(n.lo))
	}
	if n.hi >= 0 {
		runs("", uint64(max(n.lo, 0)), uint64(n.hi))
	}
}

// decimalPattern is exact for one number, and for several up to the first digit that differs.
func decimalPattern(n numbers) string {
	bySign := map[string][]string{}
	eachLength(n, func(sign, lo, hi string) {
		same := 0
		for same < len(lo) && lo[same] == hi[same] {
			same++
		}
		run := lo[:same]
		if same < len(lo) {
			run += fmt.Sprintf(`[%c-%c]\d{%d}`, lo[same], hi[same], len(lo)-same-1)
		}
		bySign[sign] = append(bySign[sign], run)
	})
	if n.lo <= 0 && n.hi >= 0 {
		bySign["-"] = append(bySign["-"], "0")
	}
	var choices []string
	if runs := bySign[""]; runs != nil {
		choices = append(choices, `\+?0*(?:`+strings.Join(runs, "|")+")")
	}
	if runs := bySign["-"]; runs != nil {
		choices = append(choices, `-0*(?:`+strings.Join(runs, "|")+")")
	}
	return `[\t-\r ]*(?:` + strings.Join(choices, "|") + `)\b`
}

// paddedDecimal is the form of integers that are not negative, as text of one length.
func paddedDecimal(t types.Type, o Options) (form, error) {
	pad := leftPad(o)
	if pad != '0' && ascii.IsDigit(pad) {
		return form{}, invalidOption("a number cannot be padded with the digit %c", pad)
	}
	parse := types.TextParser(t, nil)
	f := padLeft(form{
		spellings: []types.Formatter{appendDecimal},
		parse: func(buf, src []byte) (types.Datum, []byte, error) {
			if _, rest := ascii.CutDigits(src); len(rest) > 0 || len(src) > 1 && src[0] == '0' {
				return types.Null, buf, errPaddedNumber
			}
			return parse(buf, src)
		},
	}, o)
	if f.listed = true; pad > '0' {
		return f, nil
	}
	_, greatest := ranges.Domain(t)
	if pad == '0' {
		f.quick = quickDigits(greatest)
	}
	if o.Width < len(strconv.FormatInt(greatest, 10)) {
		greatest = int64(math.Pow10(o.Width)) - 1
	}
	f.order = sorted
	f.cover = func(iv ranges.Interval) []ranges.Span {
		n := clamp(iv, t)
		return appendRun(nil, f.spellings[0], max(n.lo, 0), min(n.hi, greatest))
	}
	return f, nil
}

// longDecimal is the form of numbers that have as many digits as Long.MAX_VALUE, as
// any reversed time does. Having no width of its own, it can have a separator.
func longDecimal(t types.Type, o Options) (form, error) {
	const digits = 19
	o.Width = digits
	f, err := paddedDecimal(t, o)
	parse, wrongLength := f.parse, pgerr.New(pgerr.InvalidTextRepresentation, "expected %d digits", digits)
	f.width, f.quick = 0, nil
	f.parse = func(buf, src []byte) (types.Datum, []byte, error) {
		if len(src) != digits {
			return types.Null, buf, wrongLength
		}
		return parse(buf, src)
	}
	return f, err
}

// appendRun appends the span of the integers from lo to hi, whose spellings sort as they do.
func appendRun(spans []ranges.Span, spell types.Formatter, lo, hi int64) []ranges.Span {
	if lo > hi {
		return spans
	}
	return append(spans, ranges.Closed(spell(nil, types.Datum{Int: lo}), spell(nil, types.Datum{Int: hi})))
}
