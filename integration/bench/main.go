// Command bench times the gateway against Apache Phoenix on one HBase. It starts
// the processes; the cases and the timing are in java/, since both systems are
// reached through JDBC. Run it from the root of the repository, as `make bench` does.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"pghbase/integration/tpch"
	"pghbase/internal/testenv/servers"
)

type commands struct {
	Run     runCommand     `cmd:"" default:"withargs" help:"Load the data unless it is there, and time the cases."`
	Cluster clusterCommand `cmd:"" help:"Keep an HBase up and warm for runs with --attach, until interrupted."`
	TPCH    tpchCommand    `cmd:"" name:"tpch" help:"Time the queries of TPC-H beside PostgreSQL."`
	Files   filesCommand   `cmd:"" help:"Time only file tables and the loader."`
	Lint    lintCommand    `cmd:"" help:"Compile the Java, with every warning an error."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	cli := kong.Parse(&commands{}, kong.BindTo(ctx, (*context.Context)(nil)))
	work, err := os.MkdirTemp("", "pghbase-bench-")
	cli.FatalIfErrorf(err)
	cli.FatalIfErrorf(errors.Join(cli.Run(workDir(work)), os.RemoveAll(work)))
}

// workDir is removed when the command ends.
type workDir string

func (w workDir) path(name string) string { return filepath.Join(string(w), name) }

type clusterFlags struct {
	Dir   string        `type:"path" help:"Keep HBase's data here, so that a later run need not load it again."`
	Heap  string        `default:"10g" help:"HBase's heap."`
	Delay time.Duration `help:"Hold back each reply of the region server for so long, such as 1ms. Linux only."`
}

func (f *clusterFlags) start(ctx context.Context) (*servers.HBase, error) {
	fmt.Fprintln(os.Stderr, "Starting HBase with Phoenix")
	return f.startWith(ctx, servers.WithPhoenix)
}

func (f *clusterFlags) startWith(ctx context.Context, profile servers.Profile) (*servers.HBase, error) {
	properties := map[string]string{}
	if f.Delay > 0 {
		var err error
		if properties, err = delayReplies(ctx, f.Delay); err != nil {
			return nil, err
		}
	}
	// HBase's default. The tests' ten reports a second would take a tenth of a core.
	properties["hbase.regionserver.msginterval"] = "3000"
	return servers.StartHBase(ctx, servers.HBaseConfig{Dir: f.Dir, Profile: profile, Heap: f.Heap, FullJIT: true, Properties: properties})
}

type runCommand struct {
	clusterFlags
	Attach  bool     `help:"Use the HBase that the cluster command is running in --dir."`
	Cases   string   `default:".*" placeholder:"REGEXP" help:"Run the cases whose whole name matches."`
	Only    []string `default:"pghbase,rows,cold,changed,postgres,phoenix" enum:"pghbase,rows,cold,changed,postgres,phoenix" help:"The sides to load and time."`
	Scale   float64  `default:"1" help:"The share of the rows and repeats to use. The targets are for 1."`
	Profile string   `type:"path" placeholder:"FILE" help:"Write a CPU profile of the gateway, for go tool pprof."`
}

func (c *runCommand) Run(ctx context.Context, work workDir) error {
	if c.Attach && c.Dir == "" {
		return errors.New("--attach needs --dir")
	}
	jars, err := servers.Classpath(ctx, servers.WithPhoenix)
	if err != nil {
		return err
	}
	classes, binary := work.path("classes"), work.path("pghbase")
	if err := errors.Join(compileJava(ctx, jars, classes), tool(ctx, "go", "build", "-o", binary, "./cmd/pghbase").Run()); err != nil {
		return err
	}
	if c.Dir == "" {
		c.Dir = work.path("hbase")
	}
	if !c.Attach {
		hbase, err := c.start(ctx)
		if err != nil {
			return err
		}
		defer hbase.Stop()
	}
	var all sides
	if err = all.start(ctx, c, binary); err == nil {
		err = runJava(ctx, []string{classes, confDir(c.Dir), jars}, all.variables, c.Cases, fmt.Sprint(c.Scale))
	}
	if err = errors.Join(err, all.stop()); err == nil {
		fmt.Printf("\nThe gateway's peak resident memory was %d MB.\n", peakBytes(all.plain.cmd.ProcessState)>>20)
		err = (&filesCommand{clusterFlags: c.clusterFlags, Cases: c.Cases, Scale: c.Scale}).time(ctx, binary)
	}
	return err
}

func confDir(clusterDir string) string { return filepath.Join(clusterDir, "conf") }

type clusterCommand struct{ clusterFlags }

func (c *clusterCommand) Run(ctx context.Context) error {
	if c.Dir == "" {
		return errors.New("cluster needs --dir")
	}
	hbase, err := c.start(ctx)
	if err != nil {
		return err
	}
	defer hbase.Stop()
	fmt.Printf("HBase is up until Ctrl-C. In another terminal:\n\n  make bench FLAGS='--attach --dir %s'\n\n", c.Dir)
	select {
	case <-ctx.Done():
		return nil
	case <-hbase.Exited():
		return hbase.Failure()
	}
}

type lintCommand struct{}

// Run needs only the jars that the tests have fetched. It checks the program that tests pgJDBC too.
func (*lintCommand) Run(ctx context.Context, work workDir) error {
	jars, err1 := servers.Classpath(ctx, servers.WithTPCH)
	drivers, err2 := servers.Classpath(ctx, servers.WithPhoenix)
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	clients, _ := filepath.Glob("integration/clients/java/*.java") // the pattern is valid
	return compileJava(ctx, jars+string(os.PathListSeparator)+drivers, work.path("classes"), append(clients, tpch.Generator, "integration/phoenix/java/Peer.java")...)
}
