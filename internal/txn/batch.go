package txn

import "time"

// Op is a change to one key: a table's row, or an index entry.
type Op struct {
	Table      string
	Key, Value []byte
	Delete     bool
	// TTL, if not 0, is how long the value lives, by the store's clock. The ops of one row start it together.
	TTL    time.Duration
	Expect Expect
	// Stamp is that of the version that was read, for Unchanged.
	Stamp int64
}

// Expect is what an Op needs of its key's current version: the newest that is
// committed or the transaction's own. All but Blind wait for other writers of the key.
type Expect uint8

const (
	// Blind reads nothing back. It is for keys that nobody else can be writing:
	// generated ones, and entries that contain the key of their row.
	Blind Expect = iota
	// Anything writes over whatever is there.
	Anything
	// Absent needs the key to have no value.
	Absent
	// Unchanged needs the version with Op.Stamp to be current, and alive.
	Unchanged
)

// Verdict is what became of a row. Only Written changes anything.
type Verdict uint8

const (
	// Pending means that an earlier row stopped the batch. Send the row again.
	Pending Verdict = iota
	// Written means that all of the row's ops are in place.
	Written
	// Exists means that a key expected to be Absent has a value.
	Exists
	// Changed means that someone else has changed or deleted a key expected to be
	// Unchanged. Work the row out again from Result.Current, and send it first in
	// the next batch: it keeps its turn. Under Repeatable this is 40001 instead.
	Changed
	// Repeated means that the statement itself has done so. It does not stop the batch.
	Repeated
)

// Result is a row's verdict, and what led to it.
type Result struct {
	Verdict Verdict
	// Op is the position, among the row's ops, of the one whose expectation failed.
	// The rest describes its key, or for a written row that of its first op, unless that is Blind.
	Op int
	// Live says that the key had a value.
	Live bool
	// Again says that this very statement wrote the key's current version.
	Again bool
	// Current is that version, if the key is Live and the row was not written.
	Current Version
}

// Batch is rows to write, each being ops that stand or fall together. It keeps
// copies of their keys and values. The zero value is empty.
//
// Rows may share keys, and then see each other in order. The ops of one row may not.
type Batch struct {
	ops  []op
	rows []batchRow
	data arena
	// The rest is room for a Write to work in.
	attempt
	results []Result
}

type op struct {
	Op
	row int
}

type batchRow struct {
	// first is the position of the row's first op.
	first    int
	tolerant bool
}

// Row starts a row with its first op. If it is tolerant, Exists does not stop the batch.
func (b *Batch) Row(first Op, tolerant bool) {
	b.rows = append(b.rows, batchRow{len(b.ops), tolerant})
	b.Add(first)
}

// Add adds an op to the last row. Expectations are checked in the order of their ops.
func (b *Batch) Add(o Op) {
	o.Key, o.Value = b.data.keep(o.Key), b.data.keep(o.Value)
	b.ops = append(b.ops, op{o, len(b.rows) - 1})
}

// Len is the number of rows.
func (b *Batch) Len() int { return len(b.rows) }

// Full reports whether the batch is as large as is good for a bulk load.
func (b *Batch) Full() bool { return len(b.ops) >= 8192 || len(b.data) >= 2<<20 }

// Ops is the number of a row's ops.
func (b *Batch) Ops(row int) int { return b.start(row+1) - b.start(row) }

// Op returns the n-th op of a row. Its key and value last until Reset.
func (b *Batch) Op(row, n int) Op { return b.ops[b.rows[row].first+n].Op }

// Reset empties the batch, and ends the life of its results.
func (b *Batch) Reset() { b.ops, b.rows, b.data = b.ops[:0], b.rows[:0], b.data[:0] }

// reserve makes room for as much as another batch holds, and a little more.
func (b *Batch) reserve(like *Batch) {
	if cap(b.ops) == 0 {
		b.ops, b.rows, b.data = make([]op, 0, len(like.ops)*9/8), make([]batchRow, 0, len(like.rows)*9/8), make(arena, 0, len(like.data)*9/8)
	}
}

// start returns the position of a row's first op, or for Len the number of ops.
func (b *Batch) start(row int) int {
	if row == len(b.rows) {
		return len(b.ops)
	}
	return b.rows[row].first
}
