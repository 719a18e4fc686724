package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"pghbase/internal/testenv/servers"
)

// filesCommand runs only the cases that read files, which need neither Java's drivers nor Phoenix.
type filesCommand struct {
	clusterFlags
	Attach  bool    `help:"Use the HBase that the cluster command is running in --dir."`
	Cases   string  `default:".*" placeholder:"REGEXP" help:"Run the cases whose whole name matches."`
	Scale   float64 `default:"1" help:"The share of the lines to use. The targets are for 1."`
	Profile string  `type:"path" placeholder:"FILE" help:"Write a CPU profile of the gateway, for go tool pprof."`
}

func (c *filesCommand) Run(ctx context.Context, work workDir) error {
	if c.Attach && c.Dir == "" {
		return errors.New("--attach needs --dir")
	}
	binary := work.path("pghbase")
	if err := tool(ctx, "go", "build", "-o", binary, "./cmd/pghbase").Run(); err != nil {
		return err
	}
	if c.Dir = cmp.Or(c.Dir, work.path("hbase")); !c.Attach {
		hbase, err := c.startWith(ctx, servers.PlainHBase)
		if err != nil {
			return err
		}
		defer hbase.Stop()
	}
	return c.time(ctx, binary)
}

// fileBench is what the cases share.
type fileBench struct {
	binary, dir string
	scale       float64
	gateway     *gateway
	conn        *pgx.Conn
}

var fileCases = []struct {
	name string
	run  func(*fileBench, context.Context, string) error
}{
	{"file-roll-up", (*fileBench).rollUp},
	{"file-load-tsv", (*fileBench).loadCalls},
	{"file-load-combined", (*fileBench).loadAccess},
}

// time runs the chosen cases on a gateway of their own, against an HBase that is up.
func (c *filesCommand) time(ctx context.Context, binary string) (err error) {
	chosen, err := regexp.Compile("^(?:" + c.Cases + ")$")
	if err != nil {
		return err
	}
	var b *fileBench
	for _, one := range fileCases {
		if !chosen.MatchString(one.name) {
			continue
		}
		if b == nil {
			b = &fileBench{binary: binary, scale: c.Scale}
			defer func() { err = errors.Join(err, b.stop()) }()
			if err := b.start(ctx, c); err != nil {
				return err
			}
		}
		if err := one.run(b, ctx, one.name); err != nil {
			return fmt.Errorf("%s: %w", one.name, err)
		}
	}
	return nil
}

func (b *fileBench) start(ctx context.Context, c *filesCommand) (err error) {
	if b.dir, err = os.MkdirTemp("", "pghbase-files-"); err != nil {
		return err
	}
	// PostgreSQL may be running as another user.
	if err := errors.Join(os.Chmod(b.dir, 0o755), b.writeCalls()); err != nil {
		return err
	}
	namespace := cmp.Or(os.Getenv("PGHBASE_NAMESPACE"), "pghbase") + "_files"
	if b.gateway, err = startGateway(ctx, b.binary, c.Dir, c.Profile, "--files", b.dir, "--namespace", namespace); err != nil {
		return err
	}
	b.conn, err = pgx.Connect(ctx, b.gateway.url)
	return err
}

func (b *fileBench) stop() (err error) {
	if b.gateway != nil {
		err = b.gateway.stop()
	}
	return errors.Join(err, os.RemoveAll(b.dir))
}

// takeTurns runs each of two things once to warm up, and then in turn. They time themselves.
func takeTurns(runs int, sides ...func() (time.Duration, error)) (medians []time.Duration, err error) {
	times := make([][]time.Duration, len(sides))
	for range 1 + runs {
		for i, side := range sides {
			took, err := side()
			if err != nil {
				return nil, err
			}
			times[i] = append(times[i], took)
		}
	}
	for _, all := range times {
		medians = append(medians, slices.Sorted(slices.Values(all[1:]))[runs/2])
	}
	return medians, nil
}

func verdict(ratio, target float64) string {
	text := fmt.Sprintf("ratio %.2f, target %g", ratio, target)
	if ratio < target {
		text += ", MISSED"
	}
	return text
}

const (
	callColumns = "(at timestamp, customer text, region text, bucket text, method text, key text)"
	fileRollUp  = `SELECT concat_ws(' ', customer, sum(CASE WHEN method = 'HEAD' THEN 1 ELSE 0 END), sum(CASE WHEN method = 'GET' THEN 1 ELSE 0 END),
		sum(CASE WHEN method = 'POST' THEN 1 ELSE 0 END), sum(CASE WHEN method = 'PUT' THEN 1 ELSE 0 END))
		FROM calls WHERE at BETWEEN timestamp '2013-10-01 00:00:00' AND timestamp '2013-10-31 23:59:59' GROUP BY customer`
)

func (b *fileBench) rollUp(ctx context.Context, name string) error {
	server, err := servers.StartPostgres(ctx)
	if err != nil {
		return err
	}
	defer server.Stop()
	postgres, err := pgx.Connect(ctx, server.URL)
	if err != nil {
		return err
	}
	// A table of file_fdw is one file, so each region is a partition.
	theirs := "CREATE EXTENSION file_fdw; CREATE SERVER files FOREIGN DATA WRAPPER file_fdw; CREATE TABLE calls " + callColumns + " PARTITION BY LIST (region);"
	for _, region := range callRegions {
		theirs += fmt.Sprintf("CREATE FOREIGN TABLE %s PARTITION OF calls FOR VALUES IN ('%[1]s') SERVER files OPTIONS (filename '%s');",
			region, filepath.Join(b.dir, "calls", region))
	}
	ours := "DROP FOREIGN TABLE IF EXISTS calls; CREATE FOREIGN TABLE calls " + callColumns + " SERVER files OPTIONS (path 'calls', format 'tsv');"
	var answers [2][]string
	var sides []func() (time.Duration, error)
	for i, conn := range []*pgx.Conn{postgres, b.conn} {
		if _, err := conn.Exec(ctx, []string{theirs, ours}[i]+"ANALYZE calls"); err != nil {
			return err
		}
		sides = append(sides, func() (_ time.Duration, err error) {
			start := time.Now()
			rows, _ := conn.Query(ctx, fileRollUp)
			answers[i], err = pgx.CollectRows(rows, pgx.RowTo[string])
			return time.Since(start), err
		})
	}
	medians, err := takeTurns(5, sides...)
	if err != nil {
		return err
	} else if !slices.Equal(slices.Sorted(slices.Values(answers[0])), slices.Sorted(slices.Values(answers[1]))) {
		return errors.New("the answers differ")
	}
	fmt.Printf("%s: file_fdw %d ms, pghbase %d ms, %s\n", name, medians[0].Milliseconds(), medians[1].Milliseconds(), verdict(medians[0].Seconds()/medians[1].Seconds(), 3))
	return nil
}
