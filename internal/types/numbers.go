package types

import (
	"bytes"
	"errors"
	"math"
	"math/big"
	"strconv"
	"unsafe"

	"pghbase/internal/pgerr"
	"pghbase/internal/types/ascii"
)

// ParseBool reads any unambiguous start of true, false, yes, no, on or off, or 1 or 0.
func ParseBool(src []byte) (value, ok bool) {
	s := ascii.TrimSpace(src)
	if len(s) == 0 || ascii.EqualFold(s, "o") {
		return false, false
	}
	for i, word := range [...]string{"true", "false", "1", "0", "yes", "no", "on", "off"} {
		if len(s) <= len(word) && ascii.EqualFold(s, word[:len(s)]) {
			return i%2 == 0, true
		}
	}
	return false, false
}

func parseBool(buf, src []byte) (Datum, []byte, error) {
	value, ok := ParseBool(src)
	switch {
	case !ok:
		return Datum{}, buf, invalidText(Bool, src)
	case value:
		return Datum{Int: 1}, buf, nil
	}
	return Datum{}, buf, nil
}

func intParser(oid OID) Parser {
	most := uint64(1)<<(8*oid.Size()-1) - 1
	return func(buf, src []byte) (Datum, []byte, error) {
		negative, s := ascii.CutSign(ascii.TrimLeftSpace(src))
		n, i, limit := uint64(0), 0, most
		if negative {
			limit++
		}
		for ; i < len(s) && ascii.IsDigit(s[i]); i++ {
			if n > math.MaxInt64/10 {
				return Datum{}, buf, intOutOfRange(oid, src)
			}
			n = 10*n + uint64(s[i]-'0')
		}
		switch {
		case n > most+1:
			return Datum{}, buf, intOutOfRange(oid, src)
		case i == 0 || len(ascii.TrimLeftSpace(s[i:])) > 0:
			return Datum{}, buf, invalidText(oid, src)
		case n > limit:
			return Datum{}, buf, intOutOfRange(oid, src)
		case negative:
			n = -n
		}
		return Datum{Int: int64(n)}, buf, nil
	}
}

func intOutOfRange(oid OID, src []byte) error {
	return pgerr.New(pgerr.NumericValueOutOfRange, `value "%s" is out of range for type %s`, src, oid.Type())
}

func floatParser(oid OID) Parser {
	bitSize := 8 * int(oid.Size())
	return func(buf, src []byte) (Datum, []byte, error) {
		s := ascii.TrimSpace(src)
		f, err := strconv.ParseFloat(unsafe.String(unsafe.SliceData(s), len(s)), bitSize)
		if err != nil || f == 0 || bytes.IndexByte(s, '_') >= 0 {
			f, err = checkFloat(oid, src, f, err)
		}
		return Datum{Float: f}, buf, err
	}
}

// checkFloat deals with where package strconv and C's strtod differ.
func checkFloat(oid OID, src []byte, f float64, err error) (float64, error) {
	s := ascii.TrimSpace(src)
	_, digits := ascii.CutSign(s)
	exponent := "eE"
	if ascii.HasPrefixFold(digits, "0x") {
		if exponent = "pP"; !bytes.ContainsAny(s, exponent) {
			f, err = strconv.ParseFloat(string(s)+"p0", 8*int(oid.Size()))
		}
	}
	if i := bytes.IndexAny(digits, exponent); i >= 0 {
		digits = digits[:i]
	}
	switch {
	case ascii.EqualFold(s[len(s)-min(len(s), 3):], "nan") && len(digits) == 3:
		return math.NaN(), nil
	case errors.Is(err, strconv.ErrSyntax) || bytes.IndexByte(s, '_') >= 0:
		return 0, invalidText(oid, src)
	case err != nil || (f == 0 && len(bytes.Trim(digits, "0.xX")) > 0):
		if oid == Float4 {
			s = src
		}
		return 0, pgerr.New(pgerr.NumericValueOutOfRange, `"%s" is out of range for type %s`, s, oid.Type())
	}
	return f, nil
}

// AppendFloat appends the shortest text that reads back as a float of 32 or 64 bits.
func AppendFloat(dst []byte, f float64, bitSize int) []byte {
	plainBelow, exactBelow := 1e15, float64(1<<53)
	if bitSize == 32 {
		plainBelow, exactBelow = 1e6, 1<<24
	}
	switch size := math.Abs(f); {
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case size == 0 || (size < plainBelow && (size >= 1e-4 || (bitSize == 32 && float32(size) == 1e-4))):
		return strconv.AppendFloat(dst, f, 'f', -1, bitSize)
	case size >= exactBelow && size < 1e40:
		return appendLargeFloat(dst, f, bitSize)
	}
	return strconv.AppendFloat(dst, f, 'e', -1, bitSize)
}

// appendLargeFloat avoids text that lies exactly halfway between two floats, such
// as 1e+23. Package strconv gives that where ties read back right; PostgreSQL never does.
func appendLargeFloat(dst []byte, f float64, bitSize int) []byte {
	for digits := -1; ; digits++ {
		out := strconv.AppendFloat(dst, f, 'e', digits, bitSize)
		text := string(out[len(dst):])
		if back, _ := strconv.ParseFloat(text, bitSize); back != f {
			continue
		}
		exact, _, _ := big.ParseFloat(text, 10, 256, big.ToNearestEven)
		if significand := map[int]uint{32: 24, 64: 53}[bitSize]; exact.MinPrec() != significand+1 {
			return out
		}
	}
}
