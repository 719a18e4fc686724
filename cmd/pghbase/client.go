package main

import (
	"os"

	"github.com/jackc/pgx/v5"
)

// clientFlags are those of the commands that connect to a gateway.
type clientFlags struct {
	URL string `name:"url" placeholder:"URL" help:"The gateway, as postgres://user@host:port/pghbase. Without it the PG* variables apply, and then serve's defaults."`
}

func (f *clientFlags) server() (*pgx.ConnConfig, error) {
	settings := f.URL
	if settings == "" && os.Getenv("PGSERVICE") == "" {
		for variable, setting := range map[string]string{"PGHOST": "host=127.0.0.1", "PGPORT": "port=5433", "PGUSER": "user=pghbase", "PGDATABASE": "dbname=pghbase"} {
			if os.Getenv(variable) == "" {
				settings += " " + setting
			}
		}
	}
	return pgx.ParseConfig(settings)
}
