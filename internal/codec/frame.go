package codec

import (
	"bytes"
	"slices"

	"pghbase/internal/types"
)

// chooseFrame settles where a stored value ends, and what stands for NULL.
func (c *Codec) chooseFrame(o Options) error {
	switch c.Width = max(o.Width, c.width, c.padded); {
	case c.width != 0 && o.Width != 0 && o.Width != c.width:
		return invalidOption("%s is %d bytes wide in this encoding, not %d", c.t, c.width, o.Width)
	case o.Encoding == Ordered:
		c.frameOrdered(o)
	case c.padded != 0:
		c.pad = []byte{' '}
	case c.Width == 0 && c.phoenix:
		c.framePhoenix(o)
	case c.Width == 0 && !o.Last:
		c.Separator = o.Separator
	case c.Width == 0 || c.width != 0:
	case o.Pad != nil:
		c.pad = o.Pad
	case c.t.OID != types.Bytea:
		c.pad = []byte{0}
	}
	return nil
}

func (c *Codec) frameOrdered(o Options) {
	if !o.Key || o.Nullable {
		c.nullMark = string(c.frame(bytes.Clone(c.mark), 0))
	}
	if c.shapes == nil || c.Width != 0 && !o.Nullable {
		return
	}
	null := shape{}
	for _, b := range c.mark {
		null.lead = append(null.lead, oneByte(int(b)))
	}
	for _, s := range append(slices.Clip(c.shapes), null) {
		if c.inverted {
			s = s.inverted()
		}
		c.extents = append(c.extents, s)
	}
}

// framePhoenix is for values of no fixed width, of which the empty one is NULL.
func (c *Codec) framePhoenix(o Options) {
	c.notEmpty = !c.emptyIsNull
	switch {
	case !o.Key:
	case c.inverted:
		// NULL has the separator of an ascending column.
		c.Separator = []byte{0xFF}
		c.extents = []shape{{lead: []*byteSet{bytesBetween(1, 0xFE)}, stop: oneByte(0xFF)}, fixedShape(0, 0)}
	case !o.Last:
		c.Separator = []byte{0}
	}
}
