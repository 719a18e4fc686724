package columnar

import (
	"context"
	"math"
	"slices"
	"time"

	"pghbase/internal/table"
)

// Plan is a request that a copy can serve, as its statement sees the copy.
type Plan struct {
	c       *Copy
	request *table.Request
	filter  *filter
	state   *state
	// members are the segments that may have rows which pass the filter.
	members []*member
	// cost is the plan's, and plain that of a scan of the rows.
	cost, plain float64
}

// consider returns a plan that has no segments yet, or nil if a request is not for a copy.
func (c *Copy) consider(request *table.Request) *Plan {
	if request.Columnar == table.Never || request.Order != nil {
		return nil
	}
	pinned := len(c.def.Key) > 0 && !slices.ContainsFunc(c.def.Key, func(ordinal int) bool {
		_, equated := request.Equated(ordinal)
		return !equated
	})
	if pinned && request.Columnar == table.ByCost {
		return nil
	}
	if hint := c.hint(hintLife); hint != nil && len(hint.members) == 0 && request.Columnar == table.ByCost {
		return nil
	}
	columns, ok := c.columns(request.Ordinals)
	if !ok {
		return nil
	}
	return &Plan{c: c, request: request, filter: newFilter(request, columns)}
}

// choose picks the segments of a state, and reports whether they are worth reading.
func (p *Plan) choose(s *state) bool {
	p.state, p.members, p.plain = s, p.members[:0], math.Inf(1)
	for i := range s.members {
		m := &s.members[i]
		// Its writer knew that a column has been dropped, and this statement does not.
		if slices.ContainsFunc(p.filter.columns, func(c column) bool { return c.ID <= m.LastColumn && m.Column(c.ID) == nil }) {
			return false
		}
		if p.filter.meets(m, p.filter.boxes) {
			p.members = append(p.members, m)
		}
	}
	p.cost, p.plain = p.c.costs(p.request, p.filter, p.members, s.logged)
	return !s.overflowed && p.Affords(0)
}

// Affords reports whether the plan would still be the better one if it had to fetch so many more rows.
func (p *Plan) Affords(rows int) bool {
	return p.request.Columnar == table.Always || p.cost+fetchCost*float64(rows) < p.plain
}

// dismissed reports whether the copy, as it was last seen, is not worth a look. So small
// tables and short ranges seldom pay for one.
func (p *Plan) dismissed() bool {
	hint := p.c.hint(longHintLife)
	if hint == nil || p.request.Columnar == table.Always || p.choose(hint) {
		return false
	}
	return time.Since(hint.at) < hintLife || p.plain < openCost && hint.rows() > 2*openCost && len(p.members) > 0
}

// Plan returns nil unless the copy serves a request for less than a plain scan.
func (c *Copy) Plan(ctx context.Context, request *table.Request) (*Plan, error) {
	if p := c.consider(request); p != nil && !p.dismissed() {
		return p.read(ctx)
	}
	return nil, nil
}

func (p *Plan) read(ctx context.Context) (*Plan, error) {
	r, err := p.c.newCells(ctx, p.request.Txn.Statement)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	s, err := r.state()
	if err != nil {
		return nil, err
	}
	if p.c.leaveHint(*s); s.untidy() {
		p.c.cache.Backlog.saw(p.c.def.ID, s.logged, len(s.members) > 0)
	}
	if !p.choose(s) {
		return nil, nil
	}
	r.report(p.request.Stats)
	return p, nil
}

// Cost is about that of serving a request, in rows scanned, for an index to be
// measured against. It is the highest int if the copy would not be used.
func (c *Copy) Cost(ctx context.Context, request *table.Request) (cost int, err error) {
	p := c.consider(request)
	if hint := c.hint(hintLife); p != nil && hint == nil {
		p, err = p.read(ctx)
	} else if p != nil && !p.choose(hint) {
		p = nil
	}
	if p == nil {
		return math.MaxInt, err
	}
	return int(p.cost), nil
}
