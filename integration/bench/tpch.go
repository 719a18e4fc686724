package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"pghbase/integration/tpch"
	"pghbase/internal/testenv/servers"
)

type tpchCommand struct {
	clusterFlags
	Scale   float64 `default:"1" help:"The scale factor: 1 is six million line items."`
	Queries []int   `placeholder:"N" help:"Run only these queries."`
	Profile string  `type:"path" placeholder:"FILE" help:"Write a CPU profile of the gateway, for go tool pprof."`
}

func (c *tpchCommand) Run(ctx context.Context, work workDir) error {
	if c.Dir == "" {
		c.Dir = work.path("hbase")
	}
	binary := work.path("pghbase")
	if err := tool(ctx, "go", "build", "-o", binary, "./cmd/pghbase").Run(); err != nil {
		return err
	}
	data, err := tpch.Generate(ctx, c.Dir, c.Scale)
	if err != nil {
		return err
	}
	hbase, err := c.startWith(ctx, servers.PlainHBase)
	if err != nil {
		return err
	}
	defer hbase.Stop()
	g, err := startGateway(ctx, binary, c.Dir, c.Profile)
	if err != nil {
		return err
	}
	if err = errors.Join(c.compare(ctx, g, data), g.stop()); err == nil {
		fmt.Printf("The gateway's peak resident memory was %d MB.\n", peakBytes(g.cmd.ProcessState)>>20)
	}
	return err
}

// compare loads PostgreSQL second, which gives HBase time to flush and compact.
func (c *tpchCommand) compare(ctx context.Context, g *gateway, data tpch.Data) error {
	ours, err := tpch.OpenGateway(ctx, g.url, data)
	if err != nil {
		return err
	}
	defer ours.Close()
	postgres, err := servers.StartPostgres(ctx)
	if err != nil {
		return err
	}
	defer postgres.Stop()
	theirs, err := tpch.OpenPostgres(ctx, postgres.URL, data)
	if err != nil {
		return err
	}
	defer theirs.Close()
	return tpch.Compare(ctx, os.Stdout, ours, theirs, c.Queries)
}
