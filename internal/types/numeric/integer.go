package numeric

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"strconv"
)

// maxPow10 is the largest power of ten that a uint64 holds.
const maxPow10 = 19

const log2Of10 = math.Ln10 / math.Ln2

var pow10 = func() (p [maxPow10 + 1]uint64) {
	p[0] = 1
	for i := 1; i < len(p); i++ {
		p[i] = 10 * p[i-1]
	}
	return p
}()

// scaleUp returns c * 10^n if that fits the int64 form.
func scaleUp(c int64, n int) (int64, bool) {
	if n > maxPow10 {
		return 0, c == 0
	}
	hi, lo := bits.Mul64(magnitude(c), pow10[n])
	return c * int64(pow10[n]), hi == 0 && lo <= math.MaxInt64
}

// uint128 is a magnitude too wide for the int64 form. Quotients, which have
// about twenty digits, and sums are computed in it.
type uint128 struct{ hi, lo uint64 }

// wide returns the magnitude of v's coefficient if it fits 128 bits.
func wide(v []byte) (m uint128, ok bool) {
	if c, _, ok := Small(v); ok {
		return uint128{lo: magnitude(c)}, true
	}
	if !IsFinite(v) || len(v) > bigHeader+16 {
		return m, false
	}
	for _, b := range v[bigHeader:] {
		m = uint128{m.hi<<8 | m.lo>>56, m.lo<<8 | uint64(b)}
	}
	return m, true
}

func appendWide(dst []byte, m uint128, negative bool, scale int) []byte {
	if m.hi == 0 && m.lo <= math.MaxInt64 && scale <= maxSmallScale {
		if negative {
			m.lo = -m.lo
		}
		return appendSmall(dst, int64(m.lo), scale)
	}
	var b [16]byte
	binary.BigEndian.PutUint64(b[:], m.hi)
	binary.BigEndian.PutUint64(b[8:], m.lo)
	zeros := bits.LeadingZeros64(m.hi) / 8
	if m.hi == 0 {
		zeros += bits.LeadingZeros64(m.lo) / 8
	}
	return append(appendBigHeader(dst, negative && m != uint128{}, scale), b[zeros:]...)
}

func (m uint128) plus(n uint128) uint128 {
	lo, carry := bits.Add64(m.lo, n.lo, 0)
	return uint128{m.hi + n.hi + carry, lo}
}

// scaleUp returns m * 10^n if that fits.
func (m uint128) scaleUp(n int) (uint128, bool) {
	for ; n > 0; n -= maxPow10 {
		p := pow10[min(n, maxPow10)]
		carry, lo := bits.Mul64(m.lo, p)
		over, hi := bits.Mul64(m.hi, p)
		hi, carry = bits.Add64(hi, carry, 0)
		if over|carry != 0 {
			return m, false
		}
		m = uint128{hi, lo}
	}
	return m, true
}

func (m uint128) divMod(d uint64) (uint128, uint64) {
	if m.hi == 0 {
		return uint128{lo: m.lo / d}, m.lo % d
	}
	lo, r := bits.Div64(m.hi%d, m.lo, d)
	return uint128{m.hi / d, lo}, r
}

// divide returns m / d, rounded.
func (m uint128) divide(d uint64, how rounding) uint128 {
	q, r := m.divMod(d)
	if (how == halfUp && r >= d-r) || (how == up && r != 0) {
		return q.plus(uint128{lo: 1})
	}
	return q
}

func (m uint128) appendDigits(dst []byte) []byte {
	if m.hi == 0 {
		return strconv.AppendUint(dst, m.lo, 10)
	}
	var digits [39]byte
	at := len(digits)
	for m.hi != 0 {
		var r uint64
		m, r = m.divMod(pow10[maxPow10])
		for range maxPow10 {
			at--
			digits[at], r = '0'+byte(r%10), r/10
		}
	}
	return append(strconv.AppendUint(dst, m.lo, 10), digits[at:]...)
}

// rounding says what becomes of a magnitude when digits are dropped.
type rounding uint8

const (
	halfUp rounding = iota
	down
	up
)

func bigPow10(n int) *big.Int {
	if n <= maxPow10 {
		return new(big.Int).SetUint64(pow10[n])
	}
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil)
}

// shift returns c * 10^n, which may be c itself.
func shift(c *big.Int, n int) *big.Int {
	if n == 0 || c.Sign() == 0 {
		return c
	}
	p := bigPow10(n)
	return p.Mul(p, c)
}

func bigDivide(n, d *big.Int, how rounding) *big.Int {
	q, r := new(big.Int).QuoRem(n, d, new(big.Int))
	if (how == halfUp && r.Lsh(r, 1).CmpAbs(d) >= 0) || (how == up && r.Sign() != 0) {
		q.Add(q, big.NewInt(int64(n.Sign()*d.Sign())))
	}
	return q
}

// rescale returns the coefficient at another scale.
func rescale(c *big.Int, from, to int, how rounding) *big.Int {
	if to >= from {
		return shift(c, to-from)
	}
	return bigDivide(c, bigPow10(from-to), how)
}
