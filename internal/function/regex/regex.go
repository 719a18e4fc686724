// Package regex matches PostgreSQL's advanced regular expressions under the C locale,
// where only ASCII characters have a case or belong to a named class.
//
// PostgreSQL's rules are neither Perl's nor POSIX's. A whole expression prefers the longest
// or the shortest match, as its first quantifier does, and that match is then shared out
// from left to right by each part's own preference. Package regexp does the work where it
// is sure to agree (translate.go); otherwise an automaton does (machine.go, dissect.go).
// Neither backtracks. Back references are refused.
package regex

import (
	"context"
	"regexp"
)

// Options are the flags of a pattern, which the pattern itself may override.
type Options struct {
	IgnoreCase, Literal, Expanded bool
	// StopAtNewline keeps . and [^...] from matching a newline, and LineAnchors makes
	// ^ and $ match beside one.
	StopAtNewline, LineAnchors bool
	// olderSyntax is set by the flags for basic and extended expressions.
	olderSyntax bool
}

// Set applies one flag, and reports whether there is such a flag.
func (o *Options) Set(flag rune) bool {
	switch flag {
	case 'b', 'e':
		o.olderSyntax = true
	case 'c', 'i':
		o.IgnoreCase = flag == 'i'
	case 'm', 'n', 'p', 's', 'w':
		o.StopAtNewline, o.LineAnchors = flag != 's' && flag != 'w', flag != 's' && flag != 'p'
	case 'q':
		o.Literal = true
	case 't', 'x':
		o.Expanded = flag == 'x'
	default:
		return false
	}
	return true
}

// Regexp is a compiled pattern. One goroutine uses it.
type Regexp struct {
	root   *node
	groups int
	// translated is nil if package regexp cannot express the pattern. It always agrees on
	// whether there is a match, and with sameMatch on where it and its groups are.
	translated           *regexp.Regexp
	sameMatch, looksBack bool
	machine
}

// Compile reads a pattern of valid UTF-8. Matching gives up when ctx ends.
// Errors: 2201B, 0A000.
func Compile(ctx context.Context, pattern string, o Options) (*Regexp, error) {
	root, groups, err := parse(pattern, o)
	if err != nil {
		return nil, err
	}
	re := &Regexp{root: root, groups: groups, machine: machine{ctx: ctx, spans: make([]int, 2*groups+2)}}
	re.translate()
	return re, nil
}

// Groups is the number of capturing groups.
func (re *Regexp) Groups() int { return re.groups }

// Match reports whether the pattern matches anywhere in text.
func (re *Regexp) Match(text []byte) (bool, error) {
	if re.translated != nil {
		return re.translated.Match(text), nil
	}
	re.text = text
	start, _ := re.search(re.root, 0, true)
	return start >= 0, re.err
}

// Find returns the byte offsets at which the first match at or after from starts and ends,
// and then those of each group, or -1 for one that took no part. The result is nil if there
// is no match, and lasts until the next call.
func (re *Regexp) Find(text []byte, from int) ([]int, error) {
	if re.sameMatch && (from == 0 || !re.looksBack) {
		spans := re.translated.FindSubmatchIndex(text[from:])
		for i, at := range spans {
			if at >= 0 {
				spans[i] += from
			}
		}
		return spans, nil
	}
	re.text = text
	start, end := re.search(re.root, from, re.root.prefers == shorter)
	if start < 0 {
		return nil, re.err
	}
	for i := range re.spans {
		re.spans[i] = -1
	}
	re.spans[0], re.spans[1] = start, end
	re.dissect(re.root, start, end)
	return re.spans, re.err
}
