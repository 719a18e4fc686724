// Package load is the client that puts files into a table, over COPY.
//
// A file is known by its rows and not by its name (trail.go). How far each file has
// been loaded is kept in a table (ledger.go), and changes in the transaction that
// adds the rows (attempt.go). So a load can be repeated, or killed, at any moment,
// and following a file (follow.go) is just loading it again and again.
package load

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"pghbase/internal/format"
	"pghbase/internal/pgerr"
)

// Config describes a load.
type Config struct {
	Server *pgx.ConnConfig
	// Table is a name as SQL spells it.
	Table string
	// Paths are files, folders, globs and pipes. A dash is standard input.
	Paths []string
	// Options are those of a file table, but for its path.
	Options map[string]string
	// DateFormat is a to_timestamp template for all dates, or empty.
	DateFormat string
	// Rejects is the file that lines which cannot be read are added to. If it is empty, they stop the load.
	Rejects string
	// Again loads files whole, whatever has been loaded before.
	Again bool
	// Follow keeps loading what is added to the files, until the context ends.
	Follow bool
	// Out gets the result, and Notes all else that is worth knowing.
	Out, Notes io.Writer
	// Progress, if set, hears how many bytes have been read, and of how many: -1 if that is not known.
	Progress func(done, total int64)
}

type loader struct {
	Config
	table pgx.Identifier
	// spelling is the format, with no columns.
	spelling *format.File
	conn     *pgx.Conn
	rejects  *rejects
	total    tally
	// told has the notes that have been given.
	told map[string]bool
}

// tally counts rows.
type tally struct{ loaded, before, rejected int64 }

// Run loads all of the files or, if it fails, nothing. When following, that holds for each batch.
func Run(ctx context.Context, c Config) (err error) {
	l := &loader{Config: c, told: map[string]bool{}}
	if l.table, err = parseName(c.Table); err != nil {
		return err
	}
	if l.spelling, err = format.NewFile(nil, c.Options); err != nil {
		return explain(err)
	}
	if l.rejects, err = openRejects(c.Rejects); err != nil {
		return err
	}
	defer l.rejects.close()
	if err := l.connect(ctx); err != nil {
		return err
	}
	defer func() { _ = l.conn.Close(context.WithoutCancel(ctx)) }()
	if c.Follow {
		err = l.follow(ctx)
	} else {
		err = l.once(ctx)
	}
	if err == nil || l.total.loaded > 0 {
		l.report()
	}
	return explain(err)
}

func (l *loader) connect(ctx context.Context) error {
	conn, err := pgx.ConnectConfig(ctx, l.Server)
	if err == nil {
		l.conn = conn
	}
	return err
}

func (l *loader) once(ctx context.Context) error {
	sources, err := l.findSources()
	if err != nil {
		return err
	}
	return l.load(ctx, sources, nil)
}

// maxAttempts bounds how often others may get in the way of one load.
const maxAttempts = 20

// load makes attempts until one commits. Prepare, if not nil, is run in each.
func (l *loader) load(ctx context.Context, sources []*source, prepare func(context.Context, *attempt) error) error {
	merging := false
	for n := 1; ; n++ {
		a := &attempt{loader: l, sources: sources, merging: merging}
		err := a.run(ctx, prepare)
		if n == maxAttempts || slices.ContainsFunc(sources, func(s *source) bool { return s.pipe != nil }) {
			return err
		}
		switch code := sqlState(err); {
		case errors.Is(err, errOvertaken), code == pgerr.SerializationFailure, code == pgerr.DeadlockDetected, code == pgerr.DuplicateTable:
		case !merging && (code == pgerr.UniqueViolation || code == pgerr.StatementCompletionUnknown):
			// The keys may be those of another loader's rows, or of an attempt that was cut short.
			merging = true
		default:
			return err
		}
	}
}

func sqlState(err error) pgerr.Code {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return pgerr.Code(e.Code)
	}
	return ""
}

// tell gives a note, unless it has been given.
func (l *loader) tell(note string) {
	if !l.told[note] {
		l.told[note] = true
		fmt.Fprintln(l.Notes, printable(note))
	}
}

func (l *loader) report() {
	text := fmt.Sprintf("Loaded %s into %s.", count(l.total.loaded, "row"), l.Table)
	if l.total.before > 0 && !l.Follow {
		text += fmt.Sprintf(" Skipped %s read by an earlier load; --again loads files whole.", count(l.total.before, "line"))
	}
	if l.Rejects != "" {
		text += fmt.Sprintf(" Rejected %s, into %s.", count(l.total.rejected, "line"), l.Rejects)
	}
	fmt.Fprintln(l.Out, text)
}

func count(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

var tableOption = regexp.MustCompile(`the table option "(\w+)"`)

// explain adds an error's detail and hint to its text, with flags in place of a file table's options.
func explain(err error) error {
	var more []string
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		more = []string{e.Detail, e.Hint}
	} else if e, ok := errors.AsType[*pgerr.Error](err); ok {
		more = []string{e.Detail, strings.Replace(tableOption.ReplaceAllString(e.Hint, "--$1"), "OPTIONS (format 'DD/MM/YYYY')", "--date-format DD/MM/YYYY", 1)}
	} else {
		return err
	}
	lines := slices.DeleteFunc(append([]string{err.Error()}, more...), func(line string) bool { return line == "" })
	for i, line := range lines {
		lines[i] = printable(line)
	}
	return errors.New(strings.Join(lines, "\n"))
}

// printable keeps what a log's visitors wrote from commanding the terminal.
func printable(text string) string {
	return strings.Map(func(c rune) rune {
		if c < ' ' && c != '\t' || 0x7f <= c && c < 0xa0 {
			return '\uFFFD'
		}
		return c
	}, text)
}
