package catalog

import (
	"fmt"
	"slices"
)

// Index is a secondary index of an owned or mapped table.
type Index struct {
	ID   uint32
	Name string
	Keys []IndexKey
	// Comment is the index's, and ConstraintComment that of its constraint.
	Comment, ConstraintComment string `json:",omitempty"`
	// Include names further columns whose values the entries hold.
	Include []string `json:",omitempty"`
	// Where is a SQL condition that rows must pass to have an entry, or empty.
	Where  string `json:",omitempty"`
	Unique bool
	// Columnar marks a columnar copy of a mapped table. Its Keys are the columns, and it has no entries.
	Columnar bool `json:",omitempty"`
	// Constraint says that the index stands for a UNIQUE constraint of its name.
	Constraint bool
	State      IndexState
	// Storage numbers the place of the entries. REINDEX takes a new one.
	Storage uint64
	// Memo numbers the place where the index of a mapped table notes how far it has followed it.
	Memo uint64 `json:",omitempty"`
	// AllVersions marks the index of a mapped table whose cells may be deleted. It
	// has an entry for every stored version of its one column.
	AllVersions bool `json:",omitempty"`
	// Lag is how many seconds the watermark stays behind the store's clock, or 0 for the default.
	Lag int `json:",omitempty"`
	// Builder is the gateway that is building the index, until it is Readable. One
	// that is neither has been dropped.
	Builder uint64 `json:",omitempty"`
	// Replaces is the ID of the index whose place this one takes when REINDEX has built it.
	Replaces uint32 `json:",omitempty"`
}

// IndexKey is one term of an index's order.
type IndexKey struct {
	// SQL is an expression over the table's columns, most often one's quoted name.
	SQL              string
	Desc, NullsFirst bool
}

// IndexState says what writers and readers do with an index.
type IndexState string

// A new index passes through these in order, unless its table is new too.
const (
	// DeleteOnly has writers remove entries but add none.
	DeleteOnly IndexState = "delete-only"
	// Maintained has writers keep entries, while older rows may still lack theirs.
	Maintained IndexState = "maintained"
	Readable   IndexState = "readable"
)

// Dropped reports whether the index is only waiting to be removed: see [Table.DropIndex].
func (i *Index) Dropped() bool { return i.State == DeleteOnly && i.Builder == 0 }

// Index returns the table's index with an ID, or nil.
func (t *Table) Index(id uint32) *Index {
	if at := slices.IndexFunc(t.Indexes, func(i *Index) bool { return i.ID == id }); at >= 0 {
		return t.Indexes[at]
	}
	return nil
}

// Building reports whether the table has an unfinished index with an ID.
func (t *Table) Building(id uint32) bool {
	i := t.Index(id)
	return i != nil && i.Builder != 0
}

// DropIndex takes an index out of a clone, if it is there, with any that was to
// replace it. A unique one stays for a while, delete-only and under a name of no
// use, so that a writer who still enforces it meets no entry whose row is gone.
func (t *Table) DropIndex(id uint32) {
	t.Indexes = slices.DeleteFunc(t.Indexes, func(i *Index) bool {
		if i.ID != id && i.Replaces != id {
			return false
		}
		i.Name, i.Constraint, i.State, i.Builder, i.Replaces = fmt.Sprintf("........pg.dropped.%d........", i.ID), false, DeleteOnly, 0, 0
		return !i.Unique
	})
}

// FinishIndex makes an index of a clone readable, in the place of the one that it
// replaces. It fails if that one is gone.
func (t *Table) FinishIndex(id uint32) bool {
	built := t.Index(id)
	if built.Replaces != 0 {
		old := t.Index(built.Replaces)
		if old == nil {
			return false
		}
		built.Name, built.Constraint, built.Replaces = old.Name, old.Constraint, 0
		built.Comment, built.ConstraintComment = old.Comment, old.ConstraintComment
		t.DropIndex(old.ID)
	}
	built.State, built.Builder = Readable, 0
	return true
}
