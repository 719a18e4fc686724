package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"pghbase/internal/testenv/servers"
)

const javaDir = "integration/bench/java"

// tool is a command that shares our output.
func tool(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd
}

func compileJava(ctx context.Context, jars, classes string, more ...string) error {
	sources, _ := filepath.Glob(javaDir + "/*.java") // the pattern is valid
	if len(sources) == 0 {
		return errors.New("no Java sources: run this from the root of the repository")
	}
	// The two kinds left out are about the insides of HBase's jars, not our code.
	flags := []string{"-Xlint:all,-path,-classfile", "-Werror", "-proc:none", "-cp", jars, "-d", classes}
	return tool(ctx, "javac", slices.Concat(flags, sources, more)...).Run()
}

func runJava(ctx context.Context, classpath, variables []string, choice ...string) error {
	args := append(servers.JavaFlags(), "-Xms2g", "-Xmx6g", "-Duser.timezone=UTC",
		"-Dlog4j.configuration=file:"+javaDir+"/log4j.properties",
		"-cp", strings.Join(classpath, string(os.PathListSeparator)), "bench.Bench")
	java := tool(ctx, "java", append(args, choice...)...)
	java.Env = append(os.Environ(), variables...)
	return java.Run()
}
