package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"pghbase/internal/testenv/servers"
)

// sides are the systems under test, which java/Side.java describes.
type sides struct {
	// variables give the Java program their URLs.
	variables []string
	// plain is the gateway with default settings. It always runs.
	plain  *gateway
	others []*gateway
	// postgres is nil unless it takes part.
	postgres *servers.Postgres
}

// start brings up the named sides. The caller calls stop even if it fails.
func (s *sides) start(ctx context.Context, c *runCommand, binary string) (err error) {
	if s.plain, err = startGateway(ctx, binary, c.Dir, c.Profile); err != nil {
		return err
	}
	urls := map[string]string{
		"phoenix": "jdbc:phoenix+zk", // finds its cluster in the hbase-site.xml on the class path
		"pghbase": jdbcURL(s.plain.url),
		"rows":    jdbcURL(s.plain.url) + "&options=" + url.QueryEscape("-c pghbase.columnar=off"),
	}
	for name, flags := range map[string][]string{
		"cold":    {"--manual-refresh", "--manual-analyze", "--columnar-cache", "0"},
		"changed": {"--manual-refresh", "--namespace", cmp.Or(os.Getenv("PGHBASE_NAMESPACE"), "pghbase") + "_changed"},
	} {
		if slices.Contains(c.Only, name) {
			g, err := startGateway(ctx, binary, c.Dir, "", flags...)
			if err != nil {
				return err
			}
			s.others, urls[name] = append(s.others, g), jdbcURL(g.url)
		}
	}
	if slices.Contains(c.Only, "postgres") {
		if s.postgres, err = servers.StartPostgres(ctx); err != nil {
			return err
		}
		urls["postgres"] = jdbcURL(s.postgres.URL)
	}
	for _, name := range c.Only {
		s.variables = append(s.variables, "BENCH_URL_"+strings.ToUpper(name)+"="+urls[name])
	}
	return nil
}

func (s *sides) stop() (err error) {
	if s.postgres != nil {
		s.postgres.Stop()
	}
	for _, g := range append(s.others, s.plain) {
		if g != nil {
			err = errors.Join(err, g.stop())
		}
	}
	return err
}

// jdbcURL converts a URL that this program has made.
func jdbcURL(postgresURL string) string {
	u, _ := url.Parse(postgresURL)
	password, _ := u.User.Password()
	return fmt.Sprintf("jdbc:postgresql://%s%s?user=%s&password=%s", u.Host, u.Path, u.User.Username(), password)
}
