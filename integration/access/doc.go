// Package access tests roles, privileges and TLS from outside, as clients meet them.
package access
