package join

import (
	"slices"
	"sync/atomic"

	"pghbase/exec/keys"
	"pghbase/exec/stream"
	"pghbase/internal/expr"
	"pghbase/internal/types"
	"pghbase/internal/vector"
	"pghbase/planner/plan"
)

// Probe joins each stream of the left side with a table that this join, or another
// of the same node, has loaded. The last stream to end yields whatever can be
// known only then.
func (j *Join) Probe(t *Table, left []stream.Stream) (_ []stream.Stream, err error) {
	prepared := make([]stream.Stream, len(left))
	for i, s := range left {
		if prepared[i], err = j.prepare(&j.left, s); err != nil {
			return nil, err
		}
	}
	return j.probe(t, prepared, nil)
}

// probe replaces each of the streams with its part of the join.
func (j *Join) probe(t *Table, left []stream.Stream, block *blocks) (_ []stream.Stream, err error) {
	running := new(atomic.Int32)
	running.Store(int32(len(left)))
	if t.partitions != nil {
		return j.partition(t, left, running), nil
	}
	columns := plan.Types(slices.Concat(j.node.Left.Columns(), j.node.Right.Columns()))
	for i, input := range left {
		p := &prober{Join: j, table: t, input: input, running: running, block: block}
		p.pairs = vector.NewBatch(columns)
		if j.node.On != nil {
			if p.on, err = expr.Compile(j.node.On, j.layout, j.scope); err != nil {
				return nil, err
			}
		}
		left[i] = p
	}
	return left, nil
}

// prober joins one stream of the left side.
type prober struct {
	*Join
	table   *Table
	input   stream.Stream
	finder  *keys.Finder
	keyCols []*vector.Vector
	on      *expr.Program
	running *atomic.Int32
	// block is set if the table is only a block of the right side.
	block *blocks

	// batch is the left rows being joined. By position, cursor has the next right
	// row to try. Active lists the positions that have one, and found those that had.
	batch                 *vector.Batch
	cursor, active, found []int32
	matched               []bool
	// lefts and rights are the two halves of some pairs, whose columns are gathered in pairs.
	lefts, rights []int32
	pairs         *vector.Batch
	out           vector.Batch

	// rightRow, once the input has ended, is the next right row to look at.
	ended    bool
	rightRow int
}

func (p *prober) Next() (out *vector.Batch, err error) {
	for out == nil || out.Len() == 0 {
		if err := p.table.space.Err(); err != nil {
			return nil, err
		}
		switch {
		case p.ended && p.rightRow == p.table.rows:
			return nil, nil
		case p.ended:
			out = p.restOfRight()
		case p.batch == nil:
			out, err = p.read()
		case len(p.active) > 0:
			out, err = p.match()
		default:
			out = p.restOfLeft()
		}
		if err != nil {
			return nil, err
		}
	}
	return out, nil
}

// read looks up the next left rows.
func (p *prober) read() (*vector.Batch, error) {
	t := p.table
	b, err := p.input.Next()
	if err != nil {
		return nil, err
	}
	if b == nil {
		if p.ended = true; p.running.Add(-1) > 0 || !p.node.MarksRight() {
			p.rightRow = t.rows
		}
		return nil, nil
	}
	found := p.find(b)
	if t.unique && p.on == nil && p.block == nil && p.is(plan.Inner, plan.Left, plan.Single) {
		return p.beside(b, found), nil
	}
	p.batch, p.active, p.matched = b, p.active[:0], stream.Sized(p.matched, b.Span())
	clear(p.matched)
	if p.block != nil {
		p.block.recall(p.matched)
	}
	keySuffices, rightOnly := p.keySuffices(), p.is(plan.RightSemi, plan.RightAnti)
	for _, i := range found {
		switch key := p.cursor[i]; {
		case keySuffices:
			p.matched[i] = true
		case rightOnly:
			p.cursor[i], p.active = t.firstUnmatched(key), append(p.active, i)
		default:
			p.cursor[i], p.active = t.first[key], append(p.active, i)
		}
	}
	return nil, nil
}

// beside joins rows that have one partner at most. Unless they are few, it leaves their columns where they are.
func (p *prober) beside(b *vector.Batch, found []int32) *vector.Batch {
	t, absent := p.table, int32(0)
	if p.lefts = append(p.lefts[:0], found...); p.padsLeft() {
		p.lefts, absent = append(p.lefts[:0], b.Sel...), int32(t.rows)
	}
	if len(p.lefts) == 0 {
		return nil
	}
	if len(found) == len(p.lefts) && len(found) < b.Span()/2 {
		p.rights = stream.Sized(p.rights, len(found))
		for to, i := range found {
			p.rights[to] = t.first[p.cursor[i]]
		}
		p.batch = b
		defer func() { p.batch = nil }()
		return p.gatherAll()
	}
	p.rights = stream.Sized(p.rights, b.Span())
	for i := range p.rights {
		p.rights[i] = absent
	}
	for _, i := range found {
		p.rights[i] = t.first[p.cursor[i]]
	}
	width := len(p.left.layout)
	for c := width; c < len(p.layout); c++ {
		p.gather(c)
	}
	p.out = vector.Batch{Cols: append(append(p.out.Cols[:0], b.Cols[:width]...), p.pairs.Cols[width:]...), Sel: p.lefts}
	return &p.out
}

// match tries the next batch of pairs.
func (p *prober) match() (*vector.Batch, error) {
	p.propose()
	if err := p.test(); err != nil {
		return nil, err
	}
	single := p.is(plan.Single)
	for _, i := range p.lefts {
		if single && p.matched[i] {
			return nil, ErrManyRows
		}
		p.matched[i] = true
	}
	if marks := p.table.matched; marks != nil {
		for _, row := range p.rights {
			if !marks[row].Load() {
				marks[row].Store(true)
			}
		}
	}
	if p.is(plan.Semi, plan.Anti, plan.RightSemi, plan.RightAnti) {
		return nil, nil
	}
	return p.gatherAll(), nil
}

// propose lists up to a batch of pairs with equal keys. Where one match settles a
// left row, the rows take turns, so that none goes far past its first.
func (p *prober) propose() {
	quota, settles := vector.BatchSize, p.is(plan.Semi, plan.Anti)
	if settles {
		quota /= len(p.active)
	}
	lefts, rights, next := p.lefts[:0], p.rights[:0], p.table.next
	tried, unfinished := 0, p.active[:0]
	for ; tried < len(p.active) && len(lefts) < vector.BatchSize; tried++ {
		i := p.active[tried]
		if settles && p.matched[i] {
			continue
		}
		row := p.cursor[i]
		for n := min(quota, vector.BatchSize-len(lefts)); n > 0 && row != none; n-- {
			lefts, rights, row = append(lefts, i), append(rights, row), next[row]
		}
		if row != none {
			p.cursor[i], unfinished = row, append(unfinished, i)
		}
	}
	p.lefts, p.rights, p.active = lefts, rights, append(unfinished, p.active[tried:]...)
}

// test drops the pairs that fail the join's condition.
func (p *prober) test() error {
	if p.on == nil || len(p.lefts) == 0 {
		return nil
	}
	for _, c := range p.tested {
		p.gather(c)
	}
	p.pairs.Sel = vector.All(len(p.lefts))
	passed, err := p.on.Filter(p.pairs)
	for to, from := range passed {
		p.lefts[to], p.rights[to] = p.lefts[from], p.rights[from]
	}
	p.lefts, p.rights = p.lefts[:len(passed)], p.rights[:len(passed)]
	return err
}

func (p *prober) gather(c int) {
	if width := len(p.left.layout); c < width {
		p.pairs.Cols[c].Take(p.batch.Cols[c], p.lefts)
	} else {
		p.pairs.Cols[c].Refer(p.table.cols[c-width], p.rights)
	}
}

func (p *prober) gatherAll() *vector.Batch {
	for c := range p.layout {
		p.gather(c)
	}
	p.pairs.Sel = vector.All(len(p.lefts))
	return p.pairs
}

// restOfLeft ends a batch with the left rows that are yielded for having a match, or none.
func (p *prober) restOfLeft() *vector.Batch {
	defer func() { p.batch = nil }()
	if p.block != nil && !p.block.record(p.matched) {
		return nil
	}
	semi := p.is(plan.Semi)
	if !semi && !p.KeepsLeft() {
		return nil
	}
	p.lefts, p.rights = p.lefts[:0], p.rights[:0]
	for _, i := range p.batch.Sel {
		if p.matched[i] == semi {
			p.lefts, p.rights = append(p.lefts, i), append(p.rights, int32(p.table.rows))
		}
	}
	if p.padsLeft() {
		return p.gatherAll()
	}
	p.out = vector.Batch{Cols: p.batch.Cols[:len(p.left.layout)], Sel: p.lefts}
	return &p.out
}

// restOfRight does the same for the next right rows.
func (p *prober) restOfRight() *vector.Batch {
	semi, width := p.is(plan.RightSemi), len(p.left.layout)
	for p.rights = p.rights[:0]; p.rightRow < p.table.rows && len(p.rights) < vector.BatchSize; p.rightRow++ {
		if p.table.matched[p.rightRow].Load() == semi {
			p.rights = append(p.rights, int32(p.rightRow))
		}
	}
	for c := width; c < len(p.layout); c++ {
		p.gather(c)
	}
	p.out = vector.Batch{Cols: p.pairs.Cols[width:], Sel: vector.All(len(p.rights))}
	if p.is(plan.Right, plan.Full) {
		for _, v := range p.pairs.Cols[:width] {
			v.Fill(len(p.rights), types.Null)
		}
		p.out.Cols = p.pairs.Cols
	}
	return &p.out
}
