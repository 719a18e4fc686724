package testenv

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// Answer is what a statement gave, from a gateway or from PostgreSQL.
type Answer struct {
	Fields []pgconn.FieldDescription
	// Rows has each value as text, and NULL for a null.
	Rows [][]string
	Tag  string
	Err  *pgconn.PgError
}

// Ask sends a simple query, and returns the answer to its last statement. It
// fails the test only if the connection does.
func Ask(t testing.TB, conn *pgconn.PgConn, sql string) (a Answer) {
	t.Helper()
	results := conn.Exec(context.Background(), sql)
	for results.NextResult() {
		a = ReadAnswer(results.ResultReader())
	}
	if err := results.Close(); err != nil && !errors.As(err, &a.Err) {
		t.Fatalf("%s: %v", sql, err)
	}
	return a
}

// ReadAnswer reads one result to its end.
func ReadAnswer(result *pgconn.ResultReader) Answer {
	a := Answer{Fields: slices.Clone(result.FieldDescriptions())}
	for result.NextRow() {
		row := make([]string, len(result.Values()))
		for i, value := range result.Values() {
			if row[i] = string(value); value == nil {
				row[i] = "NULL"
			}
		}
		a.Rows = append(a.Rows, row)
	}
	tag, err := result.Close()
	a.Tag = tag.String()
	a.Err, _ = errors.AsType[*pgconn.PgError](err)
	return a
}

// Lines returns each row with bars between its values.
func (a Answer) Lines() (lines []string) {
	for _, row := range a.Rows {
		lines = append(lines, strings.Join(row, "|"))
	}
	return lines
}
