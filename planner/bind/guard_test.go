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
