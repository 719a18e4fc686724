package session

import (
	"context"
	"io"
	"math"
	"time"

	"pghbase/exec"
	"pghbase/internal/format"
	"pghbase/internal/jobs"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/internal/vector"
	"pghbase/planner/plan"
)

// ending is what is known of the transaction after a statement.
type ending uint8

const (
	goesOn ending = iota
	commits
	askClient
)

// Query runs any number of statements, as one transaction unless they say
// otherwise. The last is not complete until that has committed.
func (s *Session) Query(sql string) error {
	s.begin()
	s.CloseStatement("")
	parsed, err := parse(sql)
	if err != nil {
		return err
	}
	if len(parsed) == 0 {
		parsed = append(parsed, nil)
	}
	defer func() { s.tx.script = false }()
	for i, one := range parsed {
		// A short statement may end without looking at its context.
		if s.canceller.pending.Load() || s.ctx.Err() != nil {
			return context.Canceled
		}
		s.begin()
		s.tx.script = len(parsed) > 1
		next := goesOn
		if i == len(parsed)-1 {
			next = commits
		}
		if err := s.query(&Statement{SQL: sql, parsed: one, simple: true}, next); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) query(st *Statement, next ending) error {
	if err := s.Bind("", st, nil, nil, nil); err != nil {
		return err
	}
	defer s.ClosePortal("")
	p := s.portals[""]
	if p.Columns != nil {
		s.client.Describe(p.Columns)
	}
	tag, _, err := s.execute(p, 0, next)
	if err == nil && next == commits {
		err = s.Sync()
	}
	if err == nil {
		s.client.Complete(tag)
	}
	return err
}

// Execute runs a portal. If limit is positive and that many rows are sent, the
// portal is suspended, and the next Execute goes on from there.
func (s *Session) Execute(p *Portal, limit int) (suspended bool, err error) {
	tag, suspended, err := s.execute(p, limit, askClient)
	if err == nil && !suspended {
		s.client.Complete(tag)
	}
	return suspended, err
}

func (s *Session) execute(p *Portal, limit int, next ending) (tag Tag, suspended bool, err error) {
	command := p.planned.Command
	tag.Command = p.planned.Tag
	if _, tag.Counted = command.(*plan.Query); tag.Command == "INSERT" {
		tag.Command = "INSERT 0"
	}
	switch {
	case command == nil, p.started && p.rows == nil && p.Columns != nil:
		return tag, false, nil
	case p.started && p.rows == nil:
		return tag, false, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `portal "%s" cannot be run`, p.name)
	case !p.started:
		s.notify(p.planned.Notices...)
	}
	first := !p.started
	p.started = true
	// These may close the portal.
	if handled, err := s.utility(command, &tag); handled {
		return tag, false, err
	}

	if first {
		s.tx.txn.Single = s.isWholeTransaction(command, next)
		p.scope = s.takeScope()
	}
	s.canceller.arm(p.scope.cancel, s.settings().current.timeout)
	returned := false
	defer func() {
		s.canceller.disarm()
		if !returned || err != nil {
			s.ClosePortal(p.name)
		} else if !suspended {
			s.stop(p)
		}
	}()
	if first {
		err = s.start(p)
	}
	if err == nil && p.rows != nil {
		tag.Rows, suspended, err = s.deliver(p, limit)
	}
	if returned = true; p.defined.Filled {
		tag = Tag{Command: "SELECT", Rows: p.defined.Rows, Counted: true}
	}
	return tag, suspended, (p.planned.Veil | s.tx.veil).Over(p.scope.explain(err))
}

// isWholeTransaction reports whether a write has nothing before it or after it.
// A COPY is left out: the client may still fail it after its last row.
func (s *Session) isWholeTransaction(command any, next ending) bool {
	switch c := command.(type) {
	case *plan.Query:
		if !c.Writes || c.CopyIn != nil {
			return false
		}
	case *plan.CreateIndex, *plan.DropIndex, *plan.Reindex, *plan.AlterTable:
	default:
		return false
	}
	return s.tx.state == implicit && !s.tx.queried && (next == commits || next == askClient && s.client.SyncIsNext())
}

// start runs a statement as far as its rows, if it has any.
func (s *Session) start(p *Portal) error {
	command := p.planned.Command
	if show, ok := command.(*plan.Show); ok {
		return s.show(p, show)
	}
	if vacuum, ok := command.(*plan.Vacuum); ok {
		if err := s.vacuum(p.scope.ctx, vacuum); err != nil || vacuum.Analyze == nil {
			return err
		}
	}
	now := s.settings()
	if now.readOnly && writes(command) {
		return pgerr.New(pgerr.ReadOnlySQLTransaction, "cannot execute %s in a read-only transaction", p.planned.Tag)
	}
	s.tx.queried = true
	if err := s.beginStatement(p); err != nil {
		return err
	}
	command = p.planned.Command
	s.tx.veil |= p.planned.Veil & plan.WritesUnreadable
	p.env = s.env(p.scope.ctx, max(s.tx.start, types.FromTime(time.Now())))
	p.sequences = jobs.Sequences{Session: s.own, Catalog: p.planned.catalog, ReadOnly: now.readOnly}
	p.indexes = jobs.Indexes{Session: s.own, Catalog: p.planned.catalog, Statement: p.reading}
	p.definitions = jobs.Definitions{Session: s.own, Catalog: p.planned.catalog}
	p.env.Sequences, p.env.Indexes, p.env.Definitions = &p.sequences, &p.indexes, &p.definitions
	p.env.Objects = p.planned.codecs.context.Objects
	p.context = exec.Context{Env: &p.env, Params: p.params, Txn: s.tx.txn.Txn, Options: now.current.options, Memory: now.current.memory}
	s.tx.txn.Scanning(p.planned.Scanned)
	switch c := command.(type) {
	case *plan.Vacuum:
		return s.tx.txn.Analyze(p.scope.ctx, c.Analyze, s.own.TempSchema)
	case *plan.Analyze:
		return s.tx.txn.Analyze(p.scope.ctx, c, s.own.TempSchema)
	case *plan.Query:
		if c.CopyIn != nil {
			p.context.CopyData = s.client.CopyIn(c.CopyIn)
		}
		return p.open(exec.Run(c, &p.context))
	case *plan.Explain:
		return p.open(exec.Explain(c, &p.context))
	}
	var err error
	p.defined, err = s.define(p)
	s.notify(p.defined.Notices...)
	if txn := s.tx.txn; err == nil && txn.Single && txn.Builds() {
		s.tx.txn = s.db.Begin()
		err = txn.CommitAndBuild(p.scope.ctx, &p.env.Context, s.notify)
	}
	return err
}

// beginStatement plans again if the catalog has changed since the portal was made.
// A barrier waits only for statements that have begun, so a plan from before
// might not know of an index that it has to keep.
func (s *Session) beginStatement(p *Portal) error {
	txn, ctx := s.tx.txn, p.scope.ctx
	txn.Owned.Repeatable = s.settings().isolation == repeatableRead
	err := txn.BeginStatement(ctx)
	if p.reading = txn.Statement; err != nil {
		return err
	}
	if catalog, err := txn.Catalog(ctx); err != nil || catalog == p.planned.catalog {
		return err
	}
	if err := s.planWithCatalog(ctx, p.statement); err != nil {
		return err
	}
	p.planned = p.statement.planned
	return nil
}

func (p *Portal) open(rows *exec.Rows, err error) error {
	if err == nil {
		p.rows = rows
	}
	return err
}

func writes(command any) bool {
	switch c := command.(type) {
	case *plan.Query:
		return c.Writes
	case *plan.Explain:
		return c.Analyze && c.Query.Writes
	case *plan.Analyze, *plan.Vacuum:
		return false
	}
	return true
}

// deliver sends rows, up to the limit if there is one, and counts them.
func (s *Session) deliver(p *Portal, limit int) (count int64, suspended bool, err error) {
	q, _ := p.planned.Command.(*plan.Query)
	if q != nil && q.CopyOut != nil {
		count, err = s.copyOut(p, q.CopyOut)
		return count, false, err
	}
	if limit <= 0 || p.Columns == nil {
		limit = math.MaxInt
	}
	for limit > 0 {
		if len(p.unsent) == 0 {
			if p.batch, err = p.rows.Next(); err != nil {
				return count, false, err
			}
			if p.batch == nil {
				return count, false, p.finishCopyIn()
			}
			p.unsent = p.batch.Sel
		}
		n := min(limit, len(p.unsent))
		if p.Columns != nil {
			if err := s.client.Rows(p.Columns, p.batch.Cols, p.unsent[:n]); err != nil {
				return count, false, err
			}
		}
		p.unsent, count, limit = p.unsent[n:], count+int64(n), limit-n
	}
	if _, held := p.rows.(*heldRows); q != nil && q.Writes && !held {
		err = p.holdRest()
	}
	return count, err == nil, err
}

// finishCopyIn reads past an end-of-data marker, to hear whether the client ends the COPY or fails it.
func (p *Portal) finishCopyIn() error {
	if p.context.CopyData == nil {
		return nil
	}
	_, err := io.Copy(io.Discard, p.context.CopyData)
	return err
}

func (s *Session) copyOut(p *Portal, spec *format.Copy) (count int64, err error) {
	err = s.client.CopyOut(spec, spec.Writer(&p.env.Context), func() (*vector.Batch, error) {
		batch, err := p.rows.Next()
		if batch != nil {
			count += int64(batch.Len())
		}
		return batch, err
	})
	return count, err
}
