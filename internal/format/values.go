package format

import (
	"cmp"

	"pghbase/internal/pgerr"
	"pghbase/internal/types"
)

// convert sets a position in a filler's i-th vector to a column of a row.
func (f *File) convert(into *filler, i, position, ordinal int, l *layout, fields []field) (err error) {
	c, from := &f.columns[ordinal], fields[l.fieldOf[ordinal]]
	value := from.value()
	null := len(value) == 0 || string(value) == f.null
	if isText(c.Type) {
		null = f.hasNull && !from.literal && string(value) == f.null
	}
	switch {
	case null && c.NotNull:
		return pgerr.New(pgerr.NotNullViolation, `null value in column "%s" violates not-null constraint`, c.Name)
	case null:
		into.batch.Cols[i].SetNull(position)
	case l.delimiter == ';' && f.delimiter == 0 && hasFractions(c.Type) && looksGrouped(value):
		// Spreadsheets write semicolons where the decimal mark is a comma.
		err = pgerr.New(pgerr.InvalidTextRepresentation, `number "%s" is ambiguous: among semicolons, a point may separate thousands`, value).
			WithHint(`If it is a decimal point, set the table option "delimiter" to ';'.`)
	default:
		err = into.set(i, position, value)
	}
	if err != nil {
		return blame(c.Name, err)
	}
	return nil
}

// isText reports whether the empty string is a value of the type.
func isText(t types.Type) bool {
	return t.OID == types.Text || t.OID == types.Varchar || t.OID == types.Bpchar || t.OID == types.Name || t.OID == types.Bytea
}

func hasFractions(t types.Type) bool { return t.OID == types.Numeric || t.Kind() == types.KindFloat }

// looksGrouped matches numbers such as 1.234 and -123.456.
func looksGrouped(number []byte) bool {
	if number[0] == '-' || number[0] == '+' {
		number = number[1:]
	}
	n := countDigits(number)
	return 1 <= n && n <= 3 && len(number) == n+4 && number[0] != '0' && number[n] == '.' && countDigits(number[n+1:]) == 3
}

// blame names the column in an error, and suggests a remedy.
func blame(column string, err error) error {
	e := *pgerr.From(err)
	e.Message = `column "` + column + `": ` + e.Message
	switch e.Code {
	case pgerr.CharacterNotInRepertoire:
		e.Hint = encodingHint
	case pgerr.InvalidTextRepresentation:
		e.Hint = cmp.Or(e.Hint, `Values are spelled as in SQL. For a text that stands for no value, set the table option "null".`)
	}
	return &e
}
