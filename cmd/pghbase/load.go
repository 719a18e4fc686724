package main

import (
	"context"
	"io"
	"maps"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"pghbase/internal/load"
)

type loadCommand struct {
	clientFlags
	Table      string   `required:"" placeholder:"NAME" help:"The table, which is created if it is missing."`
	Format     string   `required:"" placeholder:"FORMAT" help:"csv, tsv, jsonl, combined, common, filterlog or regex."`
	Pattern    string   `placeholder:"REGEXP" help:"For regex: a regular expression with a named group for each column."`
	Header     string   `placeholder:"true|false" help:"For csv and tsv: whether there is a header, if the file does not show it."`
	Delimiter  string   `placeholder:"CHAR" help:"For csv and tsv: the delimiter, if the file does not show it."`
	Null       *string  `placeholder:"TEXT" help:"The text that means NULL."`
	Timezone   string   `placeholder:"ZONE" help:"The zone of times that name none (default: UTC)."`
	DateFormat string   `placeholder:"TEMPLATE" help:"How dates are spelled, as for to_timestamp: DD/MM/YYYY."`
	Year       string   `placeholder:"YYYY" help:"The year of syslog times, which have none (default: from when the file was last changed)."`
	Rejects    string   `placeholder:"FILE" help:"Add the lines that cannot be read to this file, and load the rest."`
	Follow     bool     `xor:"mode" help:"Keep loading what is added to the files, through rotation, until interrupted."`
	Again      bool     `xor:"mode" help:"Load the files whole, even if they have been loaded before."`
	Paths      []string `arg:"" name:"path" help:"Files, folders or globs, plain or compressed with gzip or zstd. A dash is standard input."`
}

func (c *loadCommand) Run(ctx context.Context) error {
	server, err := c.server()
	if err != nil {
		return err
	}
	options := map[string]string{"format": c.Format, "pattern": c.Pattern, "header": c.Header, "delimiter": c.Delimiter, "timezone": c.Timezone, "year": c.Year}
	maps.DeleteFunc(options, func(_, value string) bool { return value == "" })
	if c.Null != nil {
		options["null"] = *c.Null
	}
	if c.Delimiter == `\t` {
		options["delimiter"] = "\t"
	}
	config := load.Config{Server: server, Table: c.Table, Paths: c.Paths, Options: options, DateFormat: c.DateFormat,
		Rejects: c.Rejects, Again: c.Again, Follow: c.Follow, Out: os.Stdout, Notes: os.Stderr}
	if term.IsTerminal(int(os.Stderr.Fd())) && !c.Follow {
		p := new(progress)
		defer p.erase()
		config.Progress, config.Out, config.Notes = p.show, afterBar{p, os.Stdout}, afterBar{p, os.Stderr}
	}
	return load.Run(ctx, config)
}

// progress is a bar on the terminal, which appears when there is something to show.
type progress struct{ bar *progressbar.ProgressBar }

func (p *progress) show(done, total int64) {
	if p.bar == nil {
		p.bar = progressbar.NewOptions64(total, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription("Loading"),
			progressbar.OptionShowBytes(true), progressbar.OptionShowCount(), progressbar.OptionClearOnFinish(),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetRenderBlankState(true))
	}
	if total >= 0 {
		done = min(done, total-1) // The commit is still to come.
	}
	_ = p.bar.Set64(done) // A bar that cannot be drawn is no reason to stop.
}

func (p *progress) erase() {
	if p.bar != nil {
		_ = p.bar.Finish()
		p.bar = nil
	}
}

// afterBar erases the bar before it writes.
type afterBar struct {
	progress *progress
	to       io.Writer
}

func (w afterBar) Write(b []byte) (int, error) {
	w.progress.erase()
	return w.to.Write(b)
}
