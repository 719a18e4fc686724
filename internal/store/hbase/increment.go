package hbase

import (
	"context"
	"encoding/binary"

	"pghbase/internal/store"
)

var incrementMethod = method{name: "Mutate", once: true}

func addition(row []byte, column store.Column, delta int64) store.Mutation {
	return store.Mutation{Row: row, Changes: []store.Change{{Kind: store.Add, Column: column, Value: binary.BigEndian.AppendUint64(nil, uint64(delta))}}}
}

// Increment implements store.Store.
func (s *Store) Increment(ctx context.Context, table string, row []byte, column store.Column, delta int64) (int64, error) {
	mutation := addition(row, column, delta)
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
	if parseOneRow(body, reply) != nil {
		return 0, errMalformed
	}
	return sumIn(reply.Row(0))
}

func sumIn(row store.Row) (int64, error) {
	var cell store.Cell
	if len(row) > 0 {
		row.Next(&cell)
	}
	if len(cell.Value) != 8 {
		return 0, errMalformed
	}
	return int64(binary.BigEndian.Uint64(cell.Value)), nil
}

// GetThenIncrement implements store.Store. A server runs the region actions of a call in order.
func (s *Store) GetThenIncrement(ctx context.Context, read store.Read, row []byte, column store.Column, delta int64) (block *store.Block, sum int64, err error) {
	mutation := addition(row, column, delta)
	if err := checkMutation(read.Table, &mutation); err != nil {
		return nil, 0, err
	}
	err = s.retry(ctx, func() error {
		at, err := s.locate(ctx, read.Table, row, layout.holding)
		if err != nil {
			return err
		}
		r, reply := newRequest(), store.NewBlock()
		defer r.release()
		defer reply.Release()
		r.regionAction(at, func() {
			r.getAction(0, func() {
				r.bytes(1, row)
				r.query(getFields, &read, nil, nil)
			})
		})
		r.regionAction(at, func() { r.mutationActions(&mutation, 1) })
		var answers [2]answer
		err = at.server.call(ctx, multiGetMethod, r, reply, func(body []byte) error {
			err := parseGets(body, reply.Data, []int{1, 2}, answers[:])
			if err == nil && answers[1].exception == nil {
				sum, err = sumIn(answers[1].row)
			}
			return err
		})
		if thrown := answers[1].exception; err == nil && thrown != nil {
			err = thrown.fault(at.server.String())
		}
		got := answers[0].fetched(at.server, err)
		block = got.block
		return at.noting(got.err)
	})
	return block, sum, err
}
