package jobs

import (
	"fmt"
	"math/rand/v2"
	"sync"

	"pghbase/catalog"
	"pghbase/internal/function"
	"pghbase/planner/plan"
)

// Session is what a client has in the database beyond its transactions:
// temporary tables, and the values that it took from sequences.
type Session struct {
	db   *Database
	User User
	// TempSchema is made along with its first table.
	TempSchema string

	mu           sync.Mutex
	drawn        map[uint32]*drawn
	lastSequence uint32
}

// NewSession does no I/O. The session must be closed.
func (db *Database) NewSession(user User) *Session {
	s := &Session{db: db, User: user, TempSchema: fmt.Sprintf("%s_%d", catalog.Temporary, rand.Uint64()), drawn: map[uint32]*drawn{}}
	db.held.Store(s.TempSchema, nil)
	return s
}

// Close gives up the temporary tables. They are removed in the background.
func (s *Session) Close() { s.db.held.Delete(s.TempSchema) }

// ForgetSequences drops what currval and lastval would return, and the values in reserve.
func (s *Session) ForgetSequences() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.drawn, s.lastSequence = map[uint32]*drawn{}, 0
}

// schemasOf lists where to look for a name with a schema, which may be empty.
func (s *Session) schemasOf(env *function.Env, schema string) []string {
	switch schema {
	case "":
		return append([]string{s.TempSchema}, env.Session.SearchPath()...)
	case catalog.Temporary:
		return []string{s.TempSchema}
	}
	return []string{schema}
}

// dropTemporary drops a schema of temporary tables, with whatever depends on them.
func dropTemporary(schema string) catalog.Change {
	drop := &plan.Drop{Names: []plan.Name{{Name: schema}}, IfExists: true, Cascade: true}
	return func(draft *catalog.Draft) error { return (&definition{Draft: draft}).dropSchemas(drop) }
}

// dropIDs drops the tables that still exist, with whatever depends on them.
func dropIDs(ids []uint32) catalog.Change {
	return func(draft *catalog.Draft) error {
		m := (&definition{Draft: draft}).newDemolition()
		for _, id := range ids {
			if t := draft.ByID(id); t != nil {
				m.add(t, "")
			}
		}
		return m.finish("", len(ids), true)
	}
}
