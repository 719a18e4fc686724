package jobs

import (
	"pghbase/internal/store"
	"pghbase/internal/store/embedded"
	"pghbase/internal/table"
)

// scratchMemory is how much of a transaction's writes waits in memory.
const scratchMemory = 32 << 20

// scratch lends the embedded store's temporary map to tables, which do not import it.
type scratch struct{ *embedded.Scratch }

func newScratch() table.Scratch { return scratch{embedded.NewScratch(scratchMemory)} }

func (s scratch) Walk(r store.Range, reverse bool) table.Cursor { return cursor{s.Range(r, reverse)} }

type cursor struct{ *embedded.Cursor }

func (c cursor) Next() (key, value []byte, more bool) {
	more = c.Cursor.Next()
	return c.Key, c.Value, more
}
