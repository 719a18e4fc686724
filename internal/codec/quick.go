package codec

import "pghbase/internal/types"

// The commonest values can be read without Decode, whose datum costs more to pass
// around than they do to read. Where these methods are not ok, Decode has the answer.

// QuickBytes reads valid text.
func (c *Codec) QuickBytes(src []byte) (value []byte, ok bool) {
	if len(src) >= c.plain || !c.quickly(src) {
		return nil, false
	}
	src = c.unpadded(src)
	return src, types.CheckText(src) == nil
}

// QuickInt reads binary integers and short runs of digits, and times stored as those.
func (c *Codec) QuickInt(src []byte) (value int64, ok bool) {
	if c.quick == nil || !c.quickly(src) {
		return 0, false
	}
	return c.quick(src)
}

func (c *Codec) quickly(src []byte) bool {
	return len(src) > 0 && !c.inverted && (c.Width == 0 || len(src) == c.Width) && !c.isNull(src)
}

// quickDigits reads plain digits that fit a type.
func quickDigits(greatest int64) func([]byte) (int64, bool) {
	const safeDigits = 18
	return func(src []byte) (n int64, ok bool) {
		for _, b := range src {
			if b-'0' > 9 {
				return 0, false
			}
			n = 10*n + int64(b-'0')
		}
		return n, len(src) > 0 && len(src) <= safeDigits && n <= greatest
	}
}
