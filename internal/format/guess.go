package format

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"time"

	"pghbase/internal/types"
)

// guess finds the narrowest type that holds all the values of a column.
type guess struct {
	// parsers has one for each of guessedTypes, or nil once a value has ruled it out.
	parsers []types.Parser
	buf     []byte
	values  int
	// An empty string in quotes is text, unless the file quotes the other values too.
	quotedEmpty, unquoted bool
	// odd is the first value that was text, and oddLine and oddFile are where.
	odd, oddFile string
	oddLine      int64
	// numberLike counts those of the first values that have a type, or are numbers to a person.
	numberLike int
	template   string
}

// guessedTypes are in order of preference.
var guessedTypes = []types.OID{types.Bool, types.Int8, types.Numeric, types.Inet, types.UUID, types.Date, types.Timestamptz, types.JSONB}

const notedValues = 100

func newGuess(template string) *guess {
	g, now := &guess{template: template}, time.Now()
	for _, oid := range guessedTypes {
		c := FileColumn{Column: Column{Type: oid.Type()}}
		if oid == types.Date || oid == types.Timestamptz {
			c.Template = template
		}
		parse, _ := (&File{zone: time.UTC}).parser(c, &now) // A bad template gives nil, and NewFile reports it.
		g.parsers = append(g.parsers, parse)
	}
	return g
}

func (g *guess) see(r *FileReader, f field) {
	value := f.value()
	g.quotedEmpty, g.unquoted = g.quotedEmpty || f.literal && len(value) == 0, g.unquoted || !f.literal && len(value) > 0
	if len(value) == 0 || r.file.hasNull && string(value) == r.file.null || g.oddLine > 0 && g.values >= notedValues {
		return
	}
	if g.values++; g.values <= notedValues && (looksLikeNumber.Match(value) || newGuess(g.template).typed(value)) {
		g.numberLike++
	}
	left := false
	for i, oid := range guessedTypes {
		// JSON says which values are strings, and only it nests.
		if isJSON := r.json != nil; isJSON && f.literal && i <= 2 || oid == types.JSONB && (!isJSON || f.literal) || !g.fits(i, value) {
			g.parsers[i] = nil
		}
		left = left || g.parsers[i] != nil
	}
	if !left && g.oddLine == 0 {
		g.odd, g.oddFile, g.oddLine = string(excerpt(value)), r.name, r.Place().line
	}
}

// typed reports whether a value has a type other than text and jsonb.
func (g *guess) typed(value []byte) bool {
	for i := 0; len(value) > 0 && guessedTypes[i] != types.JSONB; i++ {
		if g.fits(i, value) {
			return true
		}
	}
	return false
}

var (
	looksLikeNumber = regexp.MustCompile(`^[-+\p{Sc}(]*\p{Nd}[\p{Nd}.,'\p{Zs}]*[\p{Sc}%)\p{L}]{0,3}$`)
	// A date has a year and something more, or three numbers between slashes.
	looksLikeDate = regexp.MustCompile(`^\d{4}[-/.]\d\d?[-/.]\d|^\d\d?[-.]\d\d?[-.]\d{4}|^\d\d?/\d\d?/\d\d|^\d\d?[-/ ]\pL{3,9}[-/ ,]|^\pL{3,9},? .*\d`)
)

// fits is stricter than a type's input, which would lose the zeros of 007 and take "on" for true.
func (g *guess) fits(i int, value []byte) bool {
	if g.parsers[i] == nil {
		return false
	}
	var ok bool
	switch oid := guessedTypes[i]; oid {
	case types.Bool:
		ok = bytes.EqualFold(value, []byte("true")) || bytes.EqualFold(value, []byte("false"))
	case types.Int8, types.Numeric:
		digits := bytes.TrimPrefix(value, []byte("-"))
		n := countDigits(digits)
		ok = n > 0 && (n == 1 || digits[0] != '0') && len(bytes.Trim(digits[n:], "0123456789.eE+-")) == 0
	case types.Inet:
		ok = isAddress(value)
	case types.UUID:
		ok = len(value) == 36
	case types.Date, types.Timestamptz:
		isISO := len(value) > 4 && value[4] == '-' && countDigits(value) == 4
		ok = (g.template != "" || isISO || looksLikeDate.Match(value)) && (oid != types.Date || bytes.IndexByte(value, ':') < 0)
	case types.JSONB:
		return true
	}
	if !ok {
		return false
	}
	_, buf, err := g.parsers[i](g.buf[:0], value)
	g.buf = buf
	// An ambiguous date is a date, and loading it says what is unclear.
	return err == nil || errors.Is(err, errUnclearDate)
}

func (g *guess) oid() types.OID {
	for i, parse := range g.parsers {
		if parse != nil && g.values > 0 && !(g.quotedEmpty && g.unquoted) {
			return guessedTypes[i]
		}
	}
	return types.Text
}

func (g *guess) note() string {
	if g.oddLine == 0 || 2*g.numberLike < min(g.values, notedValues) {
		return ""
	}
	return fmt.Sprintf(`line %d of "%s" has %q`, g.oddLine, g.oddFile, g.odd)
}
