// Package session is what one client has between statements: its settings, its
// transaction, and its prepared statements and portals. It plans and runs the
// client's SQL, and hands the results to a Client.
//
// A statement's life is Prepare, Bind, Execute (statement.go, portal.go,
// execute.go, start.go), and Query is the three in one. The first of them starts a
// transaction, which Sync commits unless BEGIN has made it a block
// (transaction.go). Whoever gets an error from any of them calls Fail.
//
// Cursors are portals that FETCH moves (cursor.go, fetch.go). Runs of lookups or
// inserts in a pipeline share their requests to the store (pipeline.go).
//
// One goroutine uses a session. Only its Canceller is for others.
package session
