package numeric

import (
	"strconv"

	"pghbase/internal/pgerr"
)

// Round appends v rounded half away from zero to a scale, which may be negative.
func Round(dst, v []byte, scale int) ([]byte, error) { return round(dst, v, scale, halfUp) }

// Trunc appends v cut off at a scale, which may be negative.
func Trunc(dst, v []byte, scale int) ([]byte, error) { return round(dst, v, scale, down) }

// Ceil appends the least integer that is not below v.
func Ceil(dst, v []byte) ([]byte, error) { return round(dst, v, 0, upIf(Sign(v) > 0)) }

// Floor appends the greatest integer that is not above v.
func Floor(dst, v []byte) ([]byte, error) { return round(dst, v, 0, upIf(Sign(v) < 0)) }

func upIf(away bool) rounding {
	if away {
		return up
	}
	return down
}

func round(dst, v []byte, scale int, how rounding) ([]byte, error) {
	scale = max(min(scale, MaxScale), -MaxWholeDigits-1)
	from := Scale(v)
	if from == scale || !IsFinite(v) {
		return append(dst, v...), nil
	}
	if m, ok := wide(v); ok && from-scale <= maxPow10 {
		if from > scale {
			m = m.divide(pow10[from-scale], how)
		}
		if m, ok = m.scaleUp(max(scale-from, -scale)); ok {
			return appendWide(dst, m, Sign(v) < 0, max(scale, 0)), nil
		}
	}
	c, _ := Big(v)
	return AppendBig(dst, rescale(c, from, scale, how), scale)
}

// Fit appends v as a numeric(precision, scale).
func Fit(dst, v []byte, precision, scale int) ([]byte, error) {
	if c, from, ok := Small(v); ok && from <= scale && precision <= maxPow10 {
		if c, ok = scaleUp(c, scale-from); ok && magnitude(c) < pow10[precision] {
			return AppendScaled(dst, c, scale), nil
		}
	}
	if IsInf(v) {
		return dst, fieldOverflow(precision, scale, "cannot hold an infinite value")
	}
	out, err := Round(dst, v, scale)
	if err != nil {
		return dst, err
	}
	v = out[len(dst):]
	whole := precision - scale
	if IsNaN(v) || Sign(v) == 0 || wholeDigits(v) <= whole {
		return out, nil
	}
	limit := "1"
	if whole != 0 {
		limit = "10^" + strconv.Itoa(whole)
	}
	return dst, fieldOverflow(precision, scale, "must round to an absolute value less than "+limit)
}

func fieldOverflow(precision, scale int, reason string) error {
	return pgerr.New(pgerr.NumericValueOutOfRange, "numeric field overflow").
		WithDetail("A field with precision %d, scale %d %s.", precision, scale, reason)
}

// MinScale is the least scale that holds v exactly.
func MinScale(v []byte) int {
	if !IsFinite(v) {
		return 0
	}
	var buf digitBuffer
	digits, point := significant(buf[:0], v)
	return max(len(digits)-point, 0)
}

// TrimScale appends v without zeros at the end of its fraction.
func TrimScale(dst, v []byte) ([]byte, error) { return Trunc(dst, v, MinScale(v)) }

// Shift appends v * 10^n.
func Shift(dst, v []byte, n int) ([]byte, error) {
	if !IsFinite(v) {
		return append(dst, v...), nil
	}
	c, scale := Big(v)
	return AppendBig(dst, c, scale-n)
}
