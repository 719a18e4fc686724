package table

import (
	"encoding/binary"
	"sync"

	"pghbase/internal/expr"
	"pghbase/internal/ranges"
	"pghbase/internal/types"
)

// Equated returns the constant that a term of Where equates a column with.
func (r *Request) Equated(ordinal int) (types.Datum, bool) {
	if r.Where == nil {
		return types.Null, false
	}
	return r.equated(r.Where, ordinal)
}

func (r *Request) equated(e *expr.Expr, ordinal int) (types.Datum, bool) {
	if e.Op == expr.And {
		for _, term := range e.Args {
			if value, ok := r.equated(term, ordinal); ok {
				return value, true
			}
		}
	} else if id, value, ok := ranges.Equality(e); ok {
		for i := range r.IDs {
			if r.IDs[i] == id && r.Ordinals[i] == ordinal {
				return value, true
			}
		}
	}
	return types.Null, false
}

// Member recognises "column -> 'key'" and "column ->> 'key'" on a jsonb.
func Member(e *expr.Expr) (column expr.ColumnID, key string, ok bool) {
	if e.Op != expr.Call || e.Func.Name != "->" && e.Func.Name != "->>" {
		return 0, "", false
	}
	object, name := e.Args[0], e.Args[1]
	ok = object.Op == expr.Column && object.Type.OID == types.JSONB && name.Op == expr.Const && name.Type.OID == types.Text && !name.Value.Null
	return object.Column, string(name.Value.Bytes), ok
}

// Projections remembers how a table reads its recent lists of columns. Its zero
// value is ready, and safe for concurrent use.
type Projections[T any] struct {
	mu         sync.RWMutex
	byOrdinals map[string]*T
}

const maxProjections = 256

// Of returns the projection of some columns, and has it made if it is not remembered.
func (c *Projections[T]) Of(ordinals []int, create func(ordinals []int) *T) *T {
	name := make([]byte, 0, 128)
	for _, ordinal := range ordinals {
		name = binary.AppendVarint(name, int64(ordinal))
	}
	c.mu.RLock()
	p := c.byOrdinals[string(name)]
	c.mu.RUnlock()
	if p != nil {
		return p
	}
	p = create(ordinals)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byOrdinals == nil || len(c.byOrdinals) == maxProjections {
		c.byOrdinals = map[string]*T{}
	}
	c.byOrdinals[string(name)] = p
	return p
}
