package bind

import (
	"strings"
	"testing"

	"pghbase/internal/pgerr"
)

func TestParenthesesBeforeASubquery(t *testing.T) {
	joined := func(query string, joins int) string {
		return "SELECT FROM " + strings.Repeat("(", joins) + "(" + query + ") a" + strings.Repeat(" JOIN b ON true)", joins)
	}
	// ODBC programs write their joins this way.
	if _, err := Parse(joined("SELECT 1", 100)); err != nil {
		t.Error(err)
	}
	// Runs within runs multiply.
	nested := "SELECT 1"
	for range 8 {
		nested = joined(nested, 8)
	}
	if _, err := Parse(nested); !pgerr.Is(err, pgerr.StatementTooComplex) {
		t.Errorf("got %v, want 54001", err)
	}
}

// FuzzGuard repeats what opens and what closes, as a deep statement does. Whatever
// the guard lets through, the parser must get to the end of.
func FuzzGuard(f *testing.F) {
	f.Add("(", "SELECT 1", ")", uint16(40))
	f.Add("substring(", "'a'", " FROM 1)", uint16(12))
	f.Add("CASE WHEN ", "true", " THEN 1 END", uint16(2000))
	f.Add("ARRAY[(/**/", "1", ")]", uint16(300))
	f.Add("- ", "1; UPSERT INTO t VALUES (1", ")", uint16(1))
	f.Fuzz(func(t *testing.T, opening, middle, closing string, depth uint16) {
		n := min(int(depth), 50_000/(1+len(opening)+len(closing)))
		_, err := Parse("SELECT " + strings.Repeat(opening, n) + middle + strings.Repeat(closing, n))
		if err != nil && pgerr.From(err).Code == pgerr.InternalError {
			t.Fatal(err)
		}
	})
}
