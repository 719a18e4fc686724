package importer

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"unicode/utf8"

	"pghbase/catalog"
	"pghbase/internal/codec"
	"pghbase/internal/types"
)

// kind is a way to read values. It takes only bytes that lose nothing by it, and that
// are unlikely to have been meant in another way.
type kind struct {
	t       types.OID
	options map[string]string
	takes   func([]byte) bool
	// what names such values in a note, and distinct is how many different ones it takes to be sure.
	what     string
	distinct int
}

const (
	integerText = `(?:0|-?[1-9]\d*)`
	decimalText = `-?(?:0|[1-9]\d*)\.\d+`
	dateText    = `\d{4}-\d\d-\d\d`
	// Hour 24 and second 60 would be read as another time.
	clockText = `(?:[01]\d|2[0-3]):\d\d:[0-5]\d`
	timeText  = dateText + `[ T]` + clockText + `(?:\.\d{1,6})?`

	// longestTyped spares the patterns long values, which can only be text.
	longestTyped = 64
)

var javaBytes = map[string]string{"encoding": "bytes"}

// kinds are in order of preference. Those of text come first.
var kinds = [...]kind{
	spelled(types.Int8, "integers", integerText, ""),
	spelled(types.Numeric, "numbers", integerText+"|"+decimalText, ""),
	spelled(types.Float8, "numbers", decimalText+`(?:E-?\d+)?`, ""),
	spelled(types.Bool, "booleans", "true|false", ""),
	spelled(types.UUID, "UUIDs", `(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})`, ""),
	spelled(types.Date, "dates", dateText, ""),
	spelled(types.Timestamp, "times", timeText, ""),
	spelled(types.Timestamptz, "times", timeText+`(?:Z| ?[+-]\d\d(?::?\d\d)?)`, ""),
	spelled(types.Timestamptz, "times", `\d\d/[A-Z][a-z]{2}/\d{4}:`+clockText+` [+-]\d{4}`, "DD/Mon/YYYY:HH24:MI:SS TZHTZM"),
	{t: types.Inet, what: "addresses", takes: isAddress},

	// The bits of these integers are, as a float, either NaN or too small for anyone's use.
	{types.Int8, javaBytes, func(b []byte) bool { return len(b) == 8 && within(int64(binary.BigEndian.Uint64(b)), 1<<48) }, "Java longs", 1},
	{types.Int4, javaBytes, func(b []byte) bool { return len(b) == 4 && within(int64(int32(binary.BigEndian.Uint32(b))), 1<<23) }, "Java ints", 1},
	{types.Float8, javaBytes, isShortDouble, "Java doubles", 3},
	{types.Bool, javaBytes, func(b []byte) bool { return string(b) == "\x00" || string(b) == "\xff" }, "Java booleans", 2},
}

// spelled is a kind of text that fits a pattern, and decodes.
func spelled(t types.OID, what, pattern, template string) kind {
	k, whole := kind{t: t, what: what}, regexp.MustCompile("^(?:"+pattern+")$")
	if template != "" {
		k.options = map[string]string{"format": template}
	}
	c, err := codec.New(t.Type(), codec.Options{Format: template})
	if err != nil {
		panic(err)
	}
	k.takes = func(b []byte) bool {
		if !whole.Match(b) {
			return false
		}
		_, _, err := c.Decode(nil, b)
		return err == nil
	}
	return k
}

func within(n, limit int64) bool { return -limit < n && n < limit }

func isAddress(b []byte) bool {
	address, err := netip.ParseAddr(string(b))
	return err == nil && address.Zone() == ""
}

// isShortDouble takes a double of a usual size with few digits, as hardly any other 8 bytes are.
func isShortDouble(b []byte) bool {
	if len(b) != 8 {
		return false
	}
	f := math.Abs(math.Float64frombits(binary.BigEndian.Uint64(b)))
	return f == 0 || 1e-9 < f && f < 1e15 && len(strconv.FormatFloat(f, 'e', -1, 64)) <= len("1.23456789012e+00")
}

// isText reports whether bytes are UTF-8 without the control characters that only binary values have.
func isText(b []byte) bool {
	return utf8.Valid(b) && !bytes.ContainsFunc(b, func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' && r != '\r' && r != '\x1b' })
}

// evidence is what the values of a cell have been like.
type evidence struct {
	// cells counts them all, and values those that are neither empty nor one of the dashes.
	cells, values, dashes int
	// binary counts those that are not text, and padded the numbers with a zero or plus in front.
	binary, padded    int
	taken             [len(kinds)]int
	shortest, longest int
	// distinct has up to enoughDistinct short values.
	distinct []string
}

const enoughDistinct = 3

var paddedNumber = regexp.MustCompile(`^(?:\+|-?0)\d+(?:\.\d+)?$`)

func (e *evidence) add(value []byte) {
	one := evidence{cells: 1}
	switch {
	case string(value) == "-":
		one.dashes = 1
	case len(value) > 0:
		one.values, one.shortest, one.longest = 1, len(value), len(value)
		text := isText(value)
		if !text {
			one.binary = 1
		}
		if len(value) > longestTyped {
			break
		}
		if one.distinct = []string{string(value)}; paddedNumber.Match(value) {
			one.padded = 1
		}
		for i := range kinds {
			if kinds[i].takes(value) {
				one.taken[i] = 1
			}
		}
	}
	e.merge(&one)
}

func (e *evidence) merge(other *evidence) {
	if other.values > 0 && (e.values == 0 || other.shortest < e.shortest) {
		e.shortest = other.shortest
	}
	e.cells, e.values, e.dashes = e.cells+other.cells, e.values+other.values, e.dashes+other.dashes
	e.binary, e.padded, e.longest = e.binary+other.binary, e.padded+other.padded, max(e.longest, other.longest)
	for i, n := range other.taken {
		e.taken[i] += n
	}
	for _, value := range other.distinct {
		if len(e.distinct) < enoughDistinct && !slices.Contains(e.distinct, value) {
			e.distinct = append(e.distinct, value)
		}
	}
}

// guess chooses a type that reads every value seen, or text or bytea where two would.
// With binaryNearby, other cells of the table are known not to be text.
func (e *evidence) guess(binaryNearby bool) draft {
	d := draft{Column: catalog.Column{Type: types.Text.Type(), Options: map[string]string{}}}
	most := slices.Index(e.taken[:], slices.Max(e.taken[:]))
	k, all := &kinds[most], e.values > 0 && e.taken[most] == e.values
	java := map[int]string{4: "int", 8: "long"}
	if binaryNearby {
		java[2] = "short"
	}
	switch {
	case e.binary > 0 && all && e.dashes == 0 && len(e.distinct) >= k.distinct && !e.onlyZeros():
		d.Type, d.note = k.t.Type(), "its values look like "+k.what
		maps.Copy(d.Options, k.options)
	case e.binary > 0:
		d.Type, d.note = types.Bytea.Type(), e.whyBytes()
	case e.shortest == e.longest && java[e.longest] != "" && len(e.distinct) < enoughDistinct && (binaryNearby || all && k.t != types.Bool):
		d.note = fmt.Sprintf("its few values all have %d bytes, and may be text or a Java %s", e.longest, java[e.longest])
	case all:
		d.Type = k.t.Type()
		if maps.Copy(d.Options, k.options); e.dashes > 0 {
			d.Options["null"], d.note = "-", `its value "-" is read as NULL`
		}
	case e.padded > 0:
		d.note = "some of its numbers have a zero or a plus in front, which a number would lose"
	case e.values > 0 && 2*e.taken[most] >= e.values:
		d.note = fmt.Sprintf("of its %d values in the sample, only %d are %s", e.values, e.taken[most], k.what)
	}
	return d
}

// onlyZeros reports whether the one value seen is zero in any type.
func (e *evidence) onlyZeros() bool {
	return len(e.distinct) == 1 && len(bytes.Trim([]byte(e.distinct[0]), "\x00")) == 0
}

func (e *evidence) whyBytes() string {
	java := map[int]string{1: "byte or boolean", 2: "short", 4: "int or float", 8: "long or double"}[e.longest]
	if e.shortest == e.longest && java != "" {
		return fmt.Sprintf("its values all have %d bytes, and may be a Java %s, or something else. If you know which, give it that type and encoding 'bytes'", e.longest, java)
	}
	return fmt.Sprintf("%d of its %d values in the sample are binary, or text that is not UTF-8", e.binary, e.values)
}
