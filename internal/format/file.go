package format

import (
	"errors"
	"io"
	"math"
	"strings"
	"time"

	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// FileColumn is a column of a file table.
type FileColumn struct {
	Column
	NotNull bool
	// Template is a to_timestamp template for a date or time column, or empty.
	Template string
}

// FileOptions lists the options that NewFile reads.
var FileOptions = []string{"format", "header", "delimiter", "null", "timezone"}

// File is a checked description of some files. It is safe for concurrent use.
type File struct {
	columns []FileColumn
	csv     bool
	// With neither, each file shows whether it has a header.
	header, noHeader bool
	delimiter        byte // 0 lets each file show its own
	null             string
	hasNull          bool
	zone             *time.Location
}

// NewFile checks the values of the options in FileOptions, and ignores others.
func NewFile(columns []FileColumn, options map[string]string) (*File, error) {
	f := &File{columns: columns, zone: time.UTC}
	for _, name := range FileOptions {
		if value, given := options[name]; given {
			if hint := f.take(name, value); hint != "" {
				return nil, pgerr.New(pgerr.FDWInvalidAttributeValue, `invalid value for option "%s": "%s"`, name, value).WithHint("%s", hint)
			}
		} else if name == "format" {
			return nil, pgerr.New(pgerr.FDWOptionNameNotFound, `option "format" is required`).WithHint("%s", formatsHint)
		}
	}
	for _, c := range columns {
		if _, err := f.parser(c); err != nil {
			return nil, err
		}
	}
	return f, nil
}

const formatsHint = "The formats are csv and tsv."

// take sets an option, or says what it should have been.
func (f *File) take(name, value string) (hint string) {
	switch name {
	case "format":
		if f.csv = strings.EqualFold(value, "csv"); !f.csv && !strings.EqualFold(value, "tsv") {
			return formatsHint
		}
	case "header":
		on, ok := optionBoolean(value)
		if f.header, f.noHeader = on, !on; !ok {
			return "Use 'true' or 'false'."
		}
	case "delimiter":
		if len(value) != 1 || strings.ContainsAny(value, "\"\r\n") {
			return `Use one ASCII character, other than a quote or a line break. A tab is E'\t'.`
		}
		f.delimiter = value[0]
	case "null":
		f.null, f.hasNull = value, true
	case "timezone":
		zone, err := types.LoadZone(value)
		if f.zone = zone; err != nil {
			return "Use a name such as 'Europe/Paris'."
		}
	}
	return ""
}

// Splittable reports whether rows can be found from the middle of a file. In CSV
// they cannot: a line break there may be inside quotes.
func (f *File) Splittable() bool { return !f.csv }

// FileReader reads some columns of one piece of a file after another.
type FileReader struct {
	file     *File
	ordinals []int
	filler
	row func(position int) (size int, found bool, err error)
	records

	name   string
	text   text
	layout layout
	end    int64
}

// Reader returns a reader of the columns with these ordinals. It converts no others.
func (f *File) Reader(ordinals []int) *FileReader {
	r := &FileReader{file: f, ordinals: ordinals, filler: f.filler(ordinals)}
	r.row, r.strict = r.readRow, f.csv
	return r
}

func (f *File) filler(ordinals []int) filler {
	columns := make([]Column, len(ordinals))
	for i, ordinal := range ordinals {
		columns[i] = f.columns[ordinal].Column
	}
	return newFiller(columns, func(i int) types.Parser {
		parser, _ := f.parser(f.columns[ordinals[i]]) // NewFile has checked it.
		return parser
	})
}

// Open moves to a piece of a file: about the bytes in [start, end). Pieces that
// cover 0 to math.MaxInt64 yield each row once. The name is for messages.
func (r *FileReader) Open(name string, file io.ReaderAt, start, end int64) error {
	r.name, r.text, r.end, r.start = name, newText(file), end, 0
	if !r.file.Splittable() || !r.text.seekable {
		if r.end = math.MaxInt64; start > 0 {
			r.end = 0
			return nil
		}
	}
	return r.seek(start)
}

// seek reads the file's layout, and moves to the first line that starts at or after an offset.
func (r *FileReader) seek(start int64) (err error) {
	if r.layout, err = r.findLayout(); err != nil {
		return r.locate(err)
	}
	r.delimiter = r.layout.delimiter
	if start <= r.layout.dataStart {
		r.reset(r.text.from(r.layout.dataStart), r.layout.dataStart)
		return nil
	}
	// A line belongs to the piece that has its first byte.
	r.reset(r.text.from(start-1), start-1)
	if _, _, err := r.anyEnding(); err != nil && !errors.Is(err, io.EOF) {
		r.start = start
		return r.locate(err)
	}
	return nil
}

// Next returns rows that last until the next call, or nil at the end of the piece.
func (r *FileReader) Next() (*vector.Batch, error) { return r.filler.fill(r.row) }

func (r *FileReader) readRow(position int) (size int, found bool, err error) {
	for err = r.read(r.end); err == nil && r.layout.repeatsHeader(r.fields); {
		err = r.read(r.end)
	}
	if errors.Is(err, io.EOF) {
		return 0, false, nil
	} else if err == nil {
		err = r.layout.checkWidth(r.fields)
	}
	for i := 0; i < len(r.ordinals) && err == nil; i++ {
		err = r.file.convert(&r.filler, i, position, r.ordinals[i], &r.layout, r.fields)
	}
	if err != nil {
		return 0, false, r.locate(err)
	}
	return int(r.offset() - r.start), true, nil
}

// locate names the file, and the line of the row last read, in an error.
func (r *FileReader) locate(err error) error {
	var coded *pgerr.Error
	if !errors.As(err, &coded) {
		return pgerr.New(pgerr.IOError, `could not read file "%s": %w`, r.name, err)
	}
	located := pgerr.New(coded.Code, `file "%s", line %d: %w`, r.name, r.text.lineAt(r.start), coded)
	located.Detail, located.Hint = coded.Detail, coded.Hint
	return located
}
