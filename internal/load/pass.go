package load

import (
	"context"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/zeebo/xxh3"

	"pghbase/internal/format"
	"pghbase/internal/pgerr"
)

// pass is the work of an attempt on one source.
type pass struct {
	*attempt
	source *source
	reader *format.FileReader
	meter  *meter

	// entry is the file's in the ledger, and trail is how far the reader has come.
	entry *entry
	trail trail
	// last is where the row last read starts, and sumBefore is the trail's sum without it.
	last      format.Place
	sumBefore uint64
	// cutShort says that the start of the next row has been loaded as if it were all of it.
	cutShort bool
	// more says that the batch was full.
	more bool
}

// cursor lets a later pass go on from where one ended, without reading what precedes.
type cursor struct {
	twin      int32
	sum       uint64
	last      format.Place
	sumBefore uint64
}

func (p *pass) cursor() *cursor {
	if p.entry == nil {
		return nil
	}
	return &cursor{p.entry.twin, p.trail.sum, p.last, p.sumBefore}
}

func (p *pass) run(ctx context.Context) error {
	s := p.source
	if err := s.open(); err != nil {
		return err
	}
	defer s.close()
	if s.pipe != nil {
		// Nothing is remembered of a pipe. A twin of its own gives its rows keys of their own.
		if err := p.rewind(); err != nil {
			return err
		}
		p.entry = &entry{twin: rand.Int32()}
		return p.copy(ctx)
	}
	head, err := p.head()
	if err != nil {
		return unlessEOF(err)
	}
	if err := p.findStart(ctx, head); err != nil || p.entry == nil {
		return err
	}
	p.tally.before += p.trail.rows
	rejectedBefore := p.tally.rejected
	err = p.copy(ctx)
	// Rotation may have emptied the file meanwhile, and others filled it with what is not its rest.
	reached := p.trail
	if now, gone := p.head(); errors.Is(gone, io.EOF) || gone == nil && now != head {
		return errOvertaken
	}
	// A file that is all rejects was read with the wrong flags, and must load with the right ones.
	misread := !p.Follow && p.tally.rejected-rejectedBefore == reached.rows
	if p.trail = reached; err == nil && !misread && (reached.rows != p.entry.rows || reached.sum != p.entry.sum) {
		p.ledger.advance(p.entry, reached, printable(s.name))
	}
	return err
}

func unlessEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (p *pass) rewind() error {
	err := p.reader.Open(p.source.input(), 0, math.MaxInt64)
	p.trail = newTrail(p.reader.Header())
	return err
}

// head reads the file's first row, by which the ledger is searched.
func (p *pass) head() (int64, error) {
	if err := p.rewind(); err != nil {
		return 0, err
	}
	row, _, err := p.reader.Row()
	p.trail.add(row)
	return p.trail.head(), err
}

// step reads a row, and adds it to the trail.
func (p *pass) step() (row []byte, err error) {
	row, ended, err := p.reader.Row()
	if err != nil {
		return nil, err
	}
	p.last, p.sumBefore = p.reader.Place(), p.trail.sum
	if p.trail.add(row); !ended {
		p.trail.open = int64(len(row))
	}
	return row, nil
}

// findStart sets p.entry, and moves the reader past the rows that have been loaded.
// It leaves p.entry nil if the file has nothing to add.
func (p *pass) findStart(ctx context.Context, head int64) error {
	entries, err := p.ledger.entries(ctx, head)
	if err != nil {
		return err
	} else if p.resume(entries) {
		return nil
	}
	c := &comparison{likeness: unrelated}
	if !p.Again {
		if c, err = p.compare(ctx, entries); err != nil {
			return err
		}
	}
	switch c.likeness {
	case continues:
		if p.entry = c.entry; c.rows == c.shared {
			return nil
		}
		return p.skip(c.shared)
	case completes:
		p.entry, p.cutShort = c.entry, c.entry.openLoaded
		return p.skip(c.shared - 1)
	case within:
		p.tally.before += c.rows
		return nil
	case shorter, departs:
		// A followed file is not edited: it is a copy still being made, or a new file that starts alike.
		if !p.Follow {
			return pgerr.New(pgerr.DataException, `file "%s" starts with the same %s as "%s", which has been loaded, but is not that file or a longer one`,
				p.source.name, count(c.shared, "line"), c.entry.name).
				WithHint("Load its new lines from a file of their own, or all of it with --again.")
		} else if c.likeness == shorter {
			return nil
		}
	}
	p.entry = new(entry)
	if len(entries) > 0 {
		p.entry.twin = entries[len(entries)-1].twin + 1
	}
	return p.rewind()
}

// resume jumps to the source's cursor, if neither the ledger nor the file's row there has changed.
func (p *pass) resume(entries []*entry) bool {
	c := p.source.cursor
	i := slices.IndexFunc(entries, func(e *entry) bool { return c != nil && e.twin == c.twin && e.sum == c.sum })
	if i < 0 || !p.reader.Seekable() {
		return false
	}
	p.reader.Resume(c.last)
	if row, _, err := p.reader.Row(); err != nil || xxh3.HashSeed(row, c.sumBefore) != c.sum {
		return false
	}
	p.entry, p.trail, p.last, p.sumBefore = entries[i], entries[i].trail, c.last, c.sumBefore
	p.trail.marks = slices.Clone(p.trail.marks)
	return true
}

// compare reads the file for as long as it may be one of some entries'.
func (p *pass) compare(ctx context.Context, entries []*entry) (*comparison, error) {
	err := p.rewind()
	c := &comparison{trail: p.trail, candidates: slices.Clone(entries)}
	for err == nil && len(c.candidates) > 0 {
		var row []byte
		if row, _, err = p.reader.Row(); errors.Is(err, io.EOF) {
			c.end()
		} else if err == nil {
			p.last, p.sumBefore = p.reader.Place(), c.sum
			if c.see(row); c.rows%4096 == 0 {
				p.showProgress()
				err = ctx.Err()
			}
		}
	}
	p.trail = c.trail
	return c, unlessEOF(err)
}

// skip starts again, and passes over some rows.
func (p *pass) skip(rows int64) error {
	err := p.rewind()
	for err == nil && p.trail.rows < rows {
		_, err = p.step()
	}
	if errors.Is(err, io.EOF) {
		return errOvertaken
	}
	return err
}

func (p *pass) showProgress() {
	if p.Progress != nil {
		p.Progress(p.meter.done+p.source.read, p.meter.total)
	}
}
