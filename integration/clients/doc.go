// Package clients runs stock drivers against the gateway. Each has a program that
// prints what it sees, and must print the same for PostgreSQL.
package clients
