// Package integration tests the whole gateway against real HBase, real
// PostgreSQL and real clients. `make test` starts the servers. Begin with
// harness_test.go; the benchmark is in the folder bench.
package integration
