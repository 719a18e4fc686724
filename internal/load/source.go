package load

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"pghbase/internal/folder"
	"pghbase/internal/format"
)

// source is a regular file or a pipe.
type source struct {
	name string
	info fs.FileInfo
	// file is nil while a regular file is not open.
	file *os.File
	// kept says that the file stays open between attempts.
	kept    bool
	pipe    io.Reader
	growing bool
	// cursor is where the last commit left the file, and more says that it left rows unread.
	cursor *cursor
	more   bool
	// read is how many bytes have been seen.
	read int64
}

// anywhere is the whole local file system, by the names that a command line uses.
type anywhere struct{}

func (anywhere) Open(name string) (fs.File, error)     { return os.Open(name) }
func (anywhere) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }

func (l *loader) findSources() (sources []*source, err error) {
	var paths []string
	for _, path := range l.Paths {
		s := &source{name: path, kept: true}
		if path == "-" {
			s.name, s.file = "standard input", os.Stdin
		} else if info, err := os.Stat(path); err != nil || info.Mode().IsRegular() || info.IsDir() {
			paths = append(paths, path)
			continue
		} else if s.file, err = os.Open(path); err != nil {
			return nil, err
		}
		if s.info, err = s.file.Stat(); err != nil {
			return nil, err
		}
		// Standard input is a file like any other if it was redirected from the start of one.
		if offset, _ := s.file.Seek(0, io.SeekCurrent); !s.info.Mode().IsRegular() || offset > 0 {
			s.pipe = s.file
		}
		sources = append(sources, s)
	}
	files, err := l.list(paths...)
	for _, f := range files {
		sources = append(sources, &source{name: f.Name, info: f.Info})
	}
	return sources, err
}

// list leaves out the file of rejects, which a folder or a glob can take in.
func (l *loader) list(paths ...string) ([]folder.File, error) {
	files, err := folder.List(anywhere{}, paths...)
	if i := slices.IndexFunc(files, func(f folder.File) bool { return l.rejects.is(f.Info) }); i >= 0 {
		if len(files) == 1 && slices.Contains(paths, files[i].Name) {
			return nil, fmt.Errorf("%s cannot be both loaded and the file of rejects", files[i].Name)
		}
		files = slices.Delete(files, i, i+1)
	}
	return files, err
}

// open makes sure of the file, until close.
func (s *source) open() (err error) {
	if s.file == nil {
		if s.file, err = os.Open(s.name); err != nil {
			return folder.OpenError(s.name, err)
		}
	}
	return nil
}

func (s *source) close() {
	if !s.kept && s.file != nil {
		_ = s.file.Close() // It was only read.
		s.file = nil
	}
}

func (s *source) input() format.Input {
	in := format.Input{Name: s.name, Modified: s.info.ModTime(), Growing: s.growing}
	if s.pipe != nil {
		in.Pipe = s
	} else {
		in.File = s
	}
	return in
}

func (s *source) Read(b []byte) (int, error) {
	n, err := s.pipe.Read(b)
	s.read += int64(n)
	return n, err
}

func (s *source) ReadAt(b []byte, offset int64) (int, error) {
	n, err := s.file.ReadAt(b, offset)
	s.read = max(s.read, offset+int64(n))
	return n, err
}

// pipeSample is how much of a pipe decides the types of a new table.
const pipeSample = 8 << 20

// propose shows all of a file to a proposal, or the start of a pipe.
func (s *source) propose(p *format.Proposal) error {
	if err := s.open(); err != nil {
		return err
	}
	defer s.close()
	defer func() { s.read = 0 }()
	in := s.input()
	if s.pipe == nil {
		return p.Add(in)
	}
	head, err := io.ReadAll(io.LimitReader(s.pipe, pipeSample))
	if err != nil {
		return err
	}
	s.pipe = io.MultiReader(bytes.NewReader(head), s.pipe)
	in.Pipe, in.Growing = bytes.NewReader(head), len(head) == pipeSample
	if err := p.Add(in); !in.Growing || !errors.Is(err, io.ErrUnexpectedEOF) {
		return err
	}
	return nil
}
