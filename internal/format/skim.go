package format

import (
	"errors"
	"io"
)

// Skimmer returns a reader for sampling, to open with Skim. A value that does not
// parse is null, and a row that is malformed is passed over.
func (f *File) Skimmer(ordinals []int) *FileReader {
	r := f.Reader(ordinals)
	r.row = r.skimRow
	return r
}

const (
	// maxSkimmedLine is how far a skim follows a row past the end of its piece.
	maxSkimmedLine = 1 << 20
	// maxSkimOffset is how far a skim goes into a file that must be decoded from its start.
	maxSkimOffset = 256 << 10
)

// Skim is Open for any format, at a cost that does not grow with start. In CSV it
// may begin inside quotes, and misread some rows.
func (r *FileReader) Skim(name string, file io.ReaderAt, start, end int64) error {
	r.name, r.text, r.end, r.start = name, newText(io.NewSectionReader(file, 0, end+maxSkimmedLine)), end, 0
	if !r.text.seekable { // UTF-16, which takes two bytes for most characters
		moved := start / 2 % maxSkimOffset
		start, r.end = moved, moved+(end-start)/2
	}
	return r.seek(start)
}

func (r *FileReader) skimRow(position int) (size int, found bool, err error) {
	for {
		before := r.offset()
		switch err := r.read(r.end); {
		case errors.Is(err, io.EOF):
			return 0, false, nil
		case err != nil && r.offset() == before:
			return 0, false, err
		case err != nil, r.layout.repeatsHeader(r.fields), r.layout.checkWidth(r.fields) != nil:
			continue
		}
		for i, ordinal := range r.ordinals {
			if r.file.convert(&r.filler, i, position, ordinal, &r.layout, r.fields) != nil {
				r.batch.Cols[i].SetNull(position)
			}
		}
		return int(r.offset() - r.start), true, nil
	}
}
