package exec

import (
	"encoding/binary"
	"math"
	"slices"

	"pghbase/exec/join"
	"pghbase/exec/spill"
	"pghbase/exec/stream"
	"pghbase/internal/expr"
	"pghbase/internal/function"
	"pghbase/internal/types"
	"pghbase/internal/vector"
	"pghbase/planner/plan"
)

// answerer gives a subquery's value for the arguments at one position.
type answerer func(args []*vector.Vector, position int) (types.Datum, error)

// subquery returns the kernel of a Subquery node. Nothing runs until a row needs it.
func (b *builder) subquery(e *expr.Expr) (function.Kernel, error) {
	s := e.Plan.(*plan.Subquery)
	switch {
	case len(s.Outer) > 0:
		answer := b.correlated(s)
		if !s.Volatile() {
			answer = b.memoised(answer)
		}
		return rowByRow(answer), nil
	case s.Kind == plan.Any:
		return b.uncorrelatedAny(s)
	}
	home := b.home(s.Root)
	value := once(home, s, func() (types.Datum, error) {
		c := home.child()
		defer c.close()
		return c.answer(s)
	})
	return func(out *vector.Vector, _ []*vector.Vector, sel []int32) error {
		if len(sel) == 0 {
			return nil
		}
		d, err := value()
		out.Fill(vector.Span(sel), d)
		return err
	}, nil
}

func rowByRow(answer answerer) function.Kernel {
	return func(out *vector.Vector, args []*vector.Vector, sel []int32) error {
		for _, i := range sel {
			d, err := answer(args, int(i))
			if err != nil {
				return err
			}
			out.Set(int(i), d)
		}
		return nil
	}
}

// correlated runs a subquery anew for each row.
func (b *builder) correlated(s *plan.Subquery) answerer {
	ids := slices.Concat(s.Outer, plan.IDs(s.Operands))
	return func(args []*vector.Vector, position int) (types.Datum, error) {
		c := b.child()
		defer c.close()
		c.bindOuter(ids, args, position)
		return c.answer(s)
	}
}

// answer runs a subquery whose arguments are among b's outer columns, no further than it must.
func (b *builder) answer(s *plan.Subquery) (types.Datum, error) {
	rows, err := b.openOne(s.Root)
	if err != nil {
		return types.Null, err
	}
	switch s.Kind {
	case plan.Exists:
		first, err := rows.Next()
		return boolean(first != nil), err
	case plan.Any:
		test, err := expr.Compile(s.Test, stream.Layout(s.Root), b.scope)
		if err != nil {
			return types.Null, err
		}
		return anyOf(rows, test.Eval)
	}
	value, count := types.Null, 0
	err = stream.Drain(rows, func(batch *vector.Batch) error {
		if count += batch.Len(); count > 1 {
			return join.ErrManyRows
		}
		value = batch.Cols[0].Get(int(batch.Sel[0]))
		value.Bytes = slices.Clone(value.Bytes)
		return nil
	})
	return value, err
}

// anyOf is the OR of a test over some rows.
func anyOf(rows stream.Stream, test func(*vector.Batch) (*vector.Vector, error)) (types.Datum, error) {
	result := boolean(false)
	for {
		batch, err := rows.Next()
		if batch == nil || err != nil {
			return result, err
		}
		v, err := test(batch)
		if err != nil {
			return result, err
		}
		for _, i := range batch.Sel {
			if v.Nulls[i] {
				result = types.Null
			} else if v.Ints[i] != 0 {
				return boolean(true), nil
			}
		}
	}
}

func boolean(b bool) types.Datum {
	if b {
		return expr.True.Value
	}
	return expr.False.Value
}

// memo remembers a subquery's answers. It starts afresh when it has had its share of the budget.
type memo struct {
	answers map[string]types.Datum
	key     []byte
	size    int
	account spill.Account
}

const (
	memoShare      = 8
	memoEntryBytes = 128
)

func (b *builder) memoised(answer answerer) answerer {
	m := &memo{answers: map[string]types.Datum{}, account: b.budget.Account()}
	b.onClose(m.account.Release)
	return func(args []*vector.Vector, position int) (types.Datum, error) {
		m.key = appendIdentity(m.key[:0], args, position)
		d, known := m.answers[string(m.key)]
		if known {
			return d, nil
		}
		d, err := answer(args, position)
		if err != nil {
			return d, err
		}
		if m.account.Exceeds(memoShare) {
			clear(m.answers)
			m.size = 0
		}
		m.answers[string(m.key)] = d
		m.size += memoEntryBytes + len(m.key) + len(d.Bytes)
		return d, m.account.Hold(m.size)
	}
}

// appendIdentity appends a row in a form that tells apart even values that are
// equal, such as 1.0 and 1.00, since a subquery may.
func appendIdentity(key []byte, cols []*vector.Vector, position int) []byte {
	for _, v := range cols {
		d := v.Get(position)
		if d.Null {
			key = append(key, 0)
			continue
		}
		key = append(binary.AppendUvarint(key, uint64(len(d.Bytes)+1)), d.Bytes...)
		key = binary.AppendUvarint(key, uint64(d.Int)|math.Float64bits(d.Float))
	}
	return key
}
