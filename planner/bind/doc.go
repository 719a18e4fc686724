// Package bind turns SQL text into a typed tree of plan nodes, with every name
// resolved, by PostgreSQL's rules. It is the only package that sees the parser.
// Start with statement.go, then select.go.
//
// A binder keeps its first error and goes on with harmless values, as a
// compiler's type checker does, so the functions here return no errors. Code
// that cannot go on with such a value checks failed.
package bind
