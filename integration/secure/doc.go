// Package secure tests the gateway against HBase servers that demand Kerberos,
// TLS and permissions. Each top-level test starts its own, and a KDC if need be.
package secure
