// Package files is the tables of SERVER files: a file, a folder or a glob under
// one root directory. No path or link leads outside the root. Files, and pieces
// of large ones, are read in parallel; package format makes the rows.
package files

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pghbase/catalog"
	"pghbase/internal/format"
	"pghbase/internal/pgerr"
	"pghbase/internal/table"
)

// Table implements table.Source.
type Table struct {
	def    *catalog.Table
	root   *os.Root
	path   string
	format *format.File
	// pieceBytes is how much of a large file one reader takes at a time.
	pieceBytes int64
}

var _ table.Source = (*Table)(nil)

// Open checks a definition, with no I/O. Root is nil if SQL may read no files;
// the table can then be described and dropped, but not read.
func Open(def *catalog.Table, root *os.Root) (*Table, error) {
	if len(def.Key) > 0 {
		return nil, pgerr.Unsupported("a primary key on a file table")
	}
	if err := checkNames(def.Options, append([]string{"path"}, format.FileOptions...)); err != nil {
		return nil, err
	}
	columns := make([]format.FileColumn, len(def.Columns))
	for i, c := range def.Columns {
		if err := checkNames(c.Options, []string{"format"}); err != nil {
			return nil, err
		}
		columns[i] = format.FileColumn{Column: format.Column{Name: c.Name, Type: c.Type}, NotNull: c.NotNull, Template: c.Options["format"]}
	}
	if err := checkPath(def.Options["path"]); err != nil {
		return nil, err
	}
	file, err := format.NewFile(columns, def.Options)
	if err != nil {
		return nil, err
	}
	return &Table{def: def, root: root, path: path.Clean(def.Options["path"]), format: file, pieceBytes: 4 << 20}, nil
}

func checkNames(options map[string]string, valid []string) error {
	for _, name := range slices.Sorted(maps.Keys(options)) {
		if !slices.Contains(valid, name) {
			return pgerr.New(pgerr.FDWInvalidOptionName, `invalid option "%s"`, name).
				WithHint("Valid options in this context are: %s", strings.Join(valid, ", "))
		}
	}
	return nil
}

func checkPath(name string) error {
	const hint = "Name a file, a folder or a glob, relative to the directory that --files names."
	if name == "" {
		return pgerr.New(pgerr.FDWOptionNameNotFound, `option "path" is required`).WithHint(hint)
	} else if !filepath.IsLocal(name) {
		return pgerr.New(pgerr.InsufficientPrivilege, `path "%s" must stay inside the files directory`, name).WithHint(hint)
	}
	return nil
}

// Check reports why the table's files cannot be found, for CREATE FOREIGN TABLE.
func (t *Table) Check() error {
	_, err := t.list()
	return err
}

// Def implements table.Source.
func (t *Table) Def() *catalog.Table { return t.def }

// Orders implements table.Source. Files promise no order.
func (t *Table) Orders([]table.SortColumn, []int) bool { return false }
