package exec

import (
	"slices"

	"pghbase/catalog"
	"pghbase/exec/stream"
	"pghbase/internal/expr"
	"pghbase/internal/vector"
)

// changes is the stream of a Modify. A row that someone else changed first is
// read again, checked again and written again before any later one, as under
// PostgreSQL's READ COMMITTED.
type changes struct {
	*modifier
	input stream.Stream
	// batch is the one that stale selects from.
	batch *vector.Batch
}

func (c *changes) Next() (*vector.Batch, error) {
	for {
		changed, err := c.step()
		if err != nil {
			return nil, c.writer.Interrupted(err)
		}
		if changed == nil || changed.Len() > 0 {
			return changed, nil
		}
	}
}

func (c *changes) step() (_ *vector.Batch, err error) {
	if len(c.stale) > 0 {
		slices.Sort(c.stale)
		c.batch = &vector.Batch{Cols: slices.Clone(c.batch.Cols), Sel: c.stale}
		return c.reapply(c.batch)
	}
	if c.batch, err = c.input.Next(); err != nil {
		return nil, err
	}
	if c.batch != nil {
		return c.apply(c.batch)
	}
	if c.node.Table.Def().Kind == catalog.Owned {
		_, err = c.writer.Flush()
	}
	return nil, err
}

// singly yields a stream's rows one at a time.
func singly(input stream.Stream) stream.Stream {
	var rest, row vector.Batch
	return stream.Func(func() (*vector.Batch, error) {
		if rest.Len() == 0 {
			b, err := input.Next()
			if b == nil || err != nil {
				return nil, err
			}
			rest = *b
		}
		row, rest.Sel = vector.Batch{Cols: rest.Cols, Sel: rest.Sel[:1]}, rest.Sel[1:]
		return &row, nil
	})
}

// reapply is apply for rows that have been tried before. It replaces some of b's columns.
func (m *modifier) reapply(b *vector.Batch) (*vector.Batch, error) {
	tokens, err := m.tokens(b)
	if err == nil && tokens != nil {
		tokens, err = m.refresh(b, tokens)
	}
	if err != nil {
		return nil, err
	}
	return m.applyTo(b, tokens)
}

// refresh gives b the target's rows as they are now, and returns their tokens.
// A row that is gone or fails Recheck becomes unmatched, which only MERGE acts on.
func (m *modifier) refresh(b *vector.Batch, stale *vector.Vector) (*vector.Vector, error) {
	tokens, err := m.writer.Reread(stale, b.Sel)
	if err != nil {
		return nil, err
	}
	found := those(b.Sel, func(i int32) bool { return !tokens.Nulls[i] })
	old, err := m.writer.Load(tokens, found, m.reads)
	if err != nil {
		return nil, err
	}
	replaced := []*vector.Vector{tokens}
	if place := stream.Place(m.node.Token, m.layout); place >= 0 {
		b.Cols[place] = tokens
	}
	for _, ordinal := range m.reads {
		if place := slices.Index(m.layout, m.node.Old[ordinal].ID); place >= 0 {
			b.Cols[place], replaced = old[ordinal], append(replaced, old[ordinal])
		}
	}
	if m.recheck == nil && m.node.Recheck != nil {
		if m.recheck, err = expr.Compile(m.node.Recheck, m.layout, m.scope); err != nil {
			return nil, err
		}
	}
	if m.recheck != nil && len(found) > 0 {
		if found, err = m.recheck.Filter(&vector.Batch{Cols: b.Cols, Sel: found}); err != nil {
			return nil, err
		}
	}
	for _, i := range except(b.Sel, found) {
		for _, v := range replaced {
			v.SetNull(int(i))
		}
	}
	return tokens, nil
}
