package catalog

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"strconv"

	"pghbase/internal/pgerr"
	"pghbase/internal/store"
)

// storage keeps the whole catalog in one row, so that one conditional write
// changes it. The version cell is unique to each write, and small enough to poll.
type storage struct {
	store store.Store
	table string
}

// format is the version of the stored form.
const format = 1

var (
	catalogRow  = []byte("catalog")
	versionCell = store.Column{Family: "v", Qualifier: "version"}
	formatCell  = store.Column{Family: "c", Qualifier: "format"}
	bodyCell    = store.Column{Family: "c", Qualifier: "body"}
)

func newStorage(s store.Store, namespace string) storage { return storage{s, namespace + ":catalog"} }

func (s storage) create(ctx context.Context) error {
	_, err := s.store.DescribeTable(ctx, s.table)
	if pgerr.Is(err, pgerr.FDWTableNotFound) {
		families := []store.Family{{Name: bodyCell.Family}, {Name: versionCell.Family}}
		err = s.store.CreateTable(ctx, store.Table{Name: s.table, Families: families}, nil)
	}
	if pgerr.Is(err, pgerr.DuplicateTable) {
		return nil
	}
	return err
}

// load returns the stored catalog, which is known itself if that is still current.
func (s storage) load(ctx context.Context, known *Snapshot) (*Snapshot, error) {
	cells, err := s.get(ctx, versionCell)
	if err != nil || cells[versionCell] == known.version {
		return known, err
	}
	if cells, err = s.get(ctx, versionCell, formatCell, bodyCell); err != nil {
		return nil, err
	}
	if cells[formatCell] != strconv.Itoa(format) {
		return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState,
			"the catalog in table %q has format %q, but this pghbase reads format %d", s.table, cells[formatCell], format).
			WithHint("Run the version of pghbase that wrote it, or use another --namespace.")
	}
	snapshot := &Snapshot{version: cells[versionCell]}
	if err := json.Unmarshal([]byte(cells[bodyCell]), &snapshot.contents); err != nil {
		return nil, pgerr.New(pgerr.DataCorrupted, "the catalog in table %q is damaged: %w", s.table, err)
	}
	return snapshot, nil
}

func (s storage) get(ctx context.Context, columns ...store.Column) (map[store.Column]string, error) {
	block, err := s.store.Get(ctx, store.Read{Table: s.table, Columns: columns}, [][]byte{catalogRow})
	if err != nil {
		return nil, err
	}
	defer block.Release()
	cells := map[store.Column]string{}
	var c store.Cell
	for row := block.Row(0); len(row) > 0; {
		row = row.Next(&c)
		cells[store.Column{Family: string(c.Family), Qualifier: string(c.Qualifier)}] = string(c.Value)
	}
	return cells, nil
}

// replace stores next and gives it a version, unless old is no longer current.
func (s storage) replace(ctx context.Context, old, next *Snapshot) (replaced bool, err error) {
	body, err := json.Marshal(next.contents)
	if err != nil {
		return false, err
	}
	if limit := store.MaxCellBytes - store.MaxKeyBytes; len(body) > limit {
		return false, pgerr.New(pgerr.ProgramLimitExceeded, "the catalog would take %d bytes, and the limit is %d", len(body), limit)
	}
	next.version = rand.Text()
	outcomes, err := s.store.Write(ctx, s.table, []store.Mutation{{
		Row: catalogRow,
		If:  []store.Condition{{Column: versionCell, Value: []byte(old.version)}},
		Changes: []store.Change{
			{Column: versionCell, Value: []byte(next.version)},
			{Column: formatCell, Value: []byte(strconv.Itoa(format))},
			{Column: bodyCell, Value: body},
		},
	}})
	if outcomes[0] != store.Unknown {
		return outcomes[0] == store.Applied, err
	}
	if cells, _ := s.get(ctx, versionCell); cells[versionCell] == next.version {
		return true, nil
	}
	return false, pgerr.New(pgerr.StatementCompletionUnknown, "the catalog may or may not have been changed: %w", err)
}
