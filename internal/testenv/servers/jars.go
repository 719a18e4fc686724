package servers

import (
	"bytes"
	"context"
	"crypto/sha256"
	_ "embed" // for the pom
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

//go:embed pom.xml
var pom []byte

// Profile names a set of jars in pom.xml.
type Profile string

// The sets of jars.
const (
	// PlainHBase is HBase as a cluster has it.
	PlainHBase Profile = "hbase"
	// WithPhoenix adds Phoenix, with its JDBC driver, and pgJDBC.
	WithPhoenix Profile = "phoenix"
	// WithTPCH adds a generator of TPC-H's rows, which also has its queries.
	WithTPCH Profile = "tpch"
)

// testProfile is the HBase that runs unless one is asked for.
func testProfile() Profile {
	if version := os.Getenv(VersionVariable); version != "" && version != "2.6" {
		return Profile("hbase-" + version)
	}
	return PlainHBase
}

// Classpath returns the Java class path of a profile. The first call has Maven
// fetch the jars into the user's cache directory, which all checkouts share.
func Classpath(ctx context.Context, profile Profile) (string, error) {
	if !bytes.Contains(pom, []byte("<id>"+profile+"</id>")) { // Maven would only warn
		return "", fmt.Errorf("there are no jars for %s", profile)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "pghbase", fmt.Sprintf("%s-jars-%.6x", profile, sha256.Sum256(pom)))
	if !exists(dir) {
		if err := fetchJars(ctx, profile, dir); err != nil {
			return "", fmt.Errorf("fetching the %s jars: %w", profile, err)
		}
	}
	return filepath.Join(dir, "*"), nil
}

// fetchJars makes dir appear whole or not at all.
func fetchJars(ctx context.Context, profile Profile, dir string) error {
	fmt.Fprintf(os.Stderr, "Fetching the %s jars from Maven Central into %s\n", profile, dir)
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	work, err := os.MkdirTemp(filepath.Dir(dir), "fetching-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	if err := os.WriteFile(filepath.Join(work, "pom.xml"), pom, 0o644); err != nil {
		return err
	}
	maven := exec.CommandContext(ctx, "mvn", "--batch-mode", "--quiet", "-P"+string(profile),
		"dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory=jars")
	maven.Dir = work
	if err := run(maven); err != nil {
		return err
	}
	// Another checkout may have fetched the same jars meanwhile.
	if err := os.Rename(filepath.Join(work, "jars"), dir); err != nil && !exists(dir) {
		return err
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
