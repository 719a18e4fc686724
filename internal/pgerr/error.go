// Package pgerr is the error that clients see: a SQLSTATE, a message in
// PostgreSQL's wording, and an optional detail, hint and position.
//
// An error gets its code where it arises and may be wrapped with %w on the way up.
package pgerr

import (
	"context"
	"errors"
	"fmt"
)

// Error is an error or notice with a SQLSTATE.
type Error struct {
	Code    Code
	Message string
	Detail  string
	Hint    string
	// Where says what was being done, such as the line of a COPY.
	Where string
	// Offset is one more than the byte offset in the statement's text, or 0 for none.
	Offset int
	// Object is set where a constraint is broken.
	Object Object
	cause  error
}

// Object names what an error is about, so that a program need not read the message.
type Object struct{ Schema, Table, Column, Constraint string }

// New makes an error. The format may wrap a cause with %w.
func New(code Code, format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	return &Error{Code: code, Message: err.Error(), cause: errors.Unwrap(err)}
}

// Unsupported refuses a feature by name.
func Unsupported(format string, args ...any) *Error {
	return New(FeatureNotSupported, "%s is not supported", fmt.Sprintf(format, args...))
}

func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.cause }

// WithDetail returns a copy with the detail set.
func (e *Error) WithDetail(format string, args ...any) *Error {
	c := *e
	c.Detail = fmt.Sprintf(format, args...)
	return &c
}

// WithHint returns a copy with the hint set.
func (e *Error) WithHint(format string, args ...any) *Error {
	c := *e
	c.Hint = fmt.Sprintf(format, args...)
	return &c
}

// WithWhere returns a copy that says what was being done.
func (e *Error) WithWhere(format string, args ...any) *Error {
	c := *e
	c.Where = fmt.Sprintf(format, args...)
	return &c
}

// About returns a copy that names an object.
func (e *Error) About(o Object) *Error {
	c := *e
	c.Object = o
	return &c
}

// At returns a copy that points at a byte offset of the statement. An error
// that already points somewhere keeps its place, as does a negative offset.
func (e *Error) At(offset int32) *Error {
	c := *e
	if c.Offset == 0 && offset >= 0 {
		c.Offset = int(offset) + 1
	}
	return &c
}

// From returns the coded error in err's chain. A cancelled context is 57014,
// and anything else without a code is XX000.
func From(err error) *Error {
	var coded *Error
	switch {
	case errors.As(err, &coded):
		return coded
	case errors.Is(err, context.Canceled):
		return &Error{Code: QueryCanceled, Message: "canceling statement due to user request", cause: err}
	case errors.Is(err, context.DeadlineExceeded):
		return &Error{Code: QueryCanceled, Message: "canceling statement due to statement timeout", cause: err}
	}
	return &Error{Code: InternalError, Message: err.Error(), cause: err}
}

// Is reports whether err carries the code.
func Is(err error, code Code) bool { return err != nil && From(err).Code == code }

// Notice is a message to the client that does not end the statement.
type Notice struct {
	// Severity is WARNING or NOTICE.
	Severity string
	*Error
}

// Warning makes a WARNING of e.
func Warning(e *Error) Notice { return Notice{"WARNING", e} }

// Note makes a NOTICE of e.
func Note(e *Error) Notice { return Notice{"NOTICE", e} }
