package window

import (
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/internal/vector"
	"pghbase/planner/plan"
)

func (w *window) newCall(node *plan.AggregateCall) (call, error) {
	if !node.Func.Window {
		return w.newAggregate(node)
	}
	args := w.columns.AddAll(node.Args)
	switch name := node.Func.Name; name {
	case "row_number":
		return ints(func(r *row) int { return r.number - r.partitionStart + 1 }), nil
	case "rank":
		return ints(func(r *row) int { return r.peersStart - r.partitionStart + 1 }), nil
	case "dense_rank":
		return denseRank(), nil
	case "percent_rank":
		end := w.partitionEnd()
		return fractions(func(r *row) (int, int) {
			return r.peersStart - r.partitionStart, max(1, end.find(r)-r.partitionStart-1)
		}), nil
	case "cume_dist":
		peersEnd, end := w.peersEnd(), w.partitionEnd()
		return fractions(func(r *row) (int, int) {
			return peersEnd.find(r) - r.partitionStart, end.find(r) - r.partitionStart
		}), nil
	case "ntile":
		return w.ntile(args[0]), nil
	case "lag", "lead":
		return w.shift(args, sign(name == "lead")), nil
	case "first_value", "last_value", "nth_value":
		return w.frameValue(node.Frame, args, name == "last_value")
	}
	return nil, pgerr.Unsupported("window function %s", node.Func.Name)
}

func ints(of func(*row) int) call {
	return func(out *vector.Vector, _ *vector.Batch, rows []row) error {
		for i := range rows {
			out.Ints[rows[i].position] = int64(of(&rows[i]))
		}
		return nil
	}
}

func fractions(of func(*row) (part, whole int)) call {
	return func(out *vector.Vector, _ *vector.Batch, rows []row) error {
		for i := range rows {
			part, whole := of(&rows[i])
			out.Floats[rows[i].position] = float64(part) / float64(whole)
		}
		return nil
	}
}

// datums makes a call of a function that is asked about each row in turn.
func datums(of func(*vector.Batch, *row) (types.Datum, error)) call {
	return func(out *vector.Vector, b *vector.Batch, rows []row) error {
		for i := range rows {
			d, err := of(b, &rows[i])
			if err != nil {
				return err
			}
			out.Set(rows[i].position, d)
		}
		return nil
	}
}

func denseRank() call {
	var first int64
	return ints(func(r *row) int {
		if r.number == r.partitionStart {
			first = r.peers
		}
		return int(r.peers-first) + 1
	})
}

// ntile takes its argument from the partition's first row that has one, and counts from there.
func (w *window) ntile(arg int) call {
	end := w.partitionEnd()
	var partition int64
	var buckets, first int
	return datums(func(b *vector.Batch, r *row) (types.Datum, error) {
		if partition != r.partition {
			switch n := b.Cols[arg].Get(r.position); {
			case n.Null:
				return n, nil
			case n.Int <= 0:
				return n, pgerr.New(pgerr.InvalidArgumentForNtile, "argument of ntile must be greater than zero")
			default:
				partition, buckets, first = r.partition, int(n.Int), r.number
			}
		}
		total, n := end.find(r)-r.partitionStart, r.number-first
		size, larger := total/buckets, total%buckets
		if n < larger*(size+1) {
			return types.Datum{Int: int64(n/(size+1) + 1)}, nil
		}
		return types.Datum{Int: int64((n-larger)/size + 1)}, nil
	})
}

// shift is lag or lead, of a value, an optional distance and an optional default.
func (w *window) shift(args []int, direction int) call {
	other := w.cursor()
	return datums(func(b *vector.Batch, r *row) (types.Datum, error) {
		distance := types.Datum{Int: 1}
		if len(args) > 1 {
			if distance = b.Cols[args[1]].Get(r.position); distance.Null {
				return distance, nil
			}
		}
		if i, ok := other.within(r, r.number+direction*int(distance.Int)); ok {
			return other.batch.Cols[args[0]].Get(i), nil
		}
		if len(args) > 2 {
			return b.Cols[args[2]].Get(r.position), nil
		}
		return types.Null, nil
	})
}

// frameValue is the value at the frame's last row, or at the nth, which is the first by default.
func (w *window) frameValue(node *plan.Frame, args []int, last bool) (call, error) {
	f, err := w.newFrame(node)
	other := w.cursor()
	values := datums(func(b *vector.Batch, r *row) (types.Datum, error) {
		p, n := f.of(r), 1
		if last {
			n = max(1, p.len())
		} else if len(args) > 1 {
			d := b.Cols[args[1]].Get(r.position)
			if d.Null {
				return d, nil
			}
			if n = int(d.Int); n <= 0 {
				return d, pgerr.New(pgerr.InvalidArgumentForNthValue, "argument of nth_value must be greater than zero")
			}
		}
		for _, piece := range p {
			if n > piece.len() {
				n -= piece.len()
			} else if i, ok := other.seek(piece.start + n - 1); ok {
				return other.batch.Cols[args[0]].Get(i), nil
			}
		}
		return types.Null, nil
	})
	return func(out *vector.Vector, b *vector.Batch, rows []row) error {
		if err := f.begin(b); err != nil {
			return err
		}
		return values(out, b, rows)
	}, err
}
