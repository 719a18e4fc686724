package main

import (
	"context"
	"fmt"
	"os"

	"pghbase/internal/gateway"
)

type serveCommand struct{ flags }

func (c *serveCommand) Run(ctx context.Context) error {
	return c.serve(ctx, "pghbase-data", false, func(g *gateway.Gateway) error {
		if g.FirstStart && os.Getenv(passwordVariable) == "" {
			fmt.Printf("The password of user pghbase is %s\nKeep it: it is not shown again.\n", g.Password)
		}
		printAddress(g.PublicURL())
		return nil
	})
}

// printAddress can quote plainly, because a URL has its quotation marks escaped.
func printAddress(url string) {
	fmt.Printf("Serving until Ctrl-C. To connect:\n\n  psql '%s'\n\n", url)
}
