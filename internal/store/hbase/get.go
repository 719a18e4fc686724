package hbase

import (
	"context"
	"math"
	"sync"

	"pghbase/internal/pgerr"
	"pghbase/internal/store"
)

// maxBatchGets is small because a server runs the gets of one call in turn.
const maxBatchGets = 256

var (
	getMethod      = method{name: "Get"}
	multiGetMethod = method{name: "Multi"}
)

// Get implements store.Store.
func (s *Store) Get(ctx context.Context, read store.Read, keys [][]byte) (*store.Block, error) {
	if len(keys) == 1 && mayExist(&read, keys[0]) {
		return s.getOne(ctx, &read, keys[0])
	}
	w := &multiGet{keys: keys, rows: make([]store.Row, len(keys)), stats: read.Stats}
	defer w.release()
	w.query.query(getFields, &read, nil, nil)
	items := make([]int, 0, len(keys))
	for i, key := range keys {
		if mayExist(&read, key) {
			items = append(items, i)
		}
	}
	if err := s.dispatch(ctx, read.Table, w, items); err != nil {
		return nil, err
	}
	block := store.NewBlock()
	for _, row := range w.rows {
		if len(block.Data)+len(row) > math.MaxInt32 {
			return nil, pgerr.New(pgerr.ProgramLimitExceeded, "%d rows of HBase table %q are larger than 2 GB", len(keys), read.Table)
		}
		block.Data = append(block.Data, row...)
		block.EndRow()
	}
	return block, nil
}

// mayExist is false for a get that finds nothing, and that HBase would refuse or misread.
func mayExist(read *store.Read, key []byte) bool {
	return len(key) > 0 && len(key) <= maxRowBytes && !asksNothing(read)
}

func (s *Store) getOne(ctx context.Context, read *store.Read, key []byte) (block *store.Block, err error) {
	get := newRequest()
	defer get.release()
	get.bytes(1, key) // row
	get.query(getFields, read, nil, nil)
	err = s.retry(ctx, func() error {
		r, err := s.locate(ctx, read.Table, key, layout.holding)
		if err != nil {
			return err
		}
		block, err = r.server.gets.do(ctx, r, get.message)
		return r.noting(err)
	})
	if err == nil {
		read.Stats.Add(min(1, len(block.Data)), len(block.Data))
	}
	return block, err
}

// sendGet makes a call for one Get message.
func sendGet(ctx context.Context, r *region, get message) (*store.Block, error) {
	call := newRequest()
	defer call.release()
	r.specify(&call.message)
	call.bytes(2, get)
	block := store.NewBlock()
	if err := r.server.call(ctx, getMethod, call, block, func(body []byte) error { return parseOneRow(body, block) }); err != nil {
		block.Release()
		return nil, err
	}
	return block, nil
}

// multiGet is the work of reading several keys.
type multiGet struct {
	// query is the fields of a Get but its row.
	query message
	keys  [][]byte
	stats *store.Stats
	// rows point into replies.
	rows    []store.Row
	mu      sync.Mutex
	replies []*store.Block
}

func (w *multiGet) key(item int) []byte { return w.keys[item] }

func (w *multiGet) weight(item int) int {
	return max(batchBytes/maxBatchGets, len(w.keys[item])+len(w.query))
}

func (w *multiGet) send(ctx context.Context, b *batch, failed *failures) error {
	r := newRequest()
	defer r.release()
	ends, count := make([]int, len(b.groups)), 0
	for i, g := range b.groups {
		r.regionAction(g.region, func() {
			for _, item := range g.items {
				r.getAction(count, func() {
					r.bytes(1, w.keys[item]) // row
					r.message = append(r.message, w.query...)
				})
				count++
			}
		})
		ends[i] = count
	}
	answers, reply := make([]answer, count), w.newReply()
	err := b.server.call(ctx, multiGetMethod, r, reply, func(body []byte) error { return parseGets(body, reply.Data, ends, answers) })
	if err != nil {
		return err
	}
	found := 0
	for _, g := range b.groups {
		for i, item := range g.items {
			if thrown := answers[i].exception; thrown != nil {
				failed.add(g.region, thrown.fault(b.server.String()), item)
			}
			w.rows[item] = answers[i].row
			found += min(1, len(answers[i].row))
		}
		answers = answers[len(g.items):]
	}
	w.stats.Add(found, len(reply.Data))
	return nil
}

func (w *multiGet) newReply() *store.Block {
	block := store.NewBlock()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.replies = append(w.replies, block)
	return block
}

func (w *multiGet) release() {
	for _, block := range w.replies {
		block.Release()
	}
}

// regionAction adds to a MultiRequest the actions that fill writes.
func (m *message) regionAction(r *region, fill func()) {
	m.nest(1, func() {
		r.specify(m)
		fill()
	})
}

// getAction adds to a RegionAction the Get that fill writes.
func (m *message) getAction(index int, fill func()) {
	m.nest(3, func() {
		m.uint(1, uint64(index))
		m.nest(3, fill)
	})
}
