package load

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"pghbase/internal/folder"
	"pghbase/internal/pgerr"
	"pghbase/internal/sleep"
)

const (
	pollEvery  = 200 * time.Millisecond
	retryAfter = time.Second
	// A rotated file is complete once it has gone unchanged for settleTime. One
	// that has no followed name any more is let go after lingerTime.
	settleTime = 10 * time.Second
	lingerTime = time.Minute
)

// follower keeps loading the files that some paths name, and those that they are rotated to.
type follower struct {
	*loader
	// since has, for each path, the time before which rotated files are not ours to load.
	since map[string]time.Time
	// recorded is the table for which since agrees with the ledger.
	recorded int64
	tails    []*tail
}

// tail is a file that stays open, whatever becomes of its name.
type tail struct {
	*source
	// rotated says that the file has left the name that it is written under.
	rotated bool
	// listed is when a path last led to it.
	listed time.Time
	// loaded is the state in which it had nothing more to load.
	loaded state
}

type state struct {
	size     int64
	modified time.Time
	growing  bool
}

func (l *loader) follow(ctx context.Context) error {
	f := &follower{loader: l, since: map[string]time.Time{}}
	defer func() { f.release(func(*tail) bool { return true }) }()
	for _, path := range l.Paths {
		info, err := os.Stat(path)
		switch {
		case path == "-" || err == nil && !info.IsDir() && !info.Mode().IsRegular():
			return fmt.Errorf("--follow needs files, and %s is not one: a pipe has no position to start again from", path)
		case err == nil:
			f.since[path] = info.ModTime().Truncate(time.Microsecond)
		default:
			f.since[path] = time.Now().Add(-time.Second) // The file system's clock is coarse.
		}
	}
	for down := false; ; {
		pause, err := f.round(ctx)
		switch {
		case ctx.Err() != nil:
			return nil
		case err != nil && !f.passing(err):
			return err
		case err != nil && !down:
			fmt.Fprintln(f.Notes, "Trying again every second:", printable(err.Error()))
		case err == nil && down:
			fmt.Fprintln(f.Notes, "Loading again.")
		}
		if down = err != nil; down {
			pause = retryAfter
		}
		_ = sleep.For(ctx, pause) // The next round sees that ctx has ended.
	}
}

// passing reports whether an error is the kind that goes away: a server that is down or busy, or a lost race.
func (f *follower) passing(err error) bool {
	if code := sqlState(err); code != "" {
		return slices.Contains([]string{"08", "40", "53", "57", "58"}, string(code[:2]))
	}
	return f.conn.IsClosed() || errors.Is(err, errOvertaken)
}

// round loads what is new, and says how long to wait for the next.
func (f *follower) round(ctx context.Context) (pause time.Duration, err error) {
	// Files are opened while the server is down too, so that they cannot be rotated away unseen.
	if err := f.scan(); err != nil {
		return 0, err
	}
	if f.conn.IsClosed() {
		if err := f.connect(ctx); err != nil {
			return 0, err
		}
	}
	if f.recorded == 0 {
		if err := f.commit(ctx); err != nil && !errors.Is(err, errNoColumns) {
			return 0, err
		}
	}
	pause = pollEvery
	for _, t := range f.tails {
		if err := f.catchUp(ctx, t); err != nil {
			return 0, err
		} else if t.more {
			pause = 0
		}
	}
	f.release(func(t *tail) bool {
		return !t.loaded.growing && time.Since(t.listed) > lingerTime && time.Since(t.info.ModTime()) > lingerTime
	})
	return pause, nil
}

// commit loads some sources, and sees to it that the ledger knows since when the paths are followed.
func (f *follower) commit(ctx context.Context, sources ...*source) error {
	var relation int64
	err := f.load(ctx, sources, func(ctx context.Context, a *attempt) error {
		if relation = a.target.relation; relation == f.recorded {
			return nil
		}
		for _, path := range f.Paths {
			absolute, err := filepath.Abs(path)
			if err != nil {
				return err
			}
			since, err := a.ledger.followedSince(ctx, absolute, f.since[path])
			if err != nil {
				return err
			}
			f.since[path] = since
		}
		return nil
	})
	if err == nil {
		f.recorded = relation
	}
	return err
}

func (f *follower) catchUp(ctx context.Context, t *tail) (err error) {
	if t.info, err = t.file.Stat(); err != nil {
		return err
	}
	idle := time.Since(t.info.ModTime())
	t.growing = !t.rotated || idle < settleTime
	now := state{t.info.Size(), t.info.ModTime(), t.growing}
	if now == t.loaded && !t.more {
		return nil
	}
	t.more = false
	err = f.commit(ctx, t.source)
	// Neither a header nor the end of a compressed file need have been written yet.
	if errors.Is(err, errNoColumns) || pgerr.Is(err, pgerr.IOError) && errors.Is(err, io.ErrUnexpectedEOF) && idle < lingerTime {
		err = nil
	}
	if err == nil {
		t.loaded = now
	}
	return err
}

func (f *follower) release(done func(*tail) bool) {
	f.tails = slices.DeleteFunc(f.tails, func(t *tail) bool {
		if t.kept = !done(t); !t.kept {
			t.close()
		}
		return !t.kept
	})
}

// scan opens the files that have appeared, and puts all in order of age.
func (f *follower) scan() error {
	start, byName := time.Now(), map[string]*tail{}
	for _, t := range f.tails {
		byName[t.name] = t
	}
	for _, path := range f.Paths {
		files, err := f.list(path)
		if pgerr.Is(err, pgerr.UndefinedFile) {
			if len(f.tails) == 0 {
				f.tell("Waiting for " + path)
			}
		} else if err != nil {
			return err
		}
		for _, file := range append(f.rotations(path), files...) {
			t := byName[file.Name]
			if t == nil || !os.SameFile(t.info, file.Info) {
				if t, err = f.track(file); err != nil {
					return err
				}
			}
			if t != nil {
				t.name, t.listed, t.rotated = file.Name, start, file.Name != path && rotatedName.MatchString(file.Name)
			}
		}
	}
	for _, t := range f.tails {
		t.rotated = t.rotated || start.Sub(t.listed) > settleTime
	}
	slices.SortStableFunc(f.tails, func(a, b *tail) int { return a.info.ModTime().Compare(b.info.ModTime()) })
	return nil
}

// rotatedName matches what rotation adds to a name: .1, .2.gz, -20240201, .2024-02-01_10.zst.
var rotatedName = regexp.MustCompile(`[-._]\d[-._\dT:]*(\.gz|\.zst)?$`)

// rotations finds the files that a path has been rotated to since it was first followed.
func (f *follower) rotations(path string) (files []folder.File) {
	dir, base := filepath.Split(path)
	entries, _ := os.ReadDir(filepath.Join(dir, ".")) // A file can be followed in a folder that cannot be listed.
	for _, entry := range entries {
		suffix, found := strings.CutPrefix(entry.Name(), base)
		if !found || base == "" || suffix == "" || rotatedName.FindString(suffix) != suffix {
			continue
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && !info.ModTime().Before(f.since[path]) && !f.rejects.is(info) {
			files = append(files, folder.File{Name: dir + entry.Name(), Info: info})
		}
	}
	return files
}

// track finds a file's tail, or opens one. It is nil if the file has just been renamed.
func (f *follower) track(file folder.File) (*tail, error) {
	if i := slices.IndexFunc(f.tails, func(t *tail) bool { return os.SameFile(t.info, file.Info) }); i >= 0 {
		return f.tails[i], nil
	}
	t := &tail{source: &source{name: file.Name, info: file.Info}, loaded: state{growing: true}}
	if err := t.open(); pgerr.Is(err, pgerr.UndefinedFile) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if info, err := t.file.Stat(); err != nil || !os.SameFile(info, file.Info) {
		t.close()
		return nil, err
	}
	t.kept, f.tails = true, append(f.tails, t)
	return t, nil
}
