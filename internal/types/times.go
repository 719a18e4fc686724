package types

import (
	"time"

	"pghbase/internal/pgerr"
	"pghbase/internal/types/datetime"
)

// LoadZone resolves a time zone as SET TimeZone does. The location's name is what SHOW gives.
func LoadZone(name string) (*time.Location, error) { return datetime.LoadLocation(name) }

// FromTime converts to a Timestamptz.
func FromTime(t time.Time) int64 { return datetime.FromTime(t) }

// Reader returns the context as package datetime takes it. A nil context means UTC.
func (c *Context) Reader() datetime.Reader {
	if c == nil {
		return datetime.Reader{}
	}
	return datetime.Reader{Zone: datetime.ZoneOf(c.Zone), Now: c.Now}
}

func timeParser(oid OID, c *Context) Parser {
	r, read := c.Reader(), (*datetime.Reader).Timestamptz
	switch oid {
	case Date:
		read = (*datetime.Reader).Date
	case Time:
		read = (*datetime.Reader).Time
	case Timestamp:
		read = (*datetime.Reader).Timestamp
	}
	return func(buf, src []byte) (Datum, []byte, error) {
		n, err := read(&r, src)
		return Datum{Int: n}, buf, err
	}
}

func intervalParser(t Type) Parser {
	return func(buf, src []byte) (Datum, []byte, error) {
		iv, err := datetime.ParseInterval(src, t.intervalModifier())
		return appended(buf, iv.Append(buf), err)
	}
}

func compileTemplate(t Type, template string) (*datetime.Template, error) {
	switch t.OID {
	case Date, Time, Timestamp, Timestamptz:
		return datetime.CompileTemplate(template), nil
	}
	return nil, pgerr.New(pgerr.DatatypeMismatch, "a date and time template does not apply to type %s", t)
}

// TemplateParser reads dates and times of type t by a to_timestamp template.
// Text that names no zone is in c's. As in a cast from text, only a timestamptz
// heeds an offset. Unlike to_timestamp, it refuses text that ends before the
// template does or goes on after it, since that would give a wrong time silently.
func TemplateParser(t Type, template string, c *Context) (Parser, error) {
	compiled, err := compileTemplate(t, template)
	if err == nil {
		err = compiled.Readable()
	}
	if err != nil {
		return nil, err
	}
	zone := c.Reader().Zone
	return t.modifying(func(buf, src []byte) (d Datum, _ []byte, _ error) {
		r, err := compiled.Parse(src)
		switch {
		case err != nil:
		case !r.Whole:
			err = pgerr.New(pgerr.InvalidDatetimeFormat, `"%s" does not match the format "%s"`, src, template)
		case t.OID == Timestamptz:
			d.Int, err = r.Instant(zone)
		case t.OID == Timestamp:
			d.Int, err = datetime.Zone{}.At(r.Date, r.Clock)
		case t.OID == Time:
			d.Int = r.Clock
		case datetime.ValidDate(r.Date):
			d.Int = r.Date
		default:
			err = datetime.ErrDateRange
		}
		return d, buf, err
	}), nil
}

// TemplateFormatter writes dates and times of type t by a to_char template. An
// infinity, for which no template has a form, is written as its name.
func TemplateFormatter(t Type, template string, c *Context) (Formatter, error) {
	compiled, err := compileTemplate(t, template)
	if err != nil {
		return nil, err
	}
	plain := TextFormatter(t, c)
	var zone *datetime.Zone
	if t.OID == Timestamptz {
		zone = new(c.Reader().Zone)
	}
	return func(dst []byte, d Datum) []byte {
		switch {
		case datetime.IsInfinite(d.Int) || (t.OID == Date && datetime.IsInfiniteDate(d.Int)):
			return plain(dst, d)
		case t.OID == Date:
			return compiled.AppendDate(dst, d.Int)
		}
		return compiled.AppendTimestamp(dst, d.Int, zone)
	}, nil
}
