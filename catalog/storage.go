package catalog

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"pghbase/internal/pgerr"
	"pghbase/internal/store"
	"pghbase/internal/txn"
)

// Each object is a row: a format byte and JSON. Schemas sort before their tables.
const (
	// lockKey has no value. Every change writes it first, so changes take turns.
	lockKey = "lock"
	logKey  = "log"

	fixturePrefix = "fixture/"
	rolePrefix    = "role/"
	schemaPrefix  = "schema/"
	// A table's key goes on with its schema, a zero byte and its name.
	tablePrefix = "table/"

	format = 1
	// maxLogged is how many keys the log holds before it starts again.
	maxLogged = 64
)

// changeLog lets a gateway that is a little behind read only what changed.
type changeLog struct {
	// Changed has every key that was written after epoch Since, with the last epoch that wrote it.
	Since   int64
	Changed map[string]int64
}

func (l changeLog) with(keys []string, epoch int64) changeLog {
	next := changeLog{l.Since, map[string]int64{}}
	switch {
	case len(keys) > maxLogged:
		return changeLog{Since: epoch}
	case len(keys)+len(l.Changed) > maxLogged:
		next.Since = epoch - 1
	default:
		maps.Copy(next.Changed, l.Changed)
	}
	for _, key := range keys {
		next.Changed[key] = epoch
	}
	return next
}

// empty is the catalog that has no rows.
func empty() *Snapshot {
	return &Snapshot{contents: contents{Schemas: map[string]*schema{}, Roles: map[string]*Role{}, Fixtures: map[string]*Fixture{}}}
}

// difference lists the rows in which two snapshots differ.
type difference struct {
	// rows has nil for an object that is gone.
	rows   map[string]any
	alters bool
}

func compare[T any](d *difference, prefix string, old, next map[string]*T, same func(a, b *T) bool) {
	for name, was := range old {
		if is := next[name]; is == nil || !same(was, is) {
			d.rows[prefix+name], d.alters = nil, true
		}
	}
	for name, is := range next {
		if was := old[name]; was == nil || !same(was, is) {
			d.rows[prefix+name] = is
		}
	}
}

func identical[T any](a, b *T) bool { return a == b }

func differ(old, next *Snapshot) difference {
	d := difference{rows: map[string]any{}}
	compare(&d, rolePrefix, old.Roles, next.Roles, identical)
	// Nothing looks again for a role that it does not find.
	d.alters = len(d.rows) > 0 && old.HasRoles()
	compare(&d, fixturePrefix, old.Fixtures, next.Fixtures, identical)
	compare(&d, schemaPrefix, old.Schemas, next.Schemas, func(a, b *schema) bool {
		return a.ID == b.ID && a.Comment == b.Comment && a.Gateway == b.Gateway && a.equal(b.Access)
	})
	for name, is := range next.Schemas {
		compare(&d, tablePrefix+name+"\x00", old.tablesOf(name), is.Tables, identical)
	}
	for name, was := range old.Schemas {
		if !next.HasSchema(name) {
			compare(&d, tablePrefix+name+"\x00", was.Tables, nil, identical)
		}
	}
	return d
}

func (s *Snapshot) tablesOf(schema string) map[string]*Table {
	if !s.HasSchema(schema) {
		return nil
	}
	return s.Schemas[schema].Tables
}

// fill adds the rows that changed to a batch, and if there are any gives New its epoch.
func (s *Staged) fill(b *txn.Batch) error {
	d := differ(s.Old, s.New)
	if s.alters = d.alters; len(d.rows) == 0 {
		return nil
	}
	if s.Old.epoch == 0 {
		d = differ(empty(), s.New)
	}
	s.New.epoch++
	s.New.log = s.Old.log.with(slices.Collect(maps.Keys(d.rows)), s.New.epoch)
	d.rows[logKey] = s.New.log
	for key, object := range d.rows {
		op := txn.Op{Table: s.catalog.table, Key: []byte(key), Delete: object == nil}
		if object != nil {
			body, err := json.Marshal(object)
			if err != nil {
				return err
			}
			op.Value = append([]byte{format}, body...)
		}
		b.Row(op, false)
	}
	return nil
}

// load reads the newest catalog, given an older one.
func (c *Catalog) load(ctx context.Context, known *Snapshot) (*Snapshot, error) {
	tx := c.gateway.Begin()
	defer tx.Rollback(ctx)
	st, err := tx.Statement(ctx)
	if err != nil {
		return nil, err
	}
	return c.read(ctx, st, known)
}

// At reads the catalog as a statement's snapshot has it, which may not be the newest.
func (c *Catalog) At(ctx context.Context, st *txn.Statement) (*Snapshot, error) {
	return c.read(ctx, st, empty())
}

// read takes from known, which is no newer than the statement's snapshot, what has not changed.
func (c *Catalog) read(ctx context.Context, st *txn.Statement, known *Snapshot) (*Snapshot, error) {
	reader, err := st.Reader(ctx, c.table)
	if err != nil {
		return nil, err
	}
	l := loader{c.table, reader, empty().draft()}
	if err := l.get(ctx, []string{logKey}); err != nil {
		return nil, err
	}
	if log := l.log; known.epoch == 0 || known.epoch < log.Since {
		err = reader.Scan(ctx, store.Range{}, l.putAll)
	} else {
		l.Draft = known.draft()
		l.log = log
		err = l.get(ctx, slices.DeleteFunc(slices.Sorted(maps.Keys(log.Changed)), func(key string) bool { return log.Changed[key] <= known.epoch }))
	}
	if err == nil {
		l.epoch, err = st.Epoch(ctx)
	}
	return &l.Snapshot, err
}

// loader reads rows into a draft.
type loader struct {
	table  string
	reader *txn.Reader
	*Draft
}

// get brings some rows up to date, in the order of their keys.
func (l *loader) get(ctx context.Context, keys []string) error {
	rows := make([][]byte, len(keys))
	for i, key := range keys {
		rows[i] = []byte(key)
	}
	found, err := l.reader.Get(ctx, rows)
	if err != nil {
		return err
	}
	for i, key := range keys {
		if !slices.ContainsFunc(found, func(v txn.Version) bool { return v.Position == i }) {
			l.remove(key)
		}
	}
	return l.putAll(found)
}

func (l *loader) remove(key string) {
	if name, ok := strings.CutPrefix(key, rolePrefix); ok {
		delete(l.Roles, name)
	} else if name, ok := strings.CutPrefix(key, schemaPrefix); ok {
		l.DropSchema(name)
	} else if path, ok := strings.CutPrefix(key, tablePrefix); ok {
		schema, name, _ := strings.Cut(path, "\x00")
		delete(l.tablesOf(schema), name)
	}
}

func (l *loader) putAll(rows []txn.Version) error {
	for _, row := range rows {
		if string(row.Key) == lockKey {
			continue
		}
		if len(row.Value) == 0 || row.Value[0] != format {
			return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "the catalog in table %q is not of format %d, which this pghbase reads", l.table, format).
				WithHint("Run the version of pghbase that wrote it, or use another --namespace.")
		}
		if err := l.put(string(row.Key), row.Value[1:]); err != nil {
			return pgerr.New(pgerr.DataCorrupted, "row %q of the catalog in table %q is damaged: %w", row.Key, l.table, err)
		}
	}
	return nil
}

func (l *loader) put(key string, body []byte) error {
	if key == logKey {
		return json.Unmarshal(body, &l.log)
	}
	if name, ok := strings.CutPrefix(key, fixturePrefix); ok {
		l.Fixtures[name] = new(Fixture)
		return json.Unmarshal(body, l.Fixtures[name])
	}
	if name, ok := strings.CutPrefix(key, rolePrefix); ok {
		l.Roles[name] = new(Role)
		return json.Unmarshal(body, l.Roles[name])
	}
	if name, ok := strings.CutPrefix(key, schemaPrefix); ok {
		if !l.HasSchema(name) {
			l.AddSchema(name, 0, 0)
		}
		*l.Schemas[name] = schema{Tables: l.tablesOf(name)}
		return json.Unmarshal(body, l.Schemas[name])
	}
	t := new(Table)
	if err := json.Unmarshal(body, t); err != nil {
		return err
	}
	if !l.HasSchema(t.Schema) {
		return pgerr.New(pgerr.InvalidSchemaName, "schema %q does not exist", t.Schema)
	}
	l.PutTable(t)
	return nil
}
