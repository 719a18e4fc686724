package function

import (
	"cmp"

	"pghbase/internal/types/numeric"
)

// calculator works out a formula over numerics in one buffer, and keeps the first error.
type calculator struct {
	buf []byte
	err error
}

func (c *calculator) reset() { c.buf, c.err = c.buf[:0], nil }

// keep takes the result of a function that appended to c.buf. A failure gives NaN.
func (c *calculator) keep(grown []byte, err error) []byte {
	if err != nil {
		c.err = cmp.Or(c.err, err)
		return numeric.AppendNaN(nil)
	}
	result := grown[len(c.buf):]
	c.buf = grown
	return result
}

func (c *calculator) int(n int64) []byte { return c.keep(numeric.AppendInt(c.buf, n), nil) }

func (c *calculator) do(f func(dst, a, b []byte) ([]byte, error), a, b []byte) []byte {
	return c.keep(f(c.buf, a, b))
}
