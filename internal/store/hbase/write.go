package hbase

import (
	"context"
	"encoding/binary"

	"pghbase/internal/pgerr"
	"pghbase/internal/store"
)

const (
	// maxBatchMutations keeps a call, at two actions a row, under the 5,000 at which servers complain.
	maxBatchMutations = 2048
	// maxBatchConditions is small because a server logs conditional writes one by one.
	maxBatchConditions = 128
)

var (
	writeMethod     = method{name: "Multi", once: true}
	incrementMethod = method{name: "Mutate", once: true}
)

// Write implements store.Store.
func (s *Store) Write(ctx context.Context, table string, mutations []store.Mutation) ([]store.Outcome, error) {
	w := &multiWrite{mutations: mutations, outcomes: make([]store.Outcome, len(mutations))}
	for i := range mutations {
		if err := checkMutation(table, &mutations[i]); err != nil {
			return w.outcomes, err
		}
	}
	items := make([]int, 0, len(mutations))
	for i := range mutations {
		if len(mutations[i].Changes) == 0 {
			w.outcomes[i] = store.Applied
		} else {
			items = append(items, i)
		}
	}
	return w.outcomes, s.dispatch(ctx, table, w, items)
}

// multiWrite is the work of a Write.
type multiWrite struct {
	mutations []store.Mutation
	outcomes  []store.Outcome
}

func (w *multiWrite) key(item int) []byte { return w.mutations[item].Row }

func (w *multiWrite) weight(item int) int {
	mutation, size := &w.mutations[item], 0
	for i := range mutation.Changes {
		size += cellSize(mutation.Row, &mutation.Changes[i])
	}
	if len(mutation.If) == 0 {
		return max(size, batchBytes/maxBatchMutations)
	}
	for _, condition := range mutation.If {
		size += len(condition.Qualifier) + len(condition.Value)
	}
	return max(size, batchBytes/maxBatchConditions)
}

// send makes every region action atomic. A server may apply part of any other
// and then report that the region is too busy, which leaves nothing safe to
// resend. Rows go in key order, so the actions' locks cannot form a cycle.
func (w *multiWrite) send(ctx context.Context, b *batch, failed *failures) error {
	actions := w.regionActions(b)
	r := newRequest()
	defer r.release()
	for _, action := range actions {
		r.regionAction(action.region, func() {
			r.bool(2, true) // atomic
			index := 0
			for _, item := range action.items {
				index = r.mutationActions(&w.mutations[item], index)
			}
			if first := &w.mutations[action.items[0]]; len(first.If) > 0 {
				r.nest(4, func() { r.condition(first) })
			}
		})
	}
	verdicts := make([]verdict, len(actions))
	if err := b.server.call(ctx, writeMethod, r, nil, func(body []byte) error { return parseVerdicts(body, verdicts) }); err != nil {
		for _, action := range actions {
			w.doubt(action, err)
		}
		return neverAgain(err)
	}
	for i, action := range actions {
		switch v := verdicts[i]; {
		case v.exception != nil:
			err := v.exception.fault(b.server.String())
			w.doubt(action, err)
			failed.add(action.region, err, action.items...)
		case v.processed:
			w.settle(action, store.Applied)
		default:
			w.settle(action, store.Refused)
		}
	}
	return nil
}

// regionActions gives each conditional mutation an action of its own, and a region's others one together.
func (w *multiWrite) regionActions(b *batch) []group {
	var actions []group
	for _, g := range b.groups {
		plain := make([]int, 0, len(g.items))
		for i, item := range g.items {
			if len(w.mutations[item].If) == 0 {
				plain = append(plain, item)
			} else {
				actions = append(actions, group{g.region, g.items[i : i+1]})
			}
		}
		if len(plain) > 0 {
			actions = append(actions, group{g.region, plain})
		}
	}
	return actions
}

func (w *multiWrite) settle(action group, outcome store.Outcome) {
	for _, item := range action.items {
		w.outcomes[item] = outcome
	}
}

// doubt records the outcome of an action that failed.
func (w *multiWrite) doubt(action group, err error) {
	if faultOf(action.region.noting(err)).mayHaveRun {
		w.settle(action, store.Unknown)
	}
}

// neverAgain makes final the error of a write that may have run.
func neverAgain(err error) error {
	f := faultOf(err)
	if !f.mayHaveRun || f.remedy == giveUp {
		return err
	}
	return pgerr.New(pgerr.StatementCompletionUnknown, "a write may or may not have been applied: %v", err)
}

// Increment implements store.Store.
func (s *Store) Increment(ctx context.Context, table string, row []byte, column store.Column, delta int64) (int64, error) {
	mutation := store.Mutation{Row: row, Changes: []store.Change{{Column: column, Value: binary.BigEndian.AppendUint64(nil, uint64(delta))}}}
	if err := checkMutation(table, &mutation); err != nil {
		return 0, err
	}
	var sum int64
	err := s.retry(ctx, func() error {
		at, err := s.locate(ctx, table, row, layout.holding)
		if err != nil {
			return err
		}
		r, reply := newRequest(), store.NewBlock()
		defer r.release()
		defer reply.Release()
		at.specify(&r.message)
		r.mutation(&mutation, incrementType)
		return neverAgain(at.noting(at.server.call(ctx, incrementMethod, r, reply, func(body []byte) (err error) {
			sum, err = parseSum(body, reply)
			return err
		})))
	})
	return sum, err
}

func parseSum(body []byte, reply *store.Block) (int64, error) {
	var cell store.Cell
	if parseOneRow(body, reply) == nil && len(reply.Data) > 0 {
		reply.Row(0).Next(&cell)
	}
	if len(cell.Value) != 8 {
		return 0, errMalformed
	}
	return int64(binary.BigEndian.Uint64(cell.Value)), nil
}
