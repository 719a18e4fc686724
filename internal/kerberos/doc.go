// Package kerberos logs in to a realm, stays logged in, and speaks the client's
// side of SASL's GSSAPI mechanism (RFC 4752, over the tokens of RFC 4121).
//
// It accepts nothing weaker than it asked for: the server must prove who it is,
// offer an allowed level of protection, and keep to that level in every token.
// All cryptography is gokrb5's.
//
// ticket.go obtains a ticket-granting ticket and login.go keeps it fresh;
// session.go is the handshake, and token.go protects what follows.
package kerberos
