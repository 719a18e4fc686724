package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"
)

var (
	callRegions = []string{"asia", "eu", "us"}
	callMethods = []string{"GET", "GET", "PUT", "HEAD", "POST"}
)

// writeLines makes a file of the scale's share of some lines.
func (b *fileBench) writeLines(name string, lines int, line func(w io.Writer, r *rand.Rand, at time.Time)) error {
	path := filepath.Join(b.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w, r, n := bufio.NewWriter(file), rand.New(rand.NewPCG(uint64(lines), uint64(len(name)))), int(float64(lines)*b.scale)
	for i := range n {
		line(w, r, time.Date(2013, 9, 26, 0, 0, i*40*86400/n, 0, time.UTC))
	}
	return errors.Join(w.Flush(), file.Close())
}

// writeCalls makes 2 million lines of TSV: 40 days of requests from 1,000 customers.
func (b *fileBench) writeCalls() (err error) {
	for i, region := range callRegions {
		err = errors.Join(err, b.writeLines("calls/"+region, (2_000_000+i)/3, func(w io.Writer, r *rand.Rand, at time.Time) {
			customer := r.Uint32N(1000)
			fmt.Fprintf(w, "%s\t%08x-73c3-4d95-96d0-%012x\t%s\tbucket%d\t%s\tkey%d\n", at.Format(time.DateTime),
				customer*2654435761, customer, region, r.IntN(10), callMethods[r.IntN(5)], r.IntN(100_000))
		}))
	}
	return err
}

// writeAccess makes a web server's log, and the same rows in COPY's text format.
func (b *fileBench) writeAccess(name string, lines int) (err error) {
	const agent = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/%[7]d.0.0.0 Safari/537.36"
	for suffix, layout := range map[string]string{
		".log": `10.0.%[1]d.%[2]d - - [%[8]s] "%[3]s /articles/%[4]d.html HTTP/1.1" 200 %[5]d "https://example.com/%[6]d" "` + agent + "\"\n",
		".txt": "%[9]s\t10.0.%[1]d.%[2]d\t%[3]s\t/articles/%[4]d.html\tHTTP/1.1\t200\t%[5]d\thttps://example.com/%[6]d\t" + agent + "\t\\N\t\\N\t\\N\t\\N\t\\N\t\\N\n",
	} {
		err = errors.Join(err, b.writeLines(name+suffix, lines, func(w io.Writer, r *rand.Rand, at time.Time) {
			fmt.Fprintf(w, layout, r.IntN(256), r.IntN(256), callMethods[r.IntN(5)], r.IntN(5000), r.IntN(100_000), r.IntN(100), 100+r.IntN(30),
				at.Format("02/Jan/2006:15:04:05 -0700"), at.Format("2006-01-02 15:04:05-07"))
		}))
	}
	return err
}
