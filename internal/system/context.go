package system

import (
	"slices"
	"sync"

	"pghbase/catalog"
	"pghbase/internal/function"
	"pghbase/internal/vector"
)

// Catalog is a snapshot, with what has been worked out from it so far. It is safe for concurrent use.
type Catalog struct {
	*catalog.Snapshot
	// Host is the snapshot's owner in a higher layer, for the relations that it registers.
	Host any

	objects      func() *objects
	descriptions func() *descriptions
	mu           sync.Mutex
	kept         map[keptKey]func() ([]*vector.Batch, error)
}

// NewCatalog does no work until it is asked something.
func NewCatalog(snapshot *catalog.Snapshot, host any) *Catalog {
	c := &Catalog{
		Snapshot: snapshot, Host: host, kept: map[keptKey]func() ([]*vector.Batch, error){},
		objects: sync.OnceValue(func() *objects { return listObjects(snapshot) }),
	}
	c.descriptions = sync.OnceValue(c.listDescriptions)
	return c
}

// Context is a catalog as one session sees it. A statement's Env has one as its Objects.
type Context struct {
	*Catalog
	Session function.Session
	// TempSchema is where the session's temporary tables are, or would be.
	TempSchema string
	// Env is the running statement's. Rows and functions have it, and nothing else does.
	Env *function.Env

	// order and rights are remembered along with Env.
	order  []string
	rights *catalog.Rights
	// scan is the one whose rows are being computed.
	scan *scan
}

// contextOf returns a context for one goroutine of a statement.
func contextOf(env *function.Env) *Context {
	c := *env.Objects.(*Context)
	c.Env, c.order, c.rights = env, c.lookupOrder(), c.Rights()
	return &c
}

// lookupOrder lists the schemas that a name without one may be in.
func (c *Context) lookupOrder() []string {
	if c.order != nil {
		return c.order[:len(c.order):len(c.order)]
	}
	order := catalog.LookupOrder(c.TempSchema, c.Session.SearchPath())
	if !c.HasSchema(c.TempSchema) {
		return order[1:]
	}
	return order
}

// Wants reports whether the scan reads a column. A relation that depends OnMoment may leave a costly one null.
func (c *Context) Wants(column string) bool {
	return slices.Contains(c.scan.ordinals, c.scan.source.def.Named(column))
}

// Allows reports whether the scan's filter may pass a row with some text in a column. A
// relation that depends OnMoment may leave out the rows for which it does not.
func (c *Context) Allows(column, text string) bool {
	value, equated := c.scan.request.Equated(c.scan.source.def.Named(column))
	return !equated || string(value.Bytes) == text
}
