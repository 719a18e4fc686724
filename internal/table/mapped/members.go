package mapped

import (
	"maps"
	"slices"

	"pghbase/internal/expr"
	"pghbase/internal/store"
	"pghbase/internal/table"
)

// A query that only looks up some keys of a wildcard reads just those cells, and
// its conditions on them are sent along as those on a column would be.

// projectFor is project, for a request that may name the members that it needs.
func (t *Table) projectFor(request *table.Request) *projection {
	if request.Members == nil {
		return t.project(request.Ordinals)
	}
	// The keys are part of the name under which the projection is remembered. No ordinal is as low as these marks.
	const nextColumn, nextKey = table.Token - 1, table.Token - 2
	name := slices.Clone(request.Ordinals)
	for _, ordinal := range slices.Sorted(maps.Keys(request.Members)) {
		name = append(name, nextColumn, ordinal)
		for _, key := range request.Members[ordinal] {
			name = append(name, nextKey)
			for _, b := range []byte(key) {
				name = append(name, int(b))
			}
		}
	}
	return t.projections.Of(name, func([]int) *projection { return t.newProjection(request.Ordinals, request.Members) })
}

// pick returns the cells that are a wildcard's members with some keys, or nil for all of them.
func (c *column) pick(keys []string) []store.Column {
	if keys == nil || c.hexKeys {
		return nil
	}
	cells := []store.Column{}
	for _, key := range keys {
		if cell := (store.Column{Family: c.cell.Family, Qualifier: key}); c.shows(cell, nil) {
			cells = append(cells, cell)
		}
	}
	return cells
}

// withMembers gives each "wildcard ->> 'key'" of a filter a column, after those of the
// request. It returns the filter in those terms, their IDs, and the cells that can be tested.
func (p *projection) withMembers(where *expr.Expr, ids []expr.ColumnID) (*expr.Expr, []expr.ColumnID, []output) {
	if p.wildcards == nil {
		return where, ids, p.cells
	}
	ids, cells := slices.Clip(ids), slices.Clip(p.cells)
	where = where.Replace(func(e *expr.Expr) *expr.Expr {
		id, key, ok := table.Member(e)
		at := slices.IndexFunc(p.wildcards, func(out output) bool { return ids[out.position] == id })
		if !ok || at < 0 || p.wildcards[at].valueType != e.Type || key == markerQualifier {
			return nil
		}
		member := *p.wildcards[at].column
		picked := member.pick([]string{key})
		if len(picked) == 0 {
			return nil
		}
		member.cell, member.wildcard = picked[0], false
		known := slices.IndexFunc(cells, func(out output) bool { return out.members == member.members && out.cell == member.cell })
		if known < 0 {
			known, cells = len(cells), append(cells, output{column: &member, position: len(ids)})
			ids = append(ids, -expr.ColumnID(len(cells))) // a statement's own are positive
		}
		return &expr.Expr{Op: expr.Column, Type: e.Type, Column: ids[cells[known].position]}
	})
	return where, ids, cells
}
