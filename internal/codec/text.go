package codec

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"pghbase/internal/pgerr"
	"pghbase/internal/ranges"
	"pghbase/internal/types"
	"pghbase/internal/types/ascii"
	"pghbase/internal/types/inet"
)

// verbatim is the form of text and bytea: the value's own bytes.
func verbatim(t types.Type) form {
	f := form{spellings: []types.Formatter{appendBytes}, listed: true, cover: coverBytes, order: lexical}
	switch t.OID {
	case types.Bytea:
		f.parse = parseBytes
	case types.Varchar:
		// Input drops spaces beyond the length, which would be a second spelling.
		f.parse = onlySpelled(types.TextParser(t, nil), f.spellings, "Declare the column as text, or with a greater length.")
		if f.plain = math.MaxInt; t.Mod != 0 {
			f.plain = t.Length() + 1
		}
	default:
		f.parse, f.plain = types.TextParser(t, nil), math.MaxInt
	}
	return f
}

func appendBytes(dst []byte, d types.Datum) []byte { return append(dst, d.Bytes...) }

func parseBytes(buf, src []byte) (types.Datum, []byte, error) {
	return types.Datum{Bytes: src}, buf, nil
}

func coverBytes(iv ranges.Interval) []ranges.Span {
	at := func(cut ranges.Cut) []byte {
		switch cut.Side {
		case ranges.Below:
			return append([]byte{}, cut.Value.Bytes...)
		case ranges.Above:
			return ranges.After(cut.Value.Bytes)
		}
		return nil
	}
	return []ranges.Span{{Lo: at(iv.Lo), Hi: at(iv.Hi)}}
}

// onlySpelled makes a parser refuse all but the listed spellings.
func onlySpelled(parse types.Parser, spellings []types.Formatter, hint string) types.Parser {
	return func(buf, src []byte) (types.Datum, []byte, error) {
		d, buf, err := parse(buf, src)
		if err != nil {
			return d, buf, err
		}
		at := len(buf)
		for _, spell := range spellings {
			if buf = spell(buf[:at], d); bytes.Equal(buf[at:], src) {
				return d, buf[:at], nil
			}
		}
		err = pgerr.New(pgerr.InvalidTextRepresentation, "expected the spelling %s", Quote(spellings[0](nil, d))).WithHint("%s", hint)
		return d, buf[:at], err
	}
}

const textKeyHint = "Map this part of the key as text, and cast it in queries."

// printed is PostgreSQL's own text for a type.
func printed(t types.Type, o Options) form {
	f := form{
		parse:     types.TextParser(t, &types.Context{Zone: o.Zone}),
		spellings: []types.Formatter{types.TextFormatter(t, utc)},
	}
	switch t.OID {
	case types.Bool:
		f.spellings[0] = func(dst []byte, d types.Datum) []byte { return strconv.AppendBool(dst, d.Int != 0) }
	case types.Numeric, types.Float4, types.Float8:
		if o.Width != 0 {
			return padLeft(f, o)
		}
	case types.Date, types.Timestamp, types.Timestamptz:
		return isoTime(f, t, o)
	case types.Bpchar:
		f.spellings = []types.Formatter{appendTrimmed, appendBytes}
		if o.Key && t.Mod != 0 {
			f.spellings[1] = repad(f.parse)
			f.parse, f.listed = onlySpelled(f.parse, f.spellings, textKeyHint), true
		}
	case types.UUID:
		if !o.Key {
			f.pattern = uuidPattern
		} else {
			f.spellings = append(f.spellings, upper(f.spellings[0]), appendHex, upper(appendHex))
			if o.Width == hex.EncodedLen(uuidSize) {
				f.spellings = f.spellings[2:]
			}
			f.parse, f.listed = onlySpelled(f.parse, f.spellings, textKeyHint), true
		}
	case types.Inet:
		if !o.Key {
			f.pattern = inetPattern
		} else {
			f.parse, f.listed, f.cover = onlySpelled(f.parse, f.spellings, textKeyHint), true, inetCover
		}
	}
	return f
}

const uuidSize = 16

func appendTrimmed(dst []byte, d types.Datum) []byte {
	return append(dst, bytes.TrimRight(d.Bytes, " ")...)
}

// repad writes a character(n) with its padding, which a constant may lack.
func repad(parse types.Parser) types.Formatter {
	return func(dst []byte, d types.Datum) []byte {
		padded, buf, err := parse(dst, d.Bytes)
		if err != nil {
			padded = d
		}
		return append(buf[:len(dst)], padded.Bytes...)
	}
}

func appendHex(dst []byte, d types.Datum) []byte { return hex.AppendEncode(dst, d.Bytes) }

func upper(spell types.Formatter) types.Formatter {
	return func(dst []byte, d types.Datum) []byte {
		at := len(dst)
		dst = spell(dst, d)
		for i := at; i < len(dst); i++ {
			dst[i] = ascii.Upper(dst[i])
		}
		return dst
	}
}

// padLeft fills the spellings of a number out to a width.
func padLeft(f form, o Options) form {
	pad := leftPad(o)
	parse, spell := f.parse, f.spellings[0]
	return form{
		width: o.Width,
		parse: func(buf, src []byte) (types.Datum, []byte, error) {
			for len(src) > 1 && src[0] == pad {
				src = src[1:]
			}
			return parse(buf, src)
		},
		spellings: []types.Formatter{func(dst []byte, d types.Datum) []byte {
			at := len(dst)
			for dst = spell(dst, d); len(dst)-at < o.Width; {
				dst = slices.Insert(dst, at, pad)
			}
			return dst
		}},
	}
}

func leftPad(o Options) byte {
	if o.Pad != nil {
		return o.Pad[0]
	}
	return '0'
}

func uuidPattern(iv ranges.Interval) string {
	if !iv.Lo.Bounded() || !iv.Hi.Bounded() || !bytes.Equal(iv.Lo.Value.Bytes, iv.Hi.Value.Bytes) {
		return ""
	}
	var groups []string
	for group := range slices.Chunk(iv.Lo.Value.Bytes, 2) {
		groups = append(groups, hex.EncodeToString(group))
	}
	return `\{?(?i:` + strings.Join(groups, "-?") + ")"
}

// inetPattern finds the leading octets that two IPv4 networks share. Whatever
// lies between the two has those too, and may write them with zeros in front.
func inetPattern(iv ranges.Interval) string {
	if !iv.Lo.Bounded() || !iv.Hi.Bounded() {
		return ""
	}
	lo, hi := inet.Prefix(iv.Lo.Value.Bytes), inet.Prefix(iv.Hi.Value.Bytes)
	if lo.Addr().Is6() {
		return ".*:"
	}
	if hi.Addr().Is6() {
		return ""
	}
	var octets []string
	for i, octet := range lo.Addr().As4() {
		if octet != hi.Addr().As4()[i] || min(lo.Bits(), hi.Bits()) < 8*(i+1) {
			break
		}
		octets = append(octets, fmt.Sprintf("0*%d", octet))
	}
	if octets == nil {
		return ""
	}
	return strings.Join(octets, `\.`) + `\b`
}
