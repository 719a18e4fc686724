package format

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
)

// layout is how one file holds a table's columns.
type layout struct {
	delimiter byte
	// fieldOf gives each column's position in a row.
	fieldOf []int
	header  []field
	// Every row has width fields, and those after the first used are empty.
	width, used int
	dataStart   int64
}

// repeatsHeader recognises the header again, as in files that were joined together.
func (l *layout) repeatsHeader(fields []field) bool {
	return len(l.header) > 1 && slices.EqualFunc(l.header, fields, func(a, b field) bool {
		return bytes.Equal(a.value(), bytes.TrimPrefix(b.value(), []byte("\uFEFF")))
	})
}

func (l *layout) checkWidth(fields []field) error {
	if len(fields) == l.width && (l.width == l.used || filled(fields) <= l.used) {
		return nil
	}
	expected := l.width
	if len(fields) == l.width {
		expected = l.used
	}
	return badFile("expected %d fields separated by %q, found %d", expected, l.delimiter, len(fields)).
		WithDetail(`The line starts with "%s".`, excerpt(fields[0].text)).
		WithHint("A value that contains the delimiter must be in quotes. One that contains a line break also needs format 'csv'.")
}

// How much of a file's start is searched for its delimiter and header.
const (
	sampleRows  = 30
	sampleBytes = 1 << 20
)

// sample is the first rows of a file, as one delimiter cuts them.
type sample struct {
	delimiter byte
	rows      []sampledRow
	// end is where the rows end, and err is why, if the next one is malformed.
	end int64
	err error
}

type sampledRow struct {
	fields []field
	offset int64
}

func (r *FileReader) sample(delimiter byte, offset int64) sample {
	s := sample{delimiter: delimiter}
	r.delimiter = delimiter
	r.reset(r.text.from(offset), offset)
	for {
		err := r.read(math.MaxInt64)
		if s.end = r.start; err != nil {
			if !errors.Is(err, io.EOF) {
				s.err = err
			}
			return s
		}
		if len(s.rows) == sampleRows || len(s.rows) > 1 && r.start-s.rows[0].offset > sampleBytes {
			return s
		}
		row := sampledRow{slices.Clone(r.fields), r.start}
		for i := range row.fields {
			row.fields[i].text = bytes.Clone(row.fields[i].text)
		}
		s.rows = append(s.rows, row)
	}
}

// delimiters returns those to try, the likeliest first, and where the rows may start.
func (r *FileReader) delimiters() (delimiters []byte, offset int64) {
	if delimiters = []byte("\t,;|"); r.file.csv {
		delimiters = []byte(",;\t|")
	}
	// Excel's way of naming the delimiter. An error here recurs in the sample.
	r.reset(r.text.from(0), 0)
	if line, _, _ := r.anyEnding(); len(line) == len("sep=,") && bytes.EqualFold(line[:4], []byte("sep=")) {
		delimiters, offset = []byte{line[4]}, r.offset()
	}
	if r.file.delimiter != 0 {
		delimiters = []byte{r.file.delimiter}
	}
	return delimiters, offset
}

// findLayout looks at the start of the file. If it fails, r.start is the row at fault.
func (r *FileReader) findLayout() (layout, error) {
	delimiters, offset := r.delimiters()
	var samples []sample
	for _, delimiter := range delimiters {
		s := r.sample(delimiter, offset)
		if h, found := r.fullHeader(s); found {
			return r.underHeader(s, h)
		}
		samples = append(samples, s)
	}
	s, err := r.bestFit(samples)
	switch {
	case err != nil:
		return layout{}, err
	case len(s.rows) == 0:
		r.start = s.end
		return layout{delimiter: s.delimiter, dataStart: s.end}, s.err
	case r.file.header:
		return r.underOtherNames(s)
	}
	return r.withoutHeader(s)
}

// bestFit picks the delimiter that gives most rows a field for each column. The
// format's own wins a tie, and any other tie is an error.
func (r *FileReader) bestFit(samples []sample) (sample, error) {
	n, fits := len(r.file.columns), make([]int, len(samples))
	for i, s := range samples {
		for _, row := range s.rows {
			if filled(row.fields) <= n && n <= len(row.fields) {
				fits[i]++
			}
		}
	}
	best := slices.Index(fits, slices.Max(fits))
	if n == 1 {
		// Any delimiter that the file lacks would fit.
		best = 0
	}
	if other := slices.Index(fits[best+1:], fits[best]); best > 0 && other >= 0 {
		r.start = samples[best].rows[0].offset
		return sample{}, badFile("the delimiter could be %q or %q", samples[best].delimiter, samples[best+1+other].delimiter).
			WithHint(`Set the table option "delimiter".`)
	}
	return samples[best], nil
}

// arrange completes a layout, given the sample's first row of data. That row
// decides whether rows end in spare delimiters; the others must then agree, so
// that a delimiter inside a value cannot shift the fields unseen.
func (s sample) arrange(fieldOf []int, used, firstData int) layout {
	l := layout{delimiter: s.delimiter, fieldOf: fieldOf, used: used, width: used, dataStart: s.end}
	if firstData < len(s.rows) {
		row := s.rows[firstData]
		if l.dataStart = row.offset; filled(row.fields) <= used {
			l.width = max(used, len(row.fields))
		}
	}
	return l
}

func inOrder(n int) []int {
	positions := make([]int, n)
	for i := range positions {
		positions[i] = i
	}
	return positions
}
