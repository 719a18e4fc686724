package columnar

import (
	"pghbase/internal/table/owned"
	"pghbase/internal/txn"
	"pghbase/internal/vector"
)

// minLoaded is the fewest rows that a statement inserts as a segment. Merging that
// later costs less than fetching them would.
const minLoaded = 256

// load writes a statement's new rows as segments, and announces them in the log. If
// they turn out to be few, it logs their keys instead.
type load struct {
	*output
	statement *txn.Statement
	rows      int
	// keys has those of the first rows.
	keys  [][]byte
	arena vector.Arena
}

// Load implements owned.Copy.
func (c *Copy) Load(statement *txn.Statement) owned.Load {
	return &load{output: c.newOutput(), statement: statement}
}

func (l *load) Add(cols []*vector.Vector, keys [][]byte, sel []int32) []txn.Op {
	// When a row expires is not known until it has been written, so those of a table with a TTL are always logged.
	if l.rows += len(sel); l.rows < minLoaded || l.c.expires {
		for _, i := range sel {
			l.keys = append(l.keys, l.arena.Copy(keys[i]))
		}
	}
	if !l.c.expires {
		l.add(cols[:len(l.c.ordinals)], nil, keys, sel)
	} else if len(l.keys) >= vector.BatchSize {
		return l.log()
	}
	return l.announce()
}

func (l *load) Finish() []txn.Op {
	if l.rows < minLoaded || l.c.expires {
		return l.log()
	}
	l.cut()
	l.c.cache.changed(l.c.storage)
	return l.announce()
}

func (l *load) log() []txn.Op {
	defer l.arena.Reset()
	keys := l.keys
	l.keys = l.keys[:0]
	return l.c.Log(l.statement, keys)
}

func (l *load) announce() []txn.Op {
	ops := l.ops
	for _, m := range l.made {
		ops = append(ops, l.c.entryOp(l.statement, m.id, 0, nil))
	}
	l.ops, l.made = nil, nil
	return ops
}
