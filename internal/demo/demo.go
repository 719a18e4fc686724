// Package demo shows the gateway's main job: it generates two months of call
// logs, and rolls them up into bills with the statements of billing.sql, as an
// ordinary client.
package demo

import (
	"context"
	_ "embed" // for the script
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/jackc/pgx/v5/pgconn"
)

//go:embed billing.sql
var script string

// Run sends each statement to the gateway at url, and prints it with its result.
// It needs WriteLogs's files, and may be run again. Its HBase tables go in a
// namespace named after the gateway's.
func Run(ctx context.Context, out io.Writer, url, namespace string) error {
	config, err := pgconn.ParseConfig(url + "?sslmode=disable")
	if err != nil {
		return err
	}
	config.OnNotice = func(_ *pgconn.PgConn, n *pgconn.Notice) { fmt.Fprintf(out, "%s:  %s\n", n.Severity, n.Message) }
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	quoted := strings.ReplaceAll(namespace+"_demo", "'", "''")
	for statement := range strings.SplitSeq(script, "\n\n") {
		statement = strings.ReplaceAll(strings.TrimSpace(statement), "{namespace}", quoted)
		fmt.Fprintln(out, statement)
		result := conn.ExecParams(ctx, statement, nil, nil, nil, nil).Read()
		if result.Err != nil {
			return result.Err
		}
		if err := printResult(out, result); err != nil {
			return err
		}
	}
	return nil
}

func printResult(out io.Writer, result *pgconn.Result) error {
	if len(result.FieldDescriptions) == 0 {
		_, err := fmt.Fprintf(out, "=> %s\n\n", result.CommandTag)
		return err
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table)
	for _, field := range result.FieldDescriptions {
		fmt.Fprintf(table, "%s\t", field.Name)
	}
	for _, row := range result.Rows {
		fmt.Fprintln(table)
		for _, value := range row {
			fmt.Fprintf(table, "%s\t", value)
		}
	}
	fmt.Fprint(table, "\n\n")
	return table.Flush()
}
