package load

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"pghbase/internal/pgerr"
)

// maxReasons is for how many rejected lines of a transaction the reason is shown.
const maxReasons = 100

// rejects is the file of lines that cannot be read. It is nil if there is none.
type rejects struct {
	file *os.File
	info fs.FileInfo
	// spool holds the lines of an attempt until it is about to commit.
	spool   *os.File
	pending *bufio.Writer
	lines   int64
	reasons []string
}

func openRejects(path string) (r *rejects, err error) {
	if path == "" {
		return nil, nil
	}
	r = new(rejects)
	if r.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
		return nil, err
	}
	if r.info, err = r.file.Stat(); err == nil {
		r.spool, err = os.CreateTemp("", "pghbase-rejects-")
	}
	if err != nil {
		return nil, errors.Join(err, r.file.Close())
	}
	r.pending = bufio.NewWriter(r.spool)
	return r, os.Remove(r.spool.Name()) // so that not even a kill leaves it
}

func (r *rejects) is(info fs.FileInfo) bool { return r != nil && os.SameFile(r.info, info) }

func (r *rejects) reset() error {
	if r == nil {
		return nil
	}
	r.pending.Reset(r.spool)
	r.lines, r.reasons = 0, nil
	_, err := r.spool.Seek(0, io.SeekStart)
	return errors.Join(err, r.spool.Truncate(0))
}

// add takes a line, or else returns why it is rejected.
func (r *rejects) add(line []byte, why error) error {
	if r == nil {
		e := pgerr.From(why)
		return e.WithHint("%s", strings.TrimSpace(e.Hint+" With --rejects FILE, such lines go there and the rest loads."))
	}
	if r.lines++; r.lines <= maxReasons {
		r.reasons = append(r.reasons, why.Error())
	}
	_, _ = r.pending.Write(line) // The writer keeps its error.
	return r.pending.WriteByte('\n')
}

// flush puts the lines on disk before the ledger passes over them for good.
func (r *rejects) flush() error {
	if r == nil || r.lines == 0 {
		return nil
	}
	if err := r.pending.Flush(); err != nil {
		return err
	}
	if _, err := r.spool.Seek(0, io.SeekStart); err != nil {
		return err
	}
	if _, err := io.Copy(r.file, r.spool); err != nil || !r.info.Mode().IsRegular() {
		return err
	}
	return r.file.Sync()
}

func (r *rejects) tell(w io.Writer) {
	if r == nil {
		return
	}
	for _, reason := range r.reasons {
		fmt.Fprintln(w, "Rejected:", printable(reason))
	}
	if r.lines > maxReasons {
		fmt.Fprintf(w, "Rejected: %s more\n", count(r.lines-maxReasons, "line"))
	}
}

func (r *rejects) close() {
	if r != nil {
		_, _ = r.file.Close(), r.spool.Close() // All that matters has been synced.
	}
}
