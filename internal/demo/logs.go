package demo

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
)

// logDir is under the files root. billing.sql names it too.
const logDir = "pghbase-demo/logs"

const (
	customers    = 1000
	callsPerFile = 40_000
)

var (
	regions = []string{"ASIA", "EU", "US"}
	months  = []time.Month{time.October, time.November}
	// methods repeats each in proportion to its share of the calls.
	methods = []string{"GET", "GET", "GET", "GET", "GET", "HEAD", "HEAD", "PUT", "PUT", "POST"}
	buckets = []string{"assets", "backups", "exports", "images", "invoices", "uploads", "videos"}
)

// WriteLogs writes an object store's call logs under root, one TSV file for each
// month and region. They are the same every time.
func WriteLogs(root string) error {
	dir := filepath.Join(root, logDir)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(2013, 10))
	ids := make([]string, customers)
	for i := range ids {
		id := pgtype.UUID{Valid: true}
		binary.BigEndian.PutUint64(id.Bytes[:8], random.Uint64())
		binary.BigEndian.PutUint64(id.Bytes[8:], random.Uint64())
		ids[i] = id.String()
	}
	for _, month := range months {
		start := time.Date(2013, month, 1, 0, 0, 0, 0, time.UTC)
		for _, region := range regions {
			path := filepath.Join(dir, start.Format("2006-01-")+region+".tsv")
			if err := os.WriteFile(path, monthOfCalls(random, ids, start, region), 0o644); err != nil {
				return err
			}
		}
	}
	return nil
}

func monthOfCalls(random *rand.Rand, customers []string, start time.Time, region string) []byte {
	step := start.AddDate(0, 1, 0).Sub(start) / callsPerFile
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	var log []byte
	for i := range callsPerFile {
		// A few customers make many of the calls.
		customer := pick(customers[:1+random.IntN(len(customers))])
		log = fmt.Appendf(log, "%s\t%s\t%s\t%s\t%s\tobject-%d\n",
			start.Add(time.Duration(i)*step).Format(time.DateTime), customer, region, pick(buckets), pick(methods), random.IntN(10_000))
	}
	return log
}
