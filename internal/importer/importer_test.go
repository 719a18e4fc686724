package importer

import (
	"slices"
	"strings"
	"testing"
)

func TestLocalNamesAreDistinctAndFit(t *testing.T) {
	long := strings.Repeat("É", 40)
	got := localNames([]string{"ID"}, []string{"ID", "F_ID"}, []string{"X", "A_X"}, []string{"X", "B_X"}, []string{"A_X", "C_A_X"},
		[]string{long + "1"}, []string{long + "2"})
	if want := []string{"id", "f_id", "a_x", "b_x", "a_x_2", long[:62], long[:60] + "_2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestARemoteNameStaysInItsComment(t *testing.T) {
	p := Proposal{Remote: "a\nDROP TABLE b;\r\xff", Skipped: "why"}
	if got, want := p.SQL("public"), "-- a DROP TABLE b; ? is skipped: why"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
