package main

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"syscall"
)

// gateway is the pghbase binary, serving.
type gateway struct {
	cmd *exec.Cmd
	url string
}

var addressLine = regexp.MustCompile(`psql 'postgres://pghbase@(.*)'`)

func startGateway(ctx context.Context, binary, clusterDir, profile string, flags ...string) (*gateway, error) {
	password, err := keptPassword(filepath.Join(clusterDir, "password"))
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, binary, "serve", "--listen", "127.0.0.1:0", "--hbase-conf", confDir(clusterDir))
	if cmd.Args = append(cmd.Args, flags...); profile != "" {
		cmd.Args = append(cmd.Args, "--cpu-profile", profile)
	}
	cmd.Env, cmd.Stderr = append(os.Environ(), "PGHBASE_PASSWORD="+password, "PGHBASE_LOG_LEVEL=warn", "PGHBASE_LOG_SLOW=0"), os.Stderr
	output, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if address := addressLine.FindStringSubmatch(lines.Text()); address != nil {
			return &gateway{cmd, "postgres://pghbase:" + password + "@" + address[1]}, nil
		}
	}
	return nil, fmt.Errorf("the gateway did not start: %w", cmd.Wait())
}

// keptPassword is the same for as long as the cluster's data is kept.
func keptPassword(path string) (string, error) {
	password, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		password = []byte(rand.Text())
		err = os.WriteFile(path, password, 0o600)
	}
	return string(password), err
}

func (g *gateway) stop() error {
	_ = g.cmd.Process.Signal(syscall.SIGTERM) // Wait says why, if it has ended already
	return g.cmd.Wait()
}

// peakBytes is the most memory that a process had resident.
func peakBytes(ended *os.ProcessState) int64 {
	peak := ended.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak << 10
}
