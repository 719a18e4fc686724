// Package chaos runs two gateways on a distributed HBase, and breaks one thing
// after another while clients check every answer. docs/cluster.md describes it.
//
// site_test.go is the processes and proxy_test.go the network between them;
// faults_test.go is what goes wrong; workloads_test.go is what clients do, and
// oracle_test.go knows what they may see.
package chaos
