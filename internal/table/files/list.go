package files

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"pghbase/internal/pgerr"
)

type file struct {
	name string
	info fs.FileInfo
}

// list returns the table's files as they are now, sorted by name within a folder.
func (t *Table) list() ([]file, error) {
	if t.root == nil {
		return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `table "%s" reads files, and this server has no files directory`, t.def.Name).
			WithHint("Start the server with --files DIR.")
	}
	names, err := t.expand()
	if err != nil {
		return nil, err
	}
	l := lister{root: t.root, seen: map[stamp][]fs.FileInfo{}}
	for _, name := range names {
		if err := l.add(name); err != nil {
			return nil, err
		}
	}
	return l.files, nil
}

// expand returns what the path names. A name that exists is never taken as a glob.
func (t *Table) expand() ([]string, error) {
	if _, err := t.root.Lstat(t.path); !errors.Is(err, fs.ErrNotExist) || !strings.ContainsAny(t.path, "*?[") {
		return []string{t.path}, nil
	}
	names, err := fs.Glob(t.root.FS(), t.path)
	if err != nil {
		return nil, pgerr.New(pgerr.FDWInvalidAttributeValue, `invalid value for option "path": "%s": %w`, t.path, err)
	}
	pattern := strings.Split(t.path, "/")
	names = slices.DeleteFunc(names, func(name string) bool {
		return !slices.EqualFunc(strings.Split(name, "/"), pattern, func(part, wanted string) bool { return !hidden(part) || hidden(wanted) })
	})
	if len(names) == 0 {
		return nil, pgerr.New(pgerr.UndefinedFile, `no file matches "%s"`, t.path)
	}
	return names, nil
}

// hidden covers Hadoop's _SUCCESS, _temporary and .crc files too.
func hidden(name string) bool { return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") }

type lister struct {
	root  *os.Root
	files []file
	// seen keeps a link, such as current.log, from doubling rows or making a loop.
	seen map[stamp][]fs.FileInfo
}

// stamp is equal for all names of a file, and for few other files.
type stamp struct{ size, modified int64 }

func (l *lister) add(name string) error {
	info, err := l.root.Stat(name)
	if err != nil {
		return openError(name, err)
	}
	key := stamp{info.Size(), info.ModTime().UnixNano()}
	if slices.ContainsFunc(l.seen[key], func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
		return nil
	}
	l.seen[key] = append(l.seen[key], info)
	if info.Mode().IsRegular() {
		l.files = append(l.files, file{name, info})
		return nil
	} else if !info.IsDir() {
		return pgerr.New(pgerr.WrongObjectType, `"%s" is neither a file nor a folder`, name)
	}
	entries, err := fs.ReadDir(l.root.FS(), name)
	if err != nil {
		return openError(name, err)
	}
	for _, entry := range entries {
		if hidden(entry.Name()) {
			continue
		}
		if err := l.add(path.Join(name, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

// openError leaves out the server's own paths.
func openError(name string, err error) error {
	if pathError := new(fs.PathError); errors.As(err, &pathError) {
		err = pathError.Err
	}
	code := pgerr.IOError
	switch {
	case errors.Is(err, fs.ErrNotExist):
		code = pgerr.UndefinedFile
	case errors.Is(err, fs.ErrPermission) || !errors.As(err, new(syscall.Errno)): // or os.Root refused
		code = pgerr.InsufficientPrivilege
	}
	return pgerr.New(code, `could not open file "%s" for reading: %w`, name, err)
}
