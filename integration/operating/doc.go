// Package operating tests what an operator relies on: the limits that sessions share, and the ways to watch and stop them.
package operating
