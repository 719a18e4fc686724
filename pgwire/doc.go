// Package pgwire serves version 3.0 of PostgreSQL's protocol. It knows no SQL:
// each connection hands its statements to a session.Session, and writes out what
// comes back.
//
// One goroutine reads a connection's messages, runs them and writes the replies,
// so a short statement costs one read and one write. Rows are encoded straight
// from column vectors into a buffer of bounded size: a slow client slows its
// query, and takes no more memory than a fast one.
//
// Start with conn.go, the message loop. startup.go and auth.go come before it.
package pgwire
