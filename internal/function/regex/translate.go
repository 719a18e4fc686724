package regex

import (
	"fmt"
	"regexp"
	"strings"
)

var goAnchors = map[test]string{
	textStart: `\A`, textEnd: `\z`, lineStart: `(?m:^)`, lineEnd: `(?m:$)`, wordEdge: `\b`, notWordEdge: `\B`,
}

// translate gives the pattern to package regexp, and works out how far to trust that.
//
// With no choice and no repeat of more than one character, a match is a list of places
// where the parts meet, and taking the later (or the earlier) of each place from two matches
// gives a third. If all parts have one preference, one match is then best for all of them at
// once, and every set of rules picks it. A greedy pattern with no groups just needs Longest.
func (re *Regexp) translate() {
	root := re.root
	if root.contains(func(n *node) bool { return n.op == look || n.op == anchor && goAnchors[n.test] == "" }) {
		return
	}
	var b strings.Builder
	root.writeGo(&b)
	translated, err := regexp.Compile(b.String())
	if err != nil {
		return // Its limit on nested counts is lower than ours.
	}
	re.translated = translated
	re.looksBack = root.contains(func(n *node) bool { return n.op == anchor && n.test != textEnd && n.test != lineEnd })
	re.sameMatch = root.tastes != longer|shorter &&
		!root.contains(func(n *node) bool { return n.op == choice || n.op == repeat && n.subs[0].op != char })
	if !re.sameMatch && re.groups == 0 && root.prefers != shorter {
		translated.Longest()
		re.sameMatch = true
	}
}

func (n *node) writeGo(b *strings.Builder) {
	switch n.op {
	case char:
		n.set.writeGo(b)
		return
	case anchor:
		b.WriteString(goAnchors[n.test])
		return
	case capture:
		b.WriteString("(")
	default:
		b.WriteString("(?:")
	}
	for i, sub := range n.subs {
		if i > 0 && n.op == choice {
			b.WriteString("|")
		}
		sub.writeGo(b)
	}
	b.WriteString(")")
	if n.op != repeat {
		return
	}
	if n.max == unbounded {
		fmt.Fprintf(b, "{%d,}", n.min)
	} else {
		fmt.Fprintf(b, "{%d,%d}", n.min, n.max)
	}
	if n.prefers == shorter {
		b.WriteString("?")
	}
}

func (s charSet) writeGo(b *strings.Builder) {
	if len(s) == 0 {
		b.WriteString(`[^\s\S]`)
		return
	}
	b.WriteString("[")
	for _, r := range s {
		fmt.Fprintf(b, `\x{%x}-\x{%x}`, r.low, r.high)
	}
	b.WriteString("]")
}
