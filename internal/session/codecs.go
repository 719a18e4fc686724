package session

import (
	"slices"

	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/planner/plan"
)

// The formats of a value, by the protocol's numbers.
const (
	textFormat   = 0
	binaryFormat = 1
)

// Column is a column of a result, in the format that the client asked for.
type Column struct {
	plan.Field
	Format int16
	// Append writes a value. It is nil if the value's own bytes are that form.
	Append types.Formatter
}

// codecs keeps the parsers and formatters of a plan from one use to the next.
type codecs struct {
	context types.Context
	// parsers is by parameter, then format.
	parsers [][2]types.Parser
	// columns is for formats. Portals share it, so it is replaced and never changed.
	columns []Column
	formats []int16
}

// formatAt reads a list of formats, where none means text and one means all.
func formatAt(formats []int16, i int) (int16, error) {
	if len(formats) == 0 {
		return textFormat, nil
	}
	format := formats[min(i, len(formats)-1)]
	if format != textFormat && format != binaryFormat {
		return 0, pgerr.New(pgerr.InvalidParameterValue, "unsupported format code: %d", format)
	}
	return format, nil
}

func (p *planned) parser(i int, format int16) types.Parser {
	c := &p.codecs
	if c.parsers == nil {
		c.parsers = make([][2]types.Parser, len(p.Params))
	}
	if c.parsers[i][format] == nil {
		if format == binaryFormat {
			c.parsers[i][format] = types.BinaryParser(p.Params[i])
		} else {
			c.parsers[i][format] = types.TextParser(p.Params[i], &c.context)
		}
	}
	return c.parsers[i][format]
}

func (p *planned) columns(formats []int16) ([]Column, error) {
	c := &p.codecs
	if p.fields == nil || c.columns != nil && slices.Equal(c.formats, formats) {
		return c.columns, nil
	}
	if len(formats) > 1 && len(formats) != len(p.fields) {
		return nil, pgerr.New(pgerr.ProtocolViolation, "bind message has %d result formats but query has %d columns", len(formats), len(p.fields))
	}
	columns, err := columnsOf(p.fields, formats, &c.context)
	c.columns, c.formats = columns, slices.Clone(formats)
	return columns, err
}

func columnsOf(fields []plan.Field, formats []int16, c *types.Context) ([]Column, error) {
	columns := make([]Column, len(fields))
	for i, field := range fields {
		format, err := formatAt(formats, i)
		if err != nil {
			return nil, err
		}
		columns[i] = Column{field, format, formatter(field.Type, format, c)}
	}
	return columns, nil
}

func formatter(t types.Type, format int16, c *types.Context) types.Formatter {
	switch {
	case t.OID == types.Text || t.OID == types.Varchar || t.OID == types.Bpchar:
		return nil
	case format == binaryFormat:
		return types.BinaryFormatter(t)
	}
	return types.TextFormatter(t, c)
}
