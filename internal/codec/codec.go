// Package codec converts between SQL values and the bytes that other programs
// keep in HBase cells and row keys, and says which bytes can hold which values.
//
// A codec is a form (text, Java's bytes, a time template) inside a frame (padding,
// a separator, inversion). It promises that what Encode accepts reads back equal,
// and that Spans and Pattern miss no bytes that Decode would read as a wanted
// value. To keep that promise with few spans, a form is stricter in a key than in
// a cell: a spelling that it could not search for does not decode.
package codec

import (
	"bytes"
	"time"

	"pghbase/internal/pgerr"
	"pghbase/internal/ranges"
	"pghbase/internal/types"
)

// Options say how a column is stored.
type Options struct {
	// Java chooses Bytes.toBytes over text, for the types that it has a form for.
	Java bool
	// Format is a to_timestamp template, and Unit that of a number since 1970.
	Format string
	Unit   time.Duration
	// Zone is that of stored times that name none. Nil is UTC.
	Zone *time.Location
	// Null is the text that stands for null in a cell.
	Null *string

	// Key marks a part of a row key. The other options are for those alone.
	Key bool
	// Width is a fixed width, and Pad the one byte that fills it, if not the usual.
	Width int
	Pad   []byte
	// Separator follows a value of no fixed width.
	Separator []byte
	// Desc inverts the value and its padding.
	Desc bool
}

// form is one way to write the values of a type.
type form struct {
	parse types.Parser
	// quick, if there is one, agrees with parse wherever it is ok.
	quick func(src []byte) (n int64, ok bool)
	// spellings write a value. The first is the one that we write.
	spellings []types.Formatter
	// listed says that no other spelling of a value decodes, but those in rare.
	listed bool
	rare   []ranges.Span
	// cover returns spans around the spellings of an interval. Nil means anywhere.
	cover func(ranges.Interval) []ranges.Span
	// pattern returns a regular expression that finds the spellings of an
	// interval. Nil, or an empty result, means that there is none.
	pattern func(ranges.Interval) string
	// width is the length of every spelling, if the form itself fixes it.
	width int
	order order
}

// order is how a form's bytes sort.
type order uint8

const (
	unsorted order = iota
	// sorted spellings have one length, and sort as their values do.
	sorted
	// signed spellings are sorted, except that negative values come last.
	signed
	// lexical spellings sort as their values do if nothing follows them.
	lexical
)

// Codec stores the values of one column. It is safe for concurrent use.
type Codec struct {
	// Width is the length of every stored value, or 0.
	Width int
	// Separator follows each stored value, if it is not empty.
	Separator []byte
	// Desc says that the bytes are inverted.
	Desc bool

	form
	t           types.Type
	pad         []byte
	null        *string
	emptyIsNull bool
	equal       func(a, b types.Datum) bool
}

// New returns the codec of a column, or an error for options that do not suit its type.
func New(t types.Type, o Options) (*Codec, error) {
	if o.Zone == nil {
		o.Zone = time.UTC
	}
	f, err := chooseForm(t, o)
	if err != nil {
		return nil, err
	}
	c := &Codec{form: f, t: t, Width: max(o.Width, f.width), Desc: o.Desc, null: o.Null, equal: equality(t)}
	c.emptyIsNull = !o.Key && !isString(t) && t.OID != types.Bytea
	switch {
	case f.width != 0 && o.Width != 0 && o.Width != f.width:
		return nil, invalidOption("%s is %d bytes wide in this encoding, not %d", t, f.width, o.Width)
	case c.Width == 0:
		c.Separator = o.Separator
	case f.width == 0 && o.Pad != nil:
		c.pad = o.Pad
	case f.width == 0 && t.OID != types.Bytea:
		c.pad = []byte{0}
	}
	return c, nil
}

func chooseForm(t types.Type, o Options) (form, error) {
	switch {
	case o.Format != "":
		return templated(t, o)
	case ranges.IsInteger(t), o.Unit != 0, o.Java && IsTime(t):
		return integer(t, o)
	case t.OID == types.Text, t.OID == types.Varchar, t.OID == types.Bytea:
		return verbatim(t), nil
	}
	if f, ok := javaForm(t, o); ok {
		if o.Pad != nil {
			return f, errPadded
		}
		if o.Width != 0 && f.width == 0 {
			return f, invalidOption(`%s has no fixed width in the encoding "bytes"`, t)
		}
		return f, nil
	}
	return printed(t, o), nil
}

var errPadded = invalidOption(`option "pad" does not apply to numbers in the encoding "bytes"`)

// IsTime reports whether t is a type that Format and Unit apply to.
func IsTime(t types.Type) bool {
	return t.OID == types.Date || t.OID == types.Timestamp || t.OID == types.Timestamptz
}

func isString(t types.Type) bool {
	return t.OID == types.Text || t.OID == types.Varchar || t.OID == types.Bpchar || t.OID == types.Name
}

func equality(t types.Type) func(a, b types.Datum) bool {
	if !t.Ordered() {
		return func(a, b types.Datum) bool { return bytes.Equal(a.Bytes, b.Bytes) }
	}
	compare := types.Comparer(t)
	return func(a, b types.Datum) bool { return compare(a, b) == 0 }
}

func invalidOption(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.FDWInvalidAttributeValue, format, args...)
}

// Decode reads a stored value, given without its separator. The datum's bytes are
// either part of src or appended to buf, which is returned for reuse.
func (c *Codec) Decode(buf, src []byte) (types.Datum, []byte, error) {
	if c.isNull(src) {
		return types.Null, buf, nil
	}
	if c.Width != 0 && len(src) != c.Width {
		return types.Null, buf, pgerr.New(pgerr.InvalidBinaryRepresentation, "expected %d bytes, found %d", c.Width, len(src))
	}
	if c.Desc {
		at := len(buf)
		buf = append(buf, src...)
		src = invert(buf[at:len(buf):len(buf)])
	}
	return c.parse(buf, c.unpadded(src))
}

func (c *Codec) isNull(src []byte) bool {
	return len(src) == 0 && c.emptyIsNull || c.null != nil && string(src) == *c.null
}

func (c *Codec) unpadded(src []byte) []byte {
	for len(c.pad) > 0 && len(src) > 0 && src[len(src)-1] == c.pad[0] {
		src = src[:len(src)-1]
	}
	return src
}

// Encode appends a value that is not null, and its separator. It refuses a value
// that would not read back equal.
func (c *Codec) Encode(dst []byte, d types.Datum) ([]byte, error) {
	return c.encode(dst, d, c.spellings[0])
}

func (c *Codec) encode(dst []byte, d types.Datum, spell types.Formatter) ([]byte, error) {
	at := len(dst)
	dst = spell(dst, d)
	if n := len(dst) - at; c.Width != 0 && n > c.Width {
		return dst[:at], c.refuse(pgerr.StringDataRightTruncation, d, "It takes %d bytes, and the width is %d.", n, c.Width)
	}
	dst = c.frame(dst, at)
	end := len(dst) - len(c.Separator)
	if len(c.Separator) > 0 && bytes.Index(dst[at:], c.Separator) != end-at {
		return dst[:at], c.refuse(pgerr.InvalidParameterValue, d, "It holds the key separator %q.", c.Separator)
	}
	// The spare capacity is the decoder's scratch space.
	switch back, _, err := c.Decode(dst[len(dst):], dst[at:end]); {
	case err != nil:
		cause := pgerr.From(err)
		return dst[:at], c.refuse(cause.Code, d, "It would not read back: %s.", cause.Message)
	case back.Null:
		return dst[:at], c.refuse(pgerr.InvalidParameterValue, d, "It would read back as NULL.")
	case !c.equal(d, back):
		return dst[:at], c.refuse(pgerr.InvalidParameterValue, d, "It would read back as %s.", c.show(back))
	}
	return dst, nil
}

// frame pads, inverts and ends the spelling that dst has from at.
func (c *Codec) frame(dst []byte, at int) []byte {
	for c.pad != nil && len(dst)-at < c.Width {
		dst = append(dst, c.pad[0])
	}
	if c.Desc {
		invert(dst[at:])
	}
	return append(dst, c.Separator...)
}

func invert(b []byte) []byte {
	for i := range b {
		b[i] = ^b[i]
	}
	return b
}

func (c *Codec) refuse(code pgerr.Code, d types.Datum, reason string, args ...any) error {
	return pgerr.New(code, "value %s cannot be stored", c.show(d)).WithDetail(reason, args...)
}

func (c *Codec) show(d types.Datum) string {
	return Quote(types.TextFormatter(c.t, &types.Context{Zone: time.UTC})(nil, d))
}

// Unique reports whether a value has just one spelling in a key.
func (c *Codec) Unique() bool { return c.listed && len(c.spellings) == 1 && c.rare == nil }

// Sorted reports whether keys sort as this column's values do, or the other way if Desc.
func (c *Codec) Sorted() bool {
	if c.order != lexical {
		return c.order != unsorted
	}
	// What follows a value must sort below whatever a longer value could have there.
	lowest := byte(0)
	if c.Desc {
		lowest = 0xFF
	}
	switch {
	case c.Width != 0:
		return c.pad == nil || c.pad[0] == 0
	case len(c.Separator) == 0:
		return !c.Desc
	}
	return c.Separator[0] == lowest && (len(c.Separator) == 1 || isString(c.t))
}

// Wraps qualifies Sorted: the stored values whose first bit is set come before the others.
func (c *Codec) Wraps() bool { return c.order == signed }
