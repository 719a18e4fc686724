package ranges

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSpanAlgebra(t *testing.T) {
	words := [][]byte{{}}
	for i := 0; len(words[i]) < 3; i++ {
		for _, b := range []byte{0, 1, 0xFF} {
			words = append(words, append(slices.Clone(words[i]), b))
		}
	}
	r := rand.New(rand.NewPCG(5, 6))
	random := func() (spans []Span) {
		for range r.IntN(5) {
			lo, hi := words[r.IntN(len(words))], words[r.IntN(len(words))]
			spans = append(spans, []Span{{Lo: lo, Hi: hi}, Prefixed(lo), Closed(lo, lo)}[r.IntN(3)])
		}
		return spans
	}
	has := func(spans []Span, word []byte) bool {
		return slices.ContainsFunc(spans, func(s Span) bool { return s.Has(word) })
	}
	for range 2000 {
		given := random()
		a, b := Tidy(slices.Clone(given)), Tidy(random())
		for _, word := range words {
			in := has(given, word)
			for name, ok := range map[string]bool{
				"Tidy":      has(a, word) == in,
				"Clip":      has(Clip(a, b...), word) == (in && has(b, word)),
				"Gaps":      has(Gaps(a), word) != in,
				"Coarsen":   !in || has(Coarsen(a, 2), word) && len(Coarsen(a, 2)) <= 2,
				"Shortened": len(a) == 0 || !a[0].Has(word) || a[0].Shortened(1).Has(word),
				"Under":     len(a) == 0 || a[0].Has(word) == a[0].Under([]byte{7}).Has(append([]byte{7}, word...)),
			} {
				if !ok {
					t.Fatalf("%s is wrong about %x, for %v and %v", name, word, given, b)
				}
			}
		}
	}
}
