package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"pghbase/internal/dump"
)

type dumpCommand struct {
	clientFlags
	File string `short:"f" type:"path" placeholder:"FILE" help:"Write to this file, which appears or is replaced only when the dump is whole. The default is standard output."`
}

func (c *dumpCommand) Run(ctx context.Context) error {
	server, err := c.server()
	if err != nil {
		return err
	}
	var summary dump.Summary
	write := func(to io.Writer) (err error) {
		summary, err = dump.Write(ctx, server, to)
		return err
	}
	if c.File == "" || c.File == "-" {
		err = write(os.Stdout)
	} else {
		err = replaceFile(c.File, write)
	}
	if err != nil {
		return fmt.Errorf("the dump failed: %w", err)
	}
	fmt.Fprintf(os.Stderr, "Dumped. Tables: %d. Rows: %d.\n", summary.Tables, summary.Rows)
	if summary.Foreign > 0 {
		fmt.Fprintf(os.Stderr, "Foreign tables: %d. The dump has their definitions, but not their rows.\n", summary.Foreign)
	}
	return nil
}

// replaceFile leaves a file that only its owner can read, or if write fails, whatever was there.
func replaceFile(path string, write func(io.Writer) error) error {
	if old, err := os.Lstat(path); err == nil && !old.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file: redirect standard output to it instead", path)
	}
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".partial-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(write(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
