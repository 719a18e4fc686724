package function

import (
	"bytes"
	"math"

	"pghbase/internal/pgerr"
	"pghbase/internal/types"
)

// unit is what the positions in a string count: characters of text, or bytes of bytea.
type unit struct {
	title string
	oid   types.OID
	raw   bool
}

var stringUnits = []unit{{stringsTitle, tText, false}, {binaryStrings, tBytea, true}}

// literal and shown are how the examples write a string, and how it is printed.
func (u unit) literal(s string) string {
	if u.raw {
		return "'" + s + "'::bytea"
	}
	return "'" + s + "'"
}

func (u unit) shown(s string) string {
	return string(types.TextFormatter(u.oid.Type(), nil)(nil, textDatum(s)))
}

func init() {
	for _, u := range stringUnits {
		t, word, two := u.oid, u.literal("gateway"), sig(u.oid, u.oid)
		for _, name := range []string{"substring", "substr"} {
			register(u.title,
				scalar(name, sig(t, tInt4), t, pure2(u.from), "From a position on.", name+"("+word+", 5)", u.shown("way")),
				scalar(name, sig(t, tInt4, tInt4), t, ternary(u.part), "So many from a position.", name+"("+word+", 2, 3)", u.shown("ate")))
		}
		overlay := "overlay(" + word + " PLACING " + u.literal("run") + " FROM 1"
		register(u.title,
			scalar("position", two, tInt4, pure2(u.position), "Where a part first occurs, or 0.", "position("+u.literal("way")+" IN "+word+")", "5"),
			scalar("overlay", sig(t, t, tInt4), t, rowwise(u.overlay), "Writes over a part.", overlay+")", u.shown("runeway")),
			scalar("overlay", sig(t, t, tInt4, tInt4), t, rowwise(u.overlay), "Replaces a part of a given length.", overlay+" FOR 4)", u.shown("runway")))
		for _, side := range trimSides {
			trim := func(s, set []byte) []byte { return u.trim(s, set, side.left, side.right) }
			register(u.title, scalar(side.name, two, t, pure2(trim), "Drops members of a set from "+side.where+".",
				side.name+"("+u.literal("/-a-/")+", "+u.literal("-/")+")", u.shown(side.want)))
			if !u.raw {
				register(u.title, scalar(side.name, sig(t), t, pure(func(s []byte) []byte { return trim(s, space) }),
					"Drops spaces from "+side.where+".", "length("+side.name+"(' a  '))", side.length))
			}
		}
	}
	register(stringsTitle,
		scalar("strpos", sig(tText, tText), tInt4, pure2(stringUnits[0].position), "Where the second string first occurs, or 0.", "strpos('gateway', 'a')", "2"),
		scalar("left", sig(tText, tInt4), tText, pure2(func(s []byte, n int64) []byte { return s[:charOffset(s, n, n < 0)] }),
			"The first n characters, or all but the last -n.", "left('gateway', 4)", "gate"),
		scalar("right", sig(tText, tInt4), tText, pure2(func(s []byte, n int64) []byte { return s[charOffset(s, -n, n >= 0):] }),
			"The last n characters, or all but the first -n.", "right('gateway', 3)", "way"),
	)
}

var trimSides = []struct {
	name, where  string
	left, right  bool
	want, length string
}{{"btrim", "both ends", true, true, "a", "1"}, {"ltrim", "the start", true, false, "a-/", "3"}, {"rtrim", "the end", false, true, "/-a", "2"}}

// charOffset is the offset of n characters after the start or, with n negative, before the end.
func charOffset(s []byte, n int64, fromEnd bool) int {
	if fromEnd {
		n += charCount(s)
	}
	return skipChars(s, n)
}

func (u unit) skip(s []byte, n int64) int {
	if u.raw {
		return int(min(max(n, 0), byteCount(s)))
	}
	return skipChars(s, n)
}

func (u unit) count(s []byte) int64 {
	if u.raw {
		return byteCount(s)
	}
	return charCount(s)
}

func (u unit) from(s []byte, start int64) []byte { return s[u.skip(s, start-1):] }

var errNegativeLength = pgerr.New(pgerr.SubstringError, "negative substring length not allowed")

func (u unit) part(s []byte, start, length int64) ([]byte, error) {
	if length < 0 {
		return nil, errNegativeLength
	}
	s = u.from(s, start)
	return s[:u.skip(s, length+min(start-1, 0))], nil
}

func (u unit) position(s, part []byte) int64 {
	at := bytes.Index(s, part)
	if at < 0 {
		return 0
	}
	return u.count(s[:at]) + 1
}

func (u unit) overlay(*Call) rowFunc {
	return func(buf []byte, args []types.Datum) (types.Datum, []byte, error) {
		s, start, length := args[0].Bytes, args[2].Int, u.count(args[1].Bytes)
		if len(args) > 3 {
			length = args[3].Int
		}
		switch {
		case start <= 0:
			return built(buf, errNegativeLength)
		case start+length > math.MaxInt32:
			return built(buf, integer.outOfRange)
		}
		buf = append(append(buf, s[:u.skip(s, start-1)]...), args[1].Bytes...)
		return built(append(buf, u.from(s, start+length)...), nil)
	}
}

func (u unit) trim(s, set []byte, left, right bool) []byte {
	for left && len(s) > 0 && bytes.Contains(set, s[:firstSize(s, u.raw)]) {
		s = s[firstSize(s, u.raw):]
	}
	for right && len(s) > 0 && bytes.Contains(set, s[len(s)-lastSize(s, u.raw):]) {
		s = s[:len(s)-lastSize(s, u.raw)]
	}
	return s
}
