package table

import "context"

// Txn is a session's transaction. One statement at a time uses it.
type Txn struct{}

// BeginStatement marks the start of a statement. Scans see what earlier
// statements wrote, and nothing of their own statement's.
func (t *Txn) BeginStatement(ctx context.Context) error { panic("contract") }

// Commit makes the writes take effect, and ends the transaction whatever it returns.
func (t *Txn) Commit(ctx context.Context) error { panic("contract") }

// Rollback discards the writes.
func (t *Txn) Rollback(ctx context.Context) error { panic("contract") }
