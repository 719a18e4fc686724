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
	// fieldOf gives each column's position in a row, or -1 for an optional one that the file lacks.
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
	if delimiters = []byte("\t,;|"); r.file.csv() {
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
	if r.whole {
		return r.namedLayout(), nil
	}
	delimiters, offset := r.delimiters()
	var samples []sample
	for _, delimiter := range delimiters {
		s := r.sample(delimiter, offset)
		if h, found := r.fullHeader(s); found {
			return r.underHeader(s, h)
		}
		samples = append(samples, s)
	}
	l, err := r.byPosition(samples)
	if required := r.file.required(); len(required) > 0 && len(required) < len(r.columns) && (err != nil || !r.fitsAny(samples)) {
		return r.withoutOptional(samples, required)
	}
	return l, err
}

// namedLayout is for the formats in which each field has a name. JSON lacks an
// optional column if none of its first rows has the key.
func (r *FileReader) namedLayout() layout {
	l := layout{fieldOf: inOrder(len(r.columns))}
	for i, c := range r.columns {
		if r.json == nil {
			l.fieldOf[i] = r.file.log.position(c.Name)
		} else if c.Optional {
			l.fieldOf[i] = -1
		}
	}
	if r.json != nil && slices.Contains(l.fieldOf, -1) {
		r.reset(r.text.from(0), 0)
		for r.read(sampleBytes) == nil {
			if r.json.parse(&r.splitter, trimLine(r.raw)) != nil {
				continue
			}
			for i, seen := range r.json.seen {
				if seen {
					l.fieldOf[i] = i
				}
			}
		}
	}
	return l
}

// fitsAny reports whether some delimiter gives the first row a field for each column.
func (r *FileReader) fitsAny(samples []sample) bool {
	return slices.ContainsFunc(samples, func(s sample) bool { return len(s.rows) == 0 || len(s.rows[0].fields) >= len(r.columns) })
}

// withoutOptional lays out the other columns by position.
func (r *FileReader) withoutOptional(samples []sample, required []int) (layout, error) {
	file := *r.file
	file.columns = nil
	for _, ordinal := range required {
		file.columns = append(file.columns, r.file.columns[ordinal])
	}
	narrow := file.Reader(nil)
	narrow.text, narrow.modified = r.text, r.modified
	l, err := narrow.byPosition(samples)
	r.start, l.fieldOf = narrow.start, slices.Repeat([]int{-1}, len(r.columns))
	for position, ordinal := range required {
		l.fieldOf[ordinal] = position
	}
	return l, err
}

// byPosition lays out a file in which no row names the columns.
func (r *FileReader) byPosition(samples []sample) (layout, error) {
	s, err := r.bestFit(samples)
	switch {
	case err != nil:
		return layout{}, err
	case len(s.rows) == 0:
		r.start = s.end
		return layout{delimiter: s.delimiter, fieldOf: inOrder(len(r.columns)), dataStart: s.end}, s.err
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
