package format

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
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
	// odd quotes the first value that was text, and grouped the first whose point may separate thousands.
	odd, grouped string
	// decimalComma says that a value was a number with a comma before its fraction.
	decimalComma bool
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
	if len(value) == 0 || r.file.hasNull && string(value) == r.file.null || g.odd != "" && g.values >= notedValues {
		return
	}
	if g.values++; g.values <= notedValues && (looksLikeNumber.Match(value) || newGuess(g.template).typed(value)) {
		g.numberLike++
		g.decimalComma = g.decimalComma || hasDecimalComma.Match(value)
	}
	quote := func() string { return fmt.Sprintf(`line %d of "%s" has %q`, r.Place().line, r.name, excerpt(value)) }
	if g.grouped == "" && !r.whole && looksGrouped(value) {
		g.grouped = quote()
	}
	left := false
	for i, oid := range guessedTypes {
		// JSON says which values are strings, and only it nests.
		if isJSON := r.json != nil; isJSON && f.literal && i <= 2 || oid == types.JSONB && (!isJSON || f.literal) || !g.fits(i, value) {
			g.parsers[i] = nil
		}
		left = left || g.parsers[i] != nil
	}
	if !left && g.odd == "" {
		g.odd = quote()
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
	hasDecimalComma = regexp.MustCompile(`^-?[\d.]+,(\d\d?|\d{4,})$`)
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
		ok = (g.template != "" || isISO(value) || looksLikeDate.Match(value)) && (oid != types.Date || bytes.IndexByte(value, ':') < 0)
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

// result returns the type and, if that is text against appearances, the reason.
// DecimalCommas says that the file has those, in any column.
func (g *guess) result(decimalCommas bool) (oid types.OID, why string) {
	i := slices.IndexFunc(g.parsers, func(parse types.Parser) bool { return parse != nil })
	switch {
	case i < 0 && 2*g.numberLike >= min(g.values, notedValues):
		return types.Text, g.odd
	case i < 0, g.values == 0, g.quotedEmpty && g.unquoted:
		return types.Text, ""
	case decimalCommas && g.grouped != "":
		return types.Text, g.grouped + ", and among decimal commas a point may separate thousands"
	}
	return guessedTypes[i], ""
}
