package types

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"pghbase/internal/pgerr"
	"pghbase/internal/types/ascii"
)

// The types of the system catalogs.
const (
	Char       OID = 18   // KindBytes: one byte other than NUL, or none
	Int2Vector OID = 22   // KindBytes: an Array that starts at 0
	ObjectID   OID = 26   // KindInt: SQL's oid, an unsigned 32 bits
	XID        OID = 28   // KindInt: as ObjectID
	OIDVector  OID = 30   // KindBytes: as Int2Vector
	NodeTree   OID = 194  // KindBytes: an expression's stored SQL
	ACLItem    OID = 1033 // KindBytes: its text
	AnyArray   OID = 2277 // KindBytes: the text of an array, as pg_stats has it

	// These are an ObjectID whose text is the object's name.
	Regproc      OID = 24
	Regprocedure OID = 2202
	Regclass     OID = 2205
	Regtype      OID = 2206
	Regnamespace OID = 4089
	Regrole      OID = 4096
)

// Aliases lists the types that show an object's name in place of its number.
var Aliases = []OID{Regproc, Regprocedure, Regclass, Regtype, Regnamespace, Regrole}

// IsAlias reports whether the type is one of Aliases.
func (o OID) IsAlias() bool { return slices.Contains(Aliases, o) }

// IsVector reports whether the type is an array in all but its name and its text.
func (o OID) IsVector() bool { return o == Int2Vector || o == OIDVector }

func (o OID) unsigned() bool { return o == ObjectID || o == XID || o.IsAlias() }

// Objects knows the catalog's objects by the names that one session has for them.
type Objects interface {
	// NameOf returns the text of a value of an alias type, or "" if there is no such object.
	NameOf(alias OID, id uint32) string
	// Find is the reverse.
	Find(alias OID, name string) (uint32, error)
}

func (c *Context) objects() Objects {
	if c == nil {
		return nil
	}
	return c.Objects
}

// unsignedParser also takes a negative number, for the value with the same 32 bits.
func unsignedParser(oid OID) Parser {
	parse := intParser(Int8)
	return func(buf, src []byte) (Datum, []byte, error) {
		d, _, err := parse(buf, src)
		switch {
		case pgerr.Is(err, pgerr.InvalidTextRepresentation):
			return d, buf, invalidText(oid, src)
		case err != nil || d.Int < math.MinInt32 || d.Int > math.MaxUint32:
			return d, buf, intOutOfRange(oid, src)
		}
		return Datum{Int: int64(uint32(d.Int))}, buf, nil
	}
}

func aliasParser(alias OID, objects Objects) Parser {
	number := unsignedParser(ObjectID)
	return func(buf, src []byte) (Datum, []byte, error) {
		switch {
		case string(src) == "-":
			return Datum{}, buf, nil
		case objects == nil || len(src) > 0 && len(bytes.TrimLeft(src, "0123456789")) == 0:
			return number(buf, src)
		}
		if err := CheckText(src); err != nil {
			return Datum{}, buf, err
		}
		id, err := objects.Find(alias, string(src))
		return Datum{Int: int64(id)}, buf, err
	}
}

func aliasFormatter(alias OID, objects Objects) Formatter {
	return func(dst []byte, d Datum) []byte {
		name := ""
		switch {
		case d.Int == 0:
			name = "-"
		case alias == Regtype && Known(OID(d.Int)):
			name = OID(d.Int).Type().String()
		case objects != nil:
			name = objects.NameOf(alias, uint32(d.Int))
		}
		if name == "" {
			return strconv.AppendInt(dst, d.Int, 10)
		}
		return append(dst, name...)
	}
}

// parseChar takes the first byte, or the one that \ooo stands for.
func parseChar(buf, src []byte) (Datum, []byte, error) {
	if len(src) == len(`\000`) && src[0] == '\\' {
		if n, err := strconv.ParseUint(string(src[1:]), 8, 9); err == nil {
			return appended(buf, AppendChar(buf, byte(n)), nil)
		}
	}
	return Datum{Bytes: src[:min(len(src), 1)]}, buf, CheckText(src)
}

// AppendChar appends the value of type "char" that a byte stands for.
func AppendChar(dst []byte, b byte) []byte {
	if b == 0 {
		return dst
	}
	return append(dst, b)
}

func formatChar(dst []byte, d Datum) []byte {
	if b := ascii.Peek(d.Bytes); b > math.MaxInt8 {
		return fmt.Appendf(dst, `\%03o`, b)
	}
	return append(dst, d.Bytes...)
}

func receiveChar(buf, src []byte) (Datum, []byte, error) {
	return appended(buf, AppendChar(buf, ascii.Peek(src)), checkSize(src, 1))
}

func vectorParser(element Type) Parser {
	parse := TextParser(element, nil)
	return buildingArray(element, func(w *arrayWork, src []byte) error {
		for word := range bytes.FieldsSeq(src) {
			if err := w.parse(parse, word); err != nil {
				return err
			}
		}
		w.dims = append(w.dims, Dim{Len: int32(w.Len())})
		return nil
	})
}

func vectorReceiver(t OID, receive Parser) Parser {
	return func(buf, src []byte) (Datum, []byte, error) {
		d, buf, err := receive(buf, src)
		if err != nil {
			return d, buf, err
		}
		a := Array(d.Bytes)
		valid := a.NDims() == 0 || a.NDims() == 1 && a.Dim(0).Lower == 0
		for i := range a.Len() {
			valid = valid && !a.At(i).Null
		}
		if !valid {
			err = pgerr.New(pgerr.InvalidBinaryRepresentation, "invalid %s data", t.Name())
		}
		return d, buf, err
	}
}

func formatVector(dst []byte, d Datum) []byte {
	a := Array(d.Bytes)
	for i := range a.Len() {
		if i > 0 {
			dst = append(dst, ' ')
		}
		dst = strconv.AppendInt(dst, a.At(i).Int, 10)
	}
	return dst
}

// parseACLItem checks the form grantee=privileges/grantor, but not that the roles exist.
func parseACLItem(buf, src []byte) (Datum, []byte, error) {
	const modes = "arwdDxtXUCTcsA"
	quoted := false
	equals := bytes.IndexFunc(src, func(r rune) bool {
		quoted = quoted != (r == '"')
		return r == '=' && !quoted
	})
	if equals < 0 {
		return Datum{}, buf, invalidText(ACLItem, src)
	}
	if privileges, _, _ := strings.Cut(string(src[equals+1:]), "/"); strings.Trim(privileges, modes+"*") != "" {
		return Datum{}, buf, pgerr.New(pgerr.InvalidTextRepresentation, `invalid mode character: must be one of "%s"`, modes)
	}
	return parseText(buf, src)
}

// refusing is the parser of a type whose values only the catalogs make.
func refusing(oid OID) Parser {
	return func(buf, _ []byte) (Datum, []byte, error) {
		return Datum{}, buf, pgerr.New(pgerr.FeatureNotSupported, "cannot accept a value of type %s", oid.Type())
	}
}
