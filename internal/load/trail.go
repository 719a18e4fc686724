package load

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
)

// trail is what is remembered of the first rows of a file. Each row is hashed with
// the sum of those before it as the seed, so the sum stands for them all. Line ends,
// blank lines, compression and the name play no part.
type trail struct {
	rows int64
	sum  uint64
	// marks has the sums after some of the rows. They show how far another file is the same.
	marks []byte
	// open is the length of the last row if it had no line end, and so may have grown since.
	open int64
	// openLoaded says that such a row was loaded, and not rejected.
	openLoaded bool
}

// newTrail starts from the header, under which the same rows can mean other things.
func newTrail(header []string) trail { return trail{sum: xxh3.HashString(strings.Join(header, ","))} }

func (t *trail) add(row []byte) {
	t.rows, t.sum, t.open = t.rows+1, xxh3.HashSeed(row, t.sum), 0
	if marked(t.rows) {
		t.marks = binary.BigEndian.AppendUint64(t.marks, t.sum)
	}
}

// marked picks each of the first rows, and then ever fewer.
func marked(rows int64) bool { return rows <= 32 || bits.OnesCount64(uint64(rows)) == 1 }

// head is the sum after the first row.
func (t *trail) head() int64 { return int64(binary.BigEndian.Uint64(t.marks)) }

// likeness is how a file stands to those that have been loaded.
type likeness int

const (
	// unrelated files may still share a first row or two, such as a program's greeting.
	unrelated likeness = iota
	// continues a loaded file, if only by nothing.
	continues
	// completes the last row of a loaded file.
	completes
	// within a loaded file are all of its rows.
	within
	// shorter than a loaded file, and the same as far as can be told.
	shorter
	// departs from a loaded file after sharing too many rows for chance.
	departs
)

// sharedByChance is how many first rows unrelated files may have in common.
const sharedByChance = 2

// comparison finds the loaded file that has most in common with another, which is shown to it row by row.
type comparison struct {
	trail
	// candidates are the entries that are longer than trail, and agree with it.
	candidates []*entry
	// The best so far is like entry in its first shared rows.
	likeness likeness
	entry    *entry
	shared   int64
	// lastMark is the last marked number of rows.
	lastMark int64
}

func (c *comparison) see(row []byte) {
	before := c.sum
	c.add(row)
	c.candidates = slices.DeleteFunc(c.candidates, func(e *entry) bool {
		last := e.rows == c.rows
		switch {
		case last && e.sum == c.sum:
			c.consider(continues, e, c.rows)
		case last && 0 < e.open && e.open < int64(len(row)) && xxh3.HashSeed(row[:e.open], before) == e.sum:
			c.consider(completes, e, c.rows)
		case last || marked(c.rows) && !bytes.HasPrefix(e.marks, c.marks):
			if c.lastMark > sharedByChance {
				c.consider(departs, e, c.lastMark)
			}
		default:
			return false
		}
		return true
	})
	if marked(c.rows) {
		c.lastMark = c.rows
	}
}

// end says that the file has no more rows.
func (c *comparison) end() {
	for _, e := range c.candidates {
		if marked(c.rows) {
			c.consider(within, e, c.rows)
		} else {
			c.consider(shorter, e, c.lastMark)
		}
	}
	c.candidates = nil
}

// consider prefers more shared rows, and then more certainty.
func (c *comparison) consider(l likeness, e *entry, shared int64) {
	if shared > c.shared || shared == c.shared && l < c.likeness {
		c.likeness, c.entry, c.shared = l, e, shared
	}
}
