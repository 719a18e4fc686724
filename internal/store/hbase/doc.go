// Package hbase is the store that keeps its cells in Apache HBase 2.4 or later.
//
// It speaks HBase's RPC protocol itself, and promises three things: a scan
// yields each row once or fails, a write is never sent twice unless the server
// said that it did not run, and a server that has gone is waited out if another
// can take over, and otherwise reported within seconds, by host and port.
//
// From the bottom up: conn.go is one socket, handshake.go secures it, and server.go
// is a pool of them; fault.go says what each failure allows; regions.go finds the server of a key;
// get.go, scanner.go and write.go are the calls.
package hbase
