package tpch

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"time"
)

// queryCount is how many queries there are, numbered from 1.
const queryCount = 22

// runs is how often a query is timed. The first run finds the caches as the queries before left them.
const runs = 3

// timing is how one system did on one query.
type timing struct {
	first, median time.Duration
	// rows are sorted, since a query's own order may have ties.
	rows []string
}

// Compare times some queries on both systems and prints a table. Given none, it times all.
// It fails if the answers differ.
func Compare(ctx context.Context, out io.Writer, ours, theirs *System, queries []int) error {
	if len(queries) == 0 {
		for n := range queryCount {
			queries = append(queries, n+1)
		}
	}
	// PostgreSQL's default is 4 MB. It gets the gateway's, and may use that for each operator.
	budget := ours.conn.ExecParams(ctx, "SHOW work_mem", nil, nil, nil, nil).Read()
	if budget.Err != nil {
		return budget.Err
	}
	if err := theirs.run(ctx, fmt.Sprintf("SET work_mem = '%s'", budget.Rows[0][0])); err != nil {
		return err
	}
	fmt.Fprintf(out, "%5s %7s %14s %11s %14s %8s\n", "Query", "Rows", "First run, ms", "pghbase, ms", "PostgreSQL, ms", "Ratio")
	logs, worst := 0.0, math.Inf(1)
	for _, number := range queries {
		a, err := ours.time(ctx, number)
		if err != nil {
			return err
		}
		b, err := theirs.time(ctx, number)
		if err != nil {
			return err
		}
		if !slices.Equal(a.rows, b.rows) {
			return fmt.Errorf("query %d: %s", number, difference(a.rows, b.rows))
		}
		ratio := b.median.Seconds() / a.median.Seconds()
		logs, worst = logs+math.Log(ratio), min(worst, ratio)
		fmt.Fprintf(out, "%5d %7d %14d %11d %14d %7.2fx\n", number, len(a.rows), a.first.Milliseconds(), a.median.Milliseconds(), b.median.Milliseconds(), ratio)
	}
	_, err := fmt.Fprintf(out, "\nThe answers agree. PostgreSQL's time over ours: geometric mean %.2fx (target 2x), least %.2fx (target 0.5x).\n",
		math.Exp(logs/float64(len(queries))), worst)
	return err
}

func (s *System) time(ctx context.Context, number int) (t timing, _ error) {
	before, query, err := s.data.query(number)
	if err != nil {
		return t, err
	}
	if err := s.run(ctx, before); err != nil {
		return t, err
	}
	var times []time.Duration
	for range runs {
		start := time.Now()
		result := s.conn.ExecParams(ctx, query, nil, nil, nil, nil).Read()
		if times, t.rows = append(times, time.Since(start)), nil; result.Err != nil {
			return t, fmt.Errorf("%s: query %d: %w", s.name, number, result.Err)
		}
		for _, row := range result.Rows {
			t.rows = append(t.rows, string(bytes.Join(row, []byte("|"))))
		}
	}
	slices.Sort(t.rows)
	t.first, t.median = times[0], slices.Sorted(slices.Values(times))[runs/2]
	return t, nil
}

func difference(ours, theirs []string) string {
	if len(ours) != len(theirs) {
		return fmt.Sprintf("%d rows, where PostgreSQL has %d", len(ours), len(theirs))
	}
	at := 0
	for ours[at] == theirs[at] {
		at++
	}
	return fmt.Sprintf("the row %q, where PostgreSQL has %q", ours[at], theirs[at])
}
