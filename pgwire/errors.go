package pgwire

import (
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgproto3"

	"pghbase/internal/pgerr"
)

func (c *conn) sendError(severity string, err error) {
	c.out.send(errorResponse(severity, pgerr.From(err), c.sql))
	c.out.flush()
}

func (c *conn) Notice(n pgerr.Notice) {
	c.out.send((*pgproto3.NoticeResponse)(errorResponse(n.Severity, n.Error, c.sql)))
	c.out.flush()
}

func errorResponse(severity string, e *pgerr.Error, sql string) *pgproto3.ErrorResponse {
	r := &pgproto3.ErrorResponse{
		Severity: severity, SeverityUnlocalized: severity, Code: string(e.Code),
		Message: fieldText(e.Message), Detail: fieldText(e.Detail), Hint: fieldText(e.Hint), Where: fieldText(e.Where),
		SchemaName: e.Object.Schema, TableName: e.Object.Table, ColumnName: e.Object.Column, ConstraintName: e.Object.Constraint,
	}
	if e.Offset > 0 && sql != "" {
		// Clients count in characters.
		r.Position = int32(utf8.RuneCountInString(sql[:min(e.Offset-1, len(sql))])) + 1
	}
	return r
}

// fieldText makes text fit to send. It may quote users' bytes, where a NUL would
// end the field and begin another.
func fieldText(s string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}
