// Command servers runs the real HBase and PostgreSQL that development needs.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"pghbase/internal/testenv/servers"
)

type options struct {
	Heap  string       `default:"4g" help:"HBase's heap."`
	Test  testCommand  `cmd:"" help:"Run a command with throw-away servers, or with none print where they are and wait."`
	HBase hbaseCommand `cmd:"" name:"hbase" help:"Run an HBase that keeps its data, until interrupted."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	var opts options
	cli := kong.Parse(&opts, kong.BindTo(ctx, (*context.Context)(nil)))
	cli.FatalIfErrorf(cli.Run(&opts))
}

type hbaseCommand struct {
	Dir  string `required:"" help:"Where the data is kept."`
	Port int    `default:"2181" help:"ZooKeeper's port."`
}

func (c *hbaseCommand) Run(ctx context.Context, opts *options) error {
	hbase, err := servers.StartHBase(ctx, servers.HBaseConfig{Dir: c.Dir, Port: c.Port, Heap: opts.Heap, FullJIT: true,
		// The embedded ZooKeeper stops first, and retrying it would make Ctrl-C take 20 s.
		Properties: map[string]string{"zookeeper.recovery.retry": "0"}})
	if err != nil {
		return err
	}
	defer hbase.Stop()
	fmt.Printf("HBase is up, with its data and log in %s. Ctrl-C stops it. In another terminal:\n\n"+
		"  go run ./cmd/pghbase serve --hbase %s\n\n", c.Dir, hbase.Quorum)
	return wait(ctx, hbase)
}

func wait(ctx context.Context, hbase *servers.HBase) error {
	select {
	case <-ctx.Done():
		return nil
	case <-hbase.Exited():
		return hbase.Failure()
	}
}

type testCommand struct {
	Command []string `arg:"" optional:"" passthrough:"partial"`
}

func (c *testCommand) Run(ctx context.Context, opts *options) error {
	postgres, err := servers.StartPostgres(ctx)
	if err != nil {
		return err
	}
	defer postgres.Stop()
	dir, err := os.MkdirTemp("", "pghbase-hbase-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	hbase, err := servers.StartHBase(ctx, servers.HBaseConfig{Dir: dir, Heap: opts.Heap, ScannerLease: servers.TestScannerLease,
		// Tests make hundreds of small regions, each of which would otherwise hold 2 MB for a family,
		// and be reported to the master ten times a second.
		Properties: map[string]string{"hbase.hregion.memstore.mslab.enabled": "false", "hbase.regionserver.msginterval": "2000"}})
	if err != nil {
		return err
	}
	defer hbase.Kill()

	if len(c.Command) == 0 {
		fmt.Printf("export %s='%s'\nexport %s='%s'\n", servers.HBaseVariable, hbase.Quorum, servers.PostgresVariable, postgres.URL)
		return wait(ctx, hbase)
	}
	err = runGroup(ctx, c.Command, servers.HBaseVariable+"="+hbase.Quorum, servers.PostgresVariable+"="+postgres.URL)
	select {
	case <-hbase.Exited():
		return errors.Join(err, hbase.Failure())
	default:
		return err
	}
}

// runGroup runs a command in a process group, so that a signal ends its children too.
func runGroup(ctx context.Context, command []string, env ...string) error {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env = append(os.Environ(), env...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = 10 * time.Second
	return cmd.Run()
}
