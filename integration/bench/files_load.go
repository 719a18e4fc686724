package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const accessColumns = `(at timestamptz, client inet, method text, path text, protocol text, status int, bytes bigint, referrer text,
	user_agent text, vhost text, port int, client_name text, ident text, remote_user text, extra text)`

func (b *fileBench) loadCalls(ctx context.Context, name string) error {
	return b.raceCopy(ctx, name, callColumns, "tsv", "calls", "calls/asia", "calls/eu", "calls/us")
}

func (b *fileBench) loadAccess(ctx context.Context, name string) error {
	if err := errors.Join(b.writeAccess("access", 1_000_000), b.writeAccess("tenth", 100_000)); err != nil {
		return err
	}
	if err := b.raceCopy(ctx, name, accessColumns, "combined", "access.log", "access.txt"); err != nil {
		return err
	}
	_, loader, err := b.load(ctx, accessColumns, "combined", "tenth.log")
	if err == nil {
		fmt.Printf("%s: with a tenth of the lines, the loader's peak was %d MB\n", name, peakBytes(loader)>>20)
	}
	return err
}

// raceCopy times the loader on a path against COPY of files that have the same rows.
func (b *fileBench) raceCopy(ctx context.Context, name, columns, format, path string, copied ...string) error {
	var loader *os.ProcessState
	var rows int64
	medians, err := takeTurns(3, func() (took time.Duration, err error) {
		took, rows, err = b.copyIn(ctx, columns, copied)
		return took, err
	}, func() (took time.Duration, err error) {
		var loaded int64
		if took, loader, err = b.load(ctx, columns, format, path); err == nil {
			err = b.conn.QueryRow(ctx, "SELECT count(*) FROM loaded").Scan(&loaded)
		}
		if err == nil && loaded != rows {
			err = fmt.Errorf("COPY gave %d rows and the loader %d", rows, loaded)
		}
		return took, err
	})
	if err != nil {
		return err
	}
	fmt.Printf("%s: COPY %.0f rows/s, load %.0f rows/s, %s; the loader took %d ms of CPU and at most %d MB\n", name,
		float64(rows)/medians[0].Seconds(), float64(rows)/medians[1].Seconds(), verdict(medians[0].Seconds()/medians[1].Seconds(), 0.8),
		(loader.UserTime() + loader.SystemTime()).Milliseconds(), peakBytes(loader)>>20)
	_, err = b.conn.Exec(ctx, "DROP TABLE loaded")
	return err
}

// emptyTable has an HBase table of its own, so that dropping it leaves no rows to delete during the next run.
func (b *fileBench) emptyTable(ctx context.Context, columns string) error {
	_, err := b.conn.Exec(ctx, "DROP TABLE IF EXISTS loaded; CREATE TABLE loaded "+columns+" WITH (compression = 'none')")
	return err
}

func (b *fileBench) copyIn(ctx context.Context, columns string, names []string) (took time.Duration, rows int64, err error) {
	if err := b.emptyTable(ctx, columns); err != nil {
		return 0, 0, err
	}
	var files []io.Reader
	for _, name := range names {
		file, err := os.Open(filepath.Join(b.dir, name))
		if err != nil {
			return 0, 0, err
		}
		defer file.Close()
		files = append(files, file)
	}
	start := time.Now()
	tag, err := b.conn.PgConn().CopyFrom(ctx, io.MultiReader(files...), "COPY loaded FROM STDIN")
	return time.Since(start), tag.RowsAffected(), err
}

func (b *fileBench) load(ctx context.Context, columns, format, path string) (time.Duration, *os.ProcessState, error) {
	if err := b.emptyTable(ctx, columns); err != nil {
		return 0, nil, err
	}
	cmd := exec.CommandContext(ctx, b.binary, "load", "--table", "loaded", "--format", format, filepath.Join(b.dir, path))
	cmd.Env, cmd.Stderr = append(os.Environ(), "PGHBASE_URL="+b.gateway.url), os.Stderr
	start := time.Now()
	err := cmd.Run()
	return time.Since(start), cmd.ProcessState, err
}
