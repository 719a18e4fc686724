// Package txn gives any number of gateways transactions over a store that is
// atomic only for one row. It knows tables, keys and values, and no SQL.
// docs/transactions.md explains the protocol; statement.go is the place to start.
//
//	tx := gateway.Begin()              // no I/O
//	st, err := tx.Statement(ctx)       // no I/O; look at the catalog after this
//	reader, err := st.Reader(ctx, table)
//	// scan or get with reader.Read, pass each block to reader.Resolve, then reader.End
//	results, err := st.Write(ctx, batch)
//	st.Close()
//	err = tx.Commit(ctx)
//
// A statement reads one snapshot and its transaction's earlier statements, and
// never waits for a writer. A commit is all or nothing, whoever crashes and
// whichever reply is lost. No gateway's time of day decides anything.
package txn
