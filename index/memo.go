package index

import (
	"context"
	"crypto/sha256"
	"encoding/json"

	"pghbase/internal/pgerr"
	"pghbase/internal/table"
	"pghbase/internal/table/owned"
	"pghbase/internal/txn"
)

// memo is where the index of a mapped table keeps its mark and, unless it holds
// all versions, a note of each row's entry. They commit along with the entries.
type memo struct {
	table  string
	prefix []byte
}

func (m *memo) markKey() []byte { return append(m.prefix[:len(m.prefix):len(m.prefix)], 'm') }

func (m *memo) appendNoteKey(dst, rowKey []byte) []byte {
	return append(append(append(dst, m.prefix...), 'n'), rowKey...)
}

// digestBytes is how much of a note stands for its entry's value. The rest is the entry's key.
const digestBytes = 12

func appendNote(dst []byte, e owned.Entry) []byte {
	digest := sha256.Sum256(e.Value)
	return append(append(dst, digest[:digestBytes]...), e.Key...)
}

// Mark says how far an index has followed its mapped table.
type Mark struct {
	// Watermark is a cell timestamp. The entries account for all cells before it.
	Watermark int64
	// Fingerprint, if the table still has it, says that they account for the later ones too.
	Fingerprint string `json:",omitempty"`
	// Recent is how many changed rows the latest step met.
	Recent int `json:",omitempty"`
	// Problem says why the index is out of use, if it is.
	Problem string `json:",omitempty"`
	// NextRow and NextEntry are the keys at which the audit goes on.
	NextRow   []byte `json:",omitempty"`
	NextEntry []byte `json:",omitempty"`

	// stamp is that of the stored version, or 0 if there is none.
	stamp int64
}

// Mark returns the mark of a mapped table's index, as a running statement sees it.
func (ix *Index) Mark(ctx context.Context, tx *table.Txn) (mark Mark, _ error) {
	reader, err := tx.Statement.Reader(ctx, ix.memo.table)
	if err != nil {
		return mark, err
	}
	found, err := reader.Get(ctx, [][]byte{ix.memo.markKey()})
	if len(found) == 0 {
		return mark, err
	}
	if err := json.Unmarshal(found[0].Value, &mark); err != nil {
		return mark, pgerr.New(pgerr.DataCorrupted, "the watermark of index %q is damaged: %w", ix.Definition.Name, err)
	}
	mark.stamp = found[0].Stamp
	return mark, nil
}

// putMark reports whether the stored mark was as expected.
func (ix *Index) putMark(ctx context.Context, tx *table.Txn, mark Mark, expect txn.Expect) (bool, error) {
	value, err := json.Marshal(mark)
	if err != nil {
		return false, err
	}
	var b txn.Batch
	b.Row(txn.Op{Table: ix.memo.table, Key: ix.memo.markKey(), Value: value, Expect: expect, Stamp: mark.stamp}, false)
	results, err := tx.Statement.Write(ctx, &b)
	return err == nil && results[0].Verdict == txn.Written, err
}
