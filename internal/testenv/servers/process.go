// Package servers runs a real HBase and a real PostgreSQL on this machine, for
// tests, benchmarks and `make hbase`. Every port they open is on loopback.
package servers

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// The environment variables that tell tests where the servers are.
const (
	HBaseVariable    = "PGHBASE_TEST_HBASE"
	PostgresVariable = "PGHBASE_TEST_POSTGRES"
)

// VersionVariable may ask for HBase 2.5 in place of 2.6.
const VersionVariable = "PGHBASE_TEST_HBASE_VERSION"

const (
	loopback     = "127.0.0.1"
	startTimeout = 3 * time.Minute
	stopTimeout  = time.Minute
)

// process is a running server.
type process struct {
	name       string
	log        string
	cmd        *exec.Cmd
	stopSignal syscall.Signal
	exited     chan struct{}
}

// start runs p.cmd with its output in p.log, and waits until ready says so.
func (p *process) start(ctx context.Context, ready func() bool) error {
	log, err := os.Create(p.log)
	if err != nil {
		return err
	}
	defer log.Close()
	p.cmd.Stdout, p.cmd.Stderr = log, log
	if p.cmd.SysProcAttr == nil {
		p.cmd.SysProcAttr = new(syscall.SysProcAttr)
	}
	// In a group of its own, Ctrl-C reaches the server only through Stop.
	p.cmd.SysProcAttr.Setpgid = true
	endWithParent(p.cmd.SysProcAttr, p.stopSignal)
	if err := p.cmd.Start(); err != nil {
		return fmt.Errorf("starting %s: %w", p.name, err)
	}
	p.exited = make(chan struct{})
	go func() {
		_ = p.cmd.Wait() // Failure reads the status.
		close(p.exited)
	}()
	if err := p.await(ctx, ready); err != nil {
		p.stopSignal = syscall.SIGKILL
		p.Stop()
		return err
	}
	return nil
}

func (p *process) await(ctx context.Context, ready func() bool) error {
	deadline := time.After(startTimeout)
	for !ready() {
		select {
		case <-p.exited:
			return p.Failure()
		case <-deadline:
			return fmt.Errorf("%s was not ready in %v; its log ends:\n%s", p.name, startTimeout, p.logTail())
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(100 * time.Millisecond):
		}
	}
	return nil
}

// Exited is closed once the server has ended.
func (p *process) Exited() <-chan struct{} { return p.exited }

// Failure describes the end of a server that has exited.
func (p *process) Failure() error {
	return fmt.Errorf("%s ended (%v); its log ends:\n%s", p.name, p.cmd.ProcessState, p.logTail())
}

// Stop ends the server and waits for it. It is safe to call twice.
func (p *process) Stop() {
	// Signalling fails only if the server has ended already.
	_ = p.cmd.Process.Signal(p.stopSignal)
	select {
	case <-p.exited:
	case <-time.After(stopTimeout):
		_ = p.cmd.Process.Kill()
		<-p.exited
	}
}

func (p *process) logged(text string) bool {
	log, err := os.ReadFile(p.log)
	return err == nil && bytes.Contains(log, []byte(text))
}

func (p *process) logTail() []byte {
	log, _ := os.ReadFile(p.log) // An unreadable log has no tail.
	return log[max(0, len(log)-4000):]
}

// claimPorts replaces each 0 with a free port, and checks that the others are free.
func claimPorts(ports ...*int) error {
	var held []net.Listener
	var failed error
	for _, port := range ports {
		l, err := net.Listen("tcp", fmt.Sprintf("%s:%d", loopback, *port))
		if err != nil {
			failed = err
			break
		}
		held = append(held, l)
		*port = l.Addr().(*net.TCPAddr).Port
	}
	for _, l := range held {
		failed = errors.Join(failed, l.Close())
	}
	return failed
}

// run runs a tool to its end, and shows its output only if it fails.
func run(cmd *exec.Cmd) error {
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd.Args[0], err, output)
	}
	return nil
}
