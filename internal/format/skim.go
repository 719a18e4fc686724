package format

import "io"

// Skimmer returns a reader for sampling, to open with Skim. A value that does not
// parse is null, and a row that is malformed is passed over.
func (f *File) Skimmer(ordinals []int) *FileReader {
	r := f.Reader(ordinals)
	r.fillRow = r.skimRow
	return r
}

const (
	// maxSkimmedLine is how far a skim follows a row past the end of its piece.
	maxSkimmedLine = 1 << 20
	// maxSkimOffset is how far a skim goes into a file that must be decoded from its start.
	maxSkimOffset = 256 << 10
	// usualCompression is by how much logs shrink.
	usualCompression = 8
)

// Skim is Open for a file of any format, at a cost that does not grow with start.
// In CSV it may begin inside quotes, and misread some rows.
func (r *FileReader) Skim(in Input, start, end int64) error {
	in.File = io.NewSectionReader(in.File, 0, end+maxSkimmedLine)
	r.attach(in)
	if r.end = end; r.text.stream != nil {
		length := (end - start) / 2 // UTF-16 takes two bytes for most characters.
		if r.text.compressed {
			length = (end - start) * usualCompression
		}
		start = start / 2 % maxSkimOffset
		r.end = start + length
	}
	return r.seek(start)
}

func (r *FileReader) skimRow(position int) (size int, found bool, err error) {
	for {
		// A query will meet whatever keeps the rest from being read, and report it.
		if _, _, err := r.Row(); err != nil {
			return 0, false, nil
		}
		if r.split() == nil {
			break
		}
	}
	r.buf = r.buf[:0]
	for i, ordinal := range r.ordinals {
		if r.convert(ordinal, &r.layout, r.fields) != nil {
			r.values[ordinal].Null = true
		}
		r.store(i, position, ordinal)
	}
	return len(r.raw), true, nil
}
