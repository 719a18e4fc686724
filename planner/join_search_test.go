package planner_test

import "testing"

// BenchmarkPlanTenJoins is the search's worst case: every table can join every other.
func BenchmarkPlanTenJoins(b *testing.B) {
	sql := "SELECT 1 FROM calls c" + joins(" JOIN calls c# ON c#.id = c.n", 9)
	for b.Loop() {
		if _, err := planAll(sql); err != nil {
			b.Fatal(err)
		}
	}
}
