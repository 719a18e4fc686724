package main

import "testing"

func TestHeapGrowsByHalfOrByTheMinimum(t *testing.T) {
	for liveMB, want := range map[uint64]int{0: 400, 8: 200, 32: 50, 1000: 50} {
		if got := growthPercent(liveMB << 20); got != want {
			t.Errorf("%d MB live: grows by %d%%, want %d%%", liveMB, got, want)
		}
	}
}
