// Package folder finds the files that a path names: one file, those of a folder
// and its subfolders, or the matches of a glob.
package folder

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

// File is a regular file, as it was when it was listed.
type File struct {
	Name string
	Info fs.FileInfo
}

// List returns the files that some paths name, sorted by name within a folder. A
// file with several names is there once.
func List(fsys fs.FS, paths ...string) ([]File, error) {
	l := lister{fsys: fsys, seen: map[stamp][]fs.FileInfo{}}
	for _, p := range paths {
		names, err := expand(fsys, p)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			info, err := fs.Stat(fsys, name)
			if err != nil {
				return nil, OpenError(name, err)
			} else if err := l.add(name, info); err != nil {
				return nil, err
			}
		}
	}
	return l.files, nil
}

// expand returns what a path names. A name that exists is never taken as a glob.
func expand(fsys fs.FS, glob string) ([]string, error) {
	if !strings.ContainsAny(glob, "*?[") {
		return []string{glob}, nil
	} else if _, err := fs.Lstat(fsys, glob); err == nil {
		return []string{glob}, nil
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, OpenError(glob, err)
	}
	glob = path.Clean(glob)
	strict := &strictFS{FS: fsys}
	names, err := fs.Glob(strict, glob)
	if err != nil {
		return nil, pgerr.New(pgerr.FDWInvalidAttributeValue, `invalid path "%s": %w`, glob, err)
	} else if strict.err != nil {
		return nil, strict.err
	}
	pattern := strings.Split(glob, "/")
	names = slices.DeleteFunc(names, func(name string) bool {
		return !slices.EqualFunc(strings.Split(name, "/"), pattern, func(part, wanted string) bool { return !hidden(part) || hidden(wanted) })
	})
	if len(names) == 0 {
		return nil, pgerr.New(pgerr.UndefinedFile, `no file matches "%s"`, glob)
	}
	return names, nil
}

// strictFS keeps the errors that fs.Glob ignores, which would leave files out unseen.
type strictFS struct {
	fs.FS
	err error
}

func (s *strictFS) ReadDir(name string) (entries []fs.DirEntry, err error) {
	info, err := fs.Stat(s.FS, name)
	if err == nil && info.IsDir() {
		entries, err = fs.ReadDir(s.FS, name)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) && (name == "." || !hidden(path.Base(name))) {
		s.err = OpenError(name, err)
	}
	return entries, err
}

// hidden covers Hadoop's _SUCCESS, _temporary and .crc files too, and a file that it is still copying.
func hidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") || strings.HasSuffix(name, "._COPYING_")
}

type lister struct {
	fsys  fs.FS
	files []File
	// seen keeps a link, such as current.log, from doubling rows or making a loop.
	seen map[stamp][]fs.FileInfo
}

// stamp is equal for all names of a file, and for no other file on its device.
type stamp uint64

func stampOf(info fs.FileInfo) stamp {
	switch sys := info.Sys().(type) {
	case *syscall.Stat_t:
		return stamp(sys.Ino)
	case interface{ GetFileId() uint64 }: // HDFS
		return stamp(sys.GetFileId())
	}
	return 0
}

// Same reports whether two descriptions are of one file, whatever has been written to it.
func Same(a, b fs.FileInfo) bool {
	if _, local := a.Sys().(*syscall.Stat_t); local {
		return os.SameFile(a, b)
	}
	return stampOf(a) == stampOf(b)
}

func (l *lister) add(name string, info fs.FileInfo) error {
	key := stampOf(info)
	if slices.ContainsFunc(l.seen[key], func(other fs.FileInfo) bool { return Same(info, other) }) {
		return nil
	}
	l.seen[key] = append(l.seen[key], info)
	if info.Mode().IsRegular() {
		l.files = append(l.files, File{name, info})
		return nil
	} else if !info.IsDir() {
		return pgerr.New(pgerr.WrongObjectType, `"%s" is neither a file nor a folder`, name)
	}
	entries, err := fs.ReadDir(l.fsys, name)
	if err != nil {
		return OpenError(name, err)
	}
	for _, entry := range entries {
		if hidden(entry.Name()) {
			continue
		}
		inner := path.Join(name, entry.Name())
		info, err := entry.Info()
		if entry.Type()&fs.ModeSymlink != 0 {
			info, err = fs.Stat(l.fsys, inner)
		}
		if err != nil {
			return OpenError(inner, err)
		} else if err := l.add(inner, info); err != nil {
			return err
		}
	}
	return nil
}

// OpenError gives a SQLSTATE to a failure of the file system, and leaves out the server's own paths.
func OpenError(name string, err error) error {
	if coded, ok := errors.AsType[*pgerr.Error](err); ok {
		return coded
	} else if pathError, ok := errors.AsType[*fs.PathError](err); ok {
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
