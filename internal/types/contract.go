package types

import "time"

// Lookup returns the type with an internal name, as the parser gives it (int4,
// bpchar, timestamptz), and the numbers in its brackets. Errors: 42704, 0A000, 22023.
func Lookup(name string, modifiers []int32) (Type, error) { panic("contract") }

// Known reports whether oid is a type that we have.
func Known(oid OID) bool { panic("contract") }

// String is the name that format_type gives, such as "character varying(8)".
func (t Type) String() string { panic("contract") }

// Name is the internal name, such as "int4".
func (o OID) Name() string { panic("contract") }

// Size is pg_type.typlen.
func (o OID) Size() int16 { panic("contract") }

// ArrayOf returns the array type of an element type, if it has one.
func ArrayOf(element Type) (Type, bool) { panic("contract") }

// Element returns the element type of an array type.
func (t Type) Element() (Type, bool) { panic("contract") }

// Ordered reports whether values of the type can be compared; json cannot.
func (t Type) Ordered() bool { panic("contract") }

// Parser reads a value and applies the type's modifier. The datum's bytes are
// either part of src or appended to buf, which is returned for reuse.
type Parser func(buf, src []byte) (Datum, []byte, error)

// Formatter appends a value that is not null.
type Formatter func(dst []byte, d Datum) []byte

// TextParser returns the type's input function.
func TextParser(t Type, c *Context) Parser { panic("contract") }

// BinaryParser returns the type's receive function.
func BinaryParser(t Type) Parser { panic("contract") }

// TextFormatter returns the type's output function.
func TextFormatter(t Type, c *Context) Formatter { panic("contract") }

// BinaryFormatter returns the type's send function.
func BinaryFormatter(t Type) Formatter { panic("contract") }

// KeyFormatter returns a form whose bytes order as the values do, are equal
// exactly when the values are, and are never a prefix of another value's.
func KeyFormatter(t Type) Formatter { panic("contract") }

// Comparer returns the type's order over values that are not null.
func Comparer(t Type) func(a, b Datum) int { panic("contract") }

// Bytewise reports whether the type is of KindBytes and compares as its bytes do.
func (t Type) Bytewise() bool { panic("contract") }

// LoadZone resolves a time zone as SET TimeZone does.
func LoadZone(name string) (*time.Location, error) { panic("contract") }

// FromTime converts to a Timestamptz.
func FromTime(t time.Time) int64 { panic("contract") }

// TemplateParser reads dates and times of type t by a to_timestamp template.
// Text that names no zone is in c's.
func TemplateParser(t Type, template string, c *Context) (Parser, error) { panic("contract") }

// TemplateFormatter writes dates and times of type t by a to_char template.
func TemplateFormatter(t Type, template string, c *Context) (Formatter, error) { panic("contract") }
