package tpch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sync/errgroup"
)

// System is a server that the queries run on.
type System struct {
	name, url string
	// indexed has the foreign keys indexed.
	indexed bool
	data    Data
	conn    *pgconn.PgConn
}

// OpenGateway connects to a gateway, and loads the tables unless it has them. They get only their primary keys.
func OpenGateway(ctx context.Context, url string, data Data) (*System, error) {
	s := &System{name: "pghbase", url: url, data: data}
	return s, s.open(ctx)
}

// OpenPostgres is OpenGateway for PostgreSQL, whose foreign keys are indexed too.
func OpenPostgres(ctx context.Context, url string, data Data) (*System, error) {
	s := &System{name: "PostgreSQL", url: url, data: data, indexed: true}
	return s, s.open(ctx)
}

// Close ends the connection.
func (s *System) Close() { _ = s.conn.Close(context.Background()) }

func (s *System) connect(ctx context.Context) (*pgconn.PgConn, error) {
	config, err := pgconn.ParseConfig(s.url)
	if err != nil {
		return nil, err
	}
	config.RuntimeParams["search_path"] = s.data.schema()
	return pgconn.ConnectConfig(ctx, config)
}

func (s *System) run(ctx context.Context, statements ...string) error {
	for _, sql := range statements {
		if _, err := s.conn.Exec(ctx, sql).ReadAll(); err != nil {
			return fmt.Errorf("%s: %.60s: %w", s.name, sql, err)
		}
	}
	return nil
}

func (s *System) open(ctx context.Context) (err error) {
	if s.conn, err = s.connect(ctx); err != nil {
		return err
	}
	// The view is made last, so it shows that a load has finished.
	var missing *pgconn.PgError
	if err := s.run(ctx, "TABLE loaded"); !errors.As(err, &missing) || missing.Code != "42P01" {
		return err
	}
	fmt.Fprintln(os.Stderr, "Loading", s.name)
	start := time.Now()
	if err := s.run(ctx, "DROP SCHEMA IF EXISTS "+s.data.schema()+" CASCADE", "CREATE SCHEMA "+s.data.schema()); err != nil {
		return err
	}
	for _, t := range tables {
		if err := s.load(ctx, t); err != nil {
			return err
		}
	}
	fmt.Fprintf(os.Stderr, "Loaded %s in %.0f s\n", s.name, time.Since(start).Seconds())
	return s.run(ctx, "CREATE VIEW loaded AS SELECT 1")
}

func (s *System) load(ctx context.Context, t table) error {
	key := "PRIMARY KEY (" + t.key + ")"
	create, after := t.columns+", "+key, []string{"ANALYZE " + t.name}
	if s.indexed {
		// PostgreSQL builds an index quickest once it has the rows, and needs a vacuum to read one alone.
		create, after = t.columns, []string{"ALTER TABLE " + t.name + " ADD " + key, "VACUUM ANALYZE " + t.name}
		for _, columns := range t.references {
			after = append(after, "CREATE INDEX ON "+t.name+" ("+columns+")")
		}
	}
	if err := s.run(ctx, "CREATE TABLE "+t.name+" ("+create+")"); err != nil {
		return err
	}
	files, err := filepath.Glob(filepath.Join(s.data.dir, t.name+".*.txt"))
	if err != nil {
		return err
	}
	var copies errgroup.Group
	for _, path := range files {
		copies.Go(func() error { return s.copy(ctx, t, path) })
	}
	if err := copies.Wait(); err != nil {
		return fmt.Errorf("%s: loading %s: %w", s.name, t.name, err)
	}
	return s.run(ctx, after...)
}

func (s *System) copy(ctx context.Context, t table, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	conn, err := s.connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.CopyFrom(ctx, file, "COPY "+t.name+" FROM STDIN (DELIMITER '|')")
	return err
}
