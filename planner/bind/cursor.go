package bind

import (
	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/internal/pgerr"
	"pghbase/planner/plan"
)

// The bits of a DECLARE's options, as the parser sets them.
const (
	binaryCursor = 1 << iota
	scrollCursor
	noScrollCursor
	insensitiveCursor
	asensitiveCursor
	holdCursor
)

func (b *binder) declare(s *ast.DeclareCursorStmt) *plan.Declare {
	has := func(bits int32) bool { return s.Options&bits == bits }
	switch {
	case has(scrollCursor | noScrollCursor):
		b.fail(nowhere, pgerr.InvalidCursorDefinition, "cannot specify both SCROLL and NO SCROLL")
	case has(insensitiveCursor | asensitiveCursor):
		b.fail(nowhere, pgerr.InvalidCursorDefinition, "cannot specify both ASENSITIVE and INSENSITIVE")
	}
	d := &plan.Declare{Name: s.Portalname, Query: b.topQuery(s.Query), Binary: has(binaryCursor), Scroll: has(scrollCursor), Hold: has(holdCursor)}
	readOnly := func(kind, what string) {
		b.report(nowhere, pgerr.Unsupported("DECLARE %s ... FOR UPDATE", kind).WithDetail("%s cursors must be READ ONLY.", what))
	}
	switch {
	case !d.Query.Writes:
	case s.Query.GetSelectStmt().LockingClause == nil:
		b.fail(nowhere, pgerr.FeatureNotSupported, "DECLARE CURSOR must not contain data-modifying statements in WITH")
	case d.Hold:
		readOnly("CURSOR WITH HOLD", "Holdable")
	case d.Scroll:
		readOnly("SCROLL CURSOR", "Scrollable")
	}
	return d
}

func fetch(s *ast.FetchStmt) (*plan.Fetch, string) {
	f := &plan.Fetch{Cursor: s.Portalname, Count: s.HowMany, Move: s.Ismove}
	switch s.Direction {
	case ast.FetchDirection_FETCH_BACKWARD:
		f.Count = -f.Count
	case ast.FetchDirection_FETCH_ABSOLUTE:
		f.Direction = plan.Absolute
	case ast.FetchDirection_FETCH_RELATIVE:
		f.Direction = plan.Relative
	}
	if f.Move {
		return f, "MOVE"
	}
	return f, "FETCH"
}

func closeCursor(s *ast.ClosePortalStmt) (*plan.Close, string) {
	if s.Portalname == "" {
		return &plan.Close{}, "CLOSE CURSOR ALL"
	}
	return &plan.Close{Cursor: s.Portalname}, "CLOSE CURSOR"
}
