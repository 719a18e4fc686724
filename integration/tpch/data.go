package tpch

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"pghbase/internal/testenv/servers"
)

// Generator is the source of the program that writes the files, from the root of the repository.
const Generator = "integration/tpch/Generate.java"

// Data is the generated files of one scale.
type Data struct {
	dir   string
	scale float64
}

// Generate writes the files under dir, unless they are there.
func Generate(ctx context.Context, dir string, scale float64) (Data, error) {
	d := Data{filepath.Join(dir, fmt.Sprint("tpch-", scale)), scale}
	if _, err := os.Stat(d.dir); err == nil {
		return d, nil
	}
	jars, err := servers.Classpath(ctx, servers.WithTPCH)
	if err != nil {
		return d, err
	}
	unfinished := d.dir + ".part"
	if err := os.RemoveAll(unfinished); err != nil {
		return d, err
	}
	if err := os.MkdirAll(unfinished, 0o755); err != nil {
		return d, err
	}
	fmt.Fprintln(os.Stderr, "Generating TPC-H at scale", scale)
	java := exec.CommandContext(ctx, "java", "-cp", jars, Generator, unfinished, fmt.Sprint(scale))
	if output, err := java.CombinedOutput(); err != nil {
		return d, fmt.Errorf("the generator failed: %w\n%s", err, output)
	}
	return d, os.Rename(unfinished, d.dir)
}

// schema is the name under which a system keeps the tables of this scale.
func (d Data) schema() string {
	return strings.ReplaceAll(fmt.Sprint("tpch_", d.scale), ".", "_")
}

// query returns a query, and the statement that must come before it, if any.
func (d Data) query(number int) (before, query string, err error) {
	text, err := os.ReadFile(filepath.Join(d.dir, fmt.Sprint(number, ".sql")))
	// The first line is a comment with semicolons in it.
	_, query, _ = strings.Cut(string(text), "\n")
	query = strings.TrimRight(query, "; \n")
	if at := strings.LastIndex(query, ";"); at >= 0 {
		before, query = query[:at], query[at+1:]
	}
	return before, query, err
}
