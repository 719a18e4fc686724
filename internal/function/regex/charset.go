package regex

import (
	"cmp"
	"slices"
	"unicode"
)

type charRange struct{ low, high rune }

// charSet is some ranges. Once normalised, they rise and do not touch.
type charSet []charRange

// ranges makes a set of pairs of characters.
func ranges(pairs string) (s charSet) {
	for i := 0; i < len(pairs); i += 2 {
		s = append(s, charRange{rune(pairs[i]), rune(pairs[i+1])})
	}
	return s
}

var classes = map[string]charSet{
	"alnum": ranges("09AZaz"), "alpha": ranges("AZaz"), "ascii": ranges("\x00\x7f"), "blank": ranges("\t\t  "),
	"cntrl": {{0, 0x1f}, {0x7f, 0x9f}}, "digit": ranges("09"), "graph": ranges("!~"), "lower": ranges("az"),
	"print": ranges(" ~"), "punct": ranges("!/:@[`{~"), "space": ranges("\t\r  "), "upper": ranges("AZ"),
	"word": ranges("09AZ__az"), "xdigit": ranges("09AFaf"),
}

func (s charSet) normalised() (merged charSet) {
	for _, r := range slices.SortedFunc(slices.Values(s), func(a, b charRange) int { return cmp.Compare(a.low, b.low) }) {
		if last := len(merged) - 1; last >= 0 && r.low <= merged[last].high+1 {
			merged[last].high = max(merged[last].high, r.high)
		} else {
			merged = append(merged, r)
		}
	}
	return merged
}

func (s charSet) negated() (others charSet) {
	var next rune
	for _, r := range s.normalised() {
		if r.low > next {
			others = append(others, charRange{next, r.low - 1})
		}
		next = r.high + 1
	}
	if next <= unicode.MaxRune {
		others = append(others, charRange{next, unicode.MaxRune})
	}
	return others
}

// caseless adds the other case of each letter.
func (s charSet) caseless() charSet {
	both := slices.Clone(s)
	for _, r := range s {
		for _, letters := range classes["alpha"] {
			if low, high := max(r.low, letters.low), min(r.high, letters.high); low <= high {
				both = append(both, charRange{low ^ 0x20, high ^ 0x20})
			}
		}
	}
	return both
}

// has needs a normalised set.
func (s charSet) has(c rune) bool {
	for _, r := range s {
		if c <= r.high {
			return c >= r.low
		}
	}
	return false
}
