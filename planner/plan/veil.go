package plan

import (
	"strings"

	"pghbase/internal/pgerr"
)

// Veil says in what ways a statement touches rows that its user may not read. Errors
// quote rows, to help whoever has to mend them, and must then keep quiet.
type Veil uint8

const (
	// WritesUnreadable is a change of a table without SELECT on it.
	WritesUnreadable Veil = 1 << iota
	// DecodesUnreadable is the use of such a foreign table, as through a view. A value
	// that does not decode is reported with its bytes and its row's key.
	DecodesUnreadable
)

// Over returns an error, which may be nil, without what it should not show.
func (v Veil) Over(err error) error {
	if v == 0 || err == nil {
		return err
	}
	e := *pgerr.From(err)
	switch class := e.Code[:2]; {
	case v&DecodesUnreadable != 0 && (class == "22" || class == "HV" || class == "XX") && strings.ContainsAny(e.Message, `"'`):
		return pgerr.New(e.Code, "a value is not valid, in a statement that uses a foreign table which you may not read").
			WithHint("The table's owner is shown the value.")
	case v&WritesUnreadable != 0 && (class == "23" || class == "40") || class == "XX":
		e.Detail = ""
		return &e
	}
	return err
}
