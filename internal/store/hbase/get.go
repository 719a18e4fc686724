package hbase

import (
	"context"
	"math"
	"slices"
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
	w := &multiGet{name: read.Table, keys: keys, fetch: fetch{rows: make([]store.Row, len(keys)), stats: read.Stats}}
	defer w.release()
	w.query.query(getFields, &read, nil, nil)
	items := make([]int, 0, len(keys))
	for i, key := range keys {
		if mayExist(&read, key) {
			items = append(items, i)
		}
	}
	if err := s.dispatch(ctx, w, items); err != nil {
		return nil, err
	}
	return gather(read.Table, w.rows)
}

// gather copies rows into one block.
func gather(table string, rows []store.Row) (*store.Block, error) {
	size := 0
	for _, row := range rows {
		size += len(row)
	}
	if size > math.MaxInt32 {
		return nil, pgerr.New(pgerr.ProgramLimitExceeded, "%d rows of HBase table %q are larger than 2 GB", len(rows), table)
	}
	block := store.NewBlock()
	block.Data = slices.Grow(block.Data, size)
	for _, row := range rows {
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
	fetch
	name string
	// query is the fields of a Get but its row.
	query message
	keys  [][]byte
}

func (w *multiGet) table(int) string    { return w.name }
func (w *multiGet) key(item int) []byte { return w.keys[item] }

func (w *multiGet) weight(item int) int {
	return max(batchBytes/maxBatchGets, len(w.keys[item])+len(w.query))
}

func (w *multiGet) send(ctx context.Context, b *batch, failed *failures) error {
	r := newRequest()
	defer r.release()
	ends, answers := r.gets(b.groups, func(item int) ([]byte, message) { return w.keys[item], w.query })
	reply := w.newReply()
	err := b.server.call(ctx, multiGetMethod, r, reply, func(body []byte) error { return parseGets(body, reply.Data, ends, answers) })
	if err == nil {
		w.keep(b.groups, answers, func(r *region, item int, thrown *exception) { failed.add(r, thrown.fault(b.server.String()), item) })
	}
	return err
}

// gets adds a region action for each group, and returns what parseGets needs.
func (m *message) gets(groups []group, get func(item int) (key []byte, query message)) (ends []int, answers []answer) {
	ends, count := make([]int, len(groups)), 0
	for i, g := range groups {
		m.regionAction(g.region, func() {
			for _, item := range g.items {
				m.getAction(count, func() {
					key, query := get(item)
					m.bytes(1, key) // row
					*m = append(*m, query...)
				})
				count++
			}
		})
		ends[i] = count
	}
	return ends, make([]answer, count)
}

// fetch collects the rows that the calls of one piece of work bring back.
type fetch struct {
	stats *store.Stats
	// rows, by item, point into replies.
	rows    []store.Row
	mu      sync.Mutex
	replies []*store.Block
}

// keep files the answers to one call's gets.
func (w *fetch) keep(groups []group, answers []answer, fail func(r *region, item int, thrown *exception)) {
	found, bytes := 0, 0
	for _, g := range groups {
		for i, item := range g.items {
			if thrown := answers[i].exception; thrown != nil {
				fail(g.region, item, thrown)
			}
			w.rows[item] = answers[i].row
			found, bytes = found+min(1, len(answers[i].row)), bytes+len(answers[i].row)
		}
		answers = answers[len(g.items):]
	}
	w.stats.Add(found, bytes)
}

func (w *fetch) newReply() *store.Block {
	block := store.NewBlock()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.replies = append(w.replies, block)
	return block
}

func (w *fetch) release() {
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
