package hbase

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pghbase/internal/store"
)

var sparseColumns = []string{"f:a", "f:b", "f:c", "g:a", "g:b", "g:d"}

// sparseRow is a row's newest values by column.
type sparseRow struct {
	key   string
	cells map[string]string
}

type generator struct{ *rand.Rand }

func (g generator) text(n int) (text []byte) {
	for range n {
		text = append(text, "\x00a\xe9\xff"[g.IntN(4)])
	}
	return text
}

func (g generator) some(names []string, oneIn int) []string {
	return slices.DeleteFunc(slices.Clone(names), func(string) bool { return g.IntN(oneIn) > 0 })
}

func (g generator) filter(columns []store.Column, depth int) store.Filter {
	op := store.MatchOp(g.IntN(int(store.Regexp) + 1))
	switch kind := g.IntN(7); {
	case kind == 0 && depth > 0:
		return store.All{g.filter(columns, depth-1), g.filter(columns, depth-1)}
	case kind == 1 && depth > 0:
		return store.Any{g.filter(columns, depth-1), g.filter(columns, depth-1)}
	case kind == 2:
		masks := make(store.KeyMasks, 1+g.IntN(2))
		for i := range masks {
			masks[i] = store.KeyMask{Key: g.text(4), Free: []bool{g.IntN(2) == 0, g.IntN(2) == 0, g.IntN(2) == 0, g.IntN(2) == 0}}
		}
		return masks
	case kind == 3 || len(columns) == 0:
		return store.KeyFilter{Match: store.Match{Op: op, Value: g.text(1 + g.IntN(2))}}
	}
	return store.CellFilter{Column: columns[g.IntN(len(columns))], Match: store.Match{Op: op, Value: g.text(g.IntN(2))}, KeepMissing: g.IntN(2) == 0}
}

func (g generator) scan(table string) store.Scan {
	families := []string{"f", "g"}
	scan := store.Scan{
		Read:    store.Read{Table: table, Families: g.some(families, 5), Witness: g.some(families, 2), KeysOnly: g.IntN(5) == 0},
		Reverse: g.IntN(4) == 0, ReplyBytes: []int{0, 0, 2000}[g.IntN(3)], Ranges: []store.Range{{}},
	}
	for _, name := range g.some(sparseColumns, 3) {
		scan.Columns = append(scan.Columns, column(name))
	}
	if g.IntN(2) == 0 {
		bounds := [][]byte{nil, g.text(1), g.text(2), g.text(2), g.text(3), g.text(4), g.text(4)}
		slices.SortFunc(bounds, bytes.Compare)
		scan.Ranges = nil
		for pair := range slices.Chunk(append(slices.CompactFunc(bounds, bytes.Equal), nil), 2) {
			if len(pair) == 2 {
				scan.Ranges = append(scan.Ranges, store.Range{Start: pair[0], Stop: pair[1]})
			}
		}
	}
	if g.IntN(4) > 0 {
		scan.Filter = g.filter(scan.Columns, 2)
	}
	return scan
}

func matches(stored string, m store.Match) bool {
	order := strings.Compare(stored, string(m.Value))
	return [...]bool{order == 0, order != 0, order < 0, order <= 0, order > 0, order >= 0,
		strings.HasPrefix(stored, string(m.Value)), strings.Contains(stored, string(m.Value))}[m.Op]
}

func (r sparseRow) passes(filter store.Filter) bool {
	switch f := filter.(type) {
	case store.All:
		return !slices.ContainsFunc(f, func(part store.Filter) bool { return !r.passes(part) })
	case store.Any:
		return slices.ContainsFunc(f, r.passes)
	case store.KeyFilter:
		return matches(r.key, f.Match)
	case store.CellFilter:
		value, ok := r.cells[f.Family+":"+f.Qualifier]
		return ok && matches(value, f.Match) || !ok && f.KeepMissing
	case store.KeyMasks:
		return slices.ContainsFunc(f, func(mask store.KeyMask) bool {
			for i, free := range mask.Free {
				if !free && r.key[i] != mask.Key[i] {
					return false
				}
			}
			return true
		})
	}
	return true
}

func asks(read store.Read, name string) bool {
	return slices.Contains(read.Families, column(name).Family) || slices.Contains(read.Columns, column(name))
}

// expected returns the row as trim should leave it, or false if the scan skips it.
func (r sparseRow) expected(scan store.Scan) (string, bool) {
	words, appears := []string{r.key}, false
	for _, name := range sparseColumns {
		if value, ok := r.cells[name]; ok {
			words = append(words, name+"="+value)
			appears = appears || asks(scan.Read, name) || slices.Contains(scan.Witness, column(name).Family)
		}
	}
	inRange := slices.ContainsFunc(scan.Ranges, func(in store.Range) bool { return r.key >= string(in.Start) && below([]byte(r.key), in.Stop) })
	return trim(strings.Join(words, " "), scan.Read), appears && inRange && r.passes(sendable(scan.Filter, !scan.Reverse))
}

// trim removes from a shown row what a store is free to add or to leave out.
func trim(row string, read store.Read) string {
	words := strings.Split(row, " ")
	kept := words[:1]
	for _, cell := range words[1:] {
		if name, _, _ := strings.Cut(cell, "="); asks(read, name) && read.KeysOnly {
			kept = append(kept, name)
		} else if asks(read, name) {
			kept = append(kept, cell)
		}
	}
	return strings.Join(kept, " ")
}

// HBase must return exactly the rows that pass, however witnesses, ranges, masks
// and cell filters are combined, over old versions in files and new ones in memory.
func TestFiltersAgreeWithAModel(t *testing.T) {
	t.Parallel()
	g := generator{rand.New(rand.NewPCG(1, 2))}
	tb := newTable(t, open(t, Config{}), "a\xe9", "\xff")
	model := map[string]map[string]string{}
	for version := range int64(2) {
		tb.flush()
		batch := map[string]store.Mutation{}
		for range 200 {
			key := string(g.text(4))
			if model[key] == nil {
				model[key] = map[string]string{}
			}
			m := store.Mutation{Row: []byte(key), Changes: batch[key].Changes}
			for _, name := range g.some(sparseColumns, 5) {
				if !slices.ContainsFunc(m.Changes, func(c store.Change) bool { return c.Column == column(name) }) {
					model[key][name] = string(g.text(g.IntN(3)))
					m.Changes = append(m.Changes, store.Change{Column: column(name), Value: []byte(model[key][name]), Timestamp: 1 + version})
				}
			}
			batch[key] = m
		}
		tb.write(slices.Collect(maps.Values(batch))...)
	}
	for i := range 1500 {
		scan := g.scan(tb.name)
		var got, want []string
		for _, key := range slices.Sorted(maps.Keys(model)) {
			if row, ok := (sparseRow{key, model[key]}).expected(scan); ok {
				want = append(want, row)
			}
		}
		for _, row := range tb.scan(scan) {
			got = append(got, trim(row, scan.Read))
		}
		equal(t, fmt.Sprintf("scan %d, %+v", i, scan), got, want)
	}
}

func TestMaskWithoutWildcardsPassesOneKey(t *testing.T) {
	t.Parallel()
	tb := newTable(t, open(t, Config{}))
	rows := tb.fill(numbered(20), "f:a=1")
	scan := tb.everything()
	scan.Filter = store.KeyMasks{{Key: []byte("0012"), Free: make([]bool, 4)}}
	equal(t, "rows", tb.scan(scan), rows[12:13])
}

func TestWitnessCostsOneCellAFamily(t *testing.T) {
	t.Parallel()
	tb := newTable(t, open(t, Config{}))
	tb.write(puts("1", "f:a=1", "f:b=2", "f:c=3", "g:a=4"), puts("2", "g:a=5", "g:b=6"))
	scan := store.Scan{Read: store.Read{Table: tb.name, Witness: []string{"f", "g"}}, Ranges: []store.Range{{}}}
	equal(t, "alone", tb.scan(scan), []string{"1 f:a=1 g:a=4", "2 g:a=5"})
	scan.Columns = []store.Column{column("f:c")}
	equal(t, "with a column", tb.scan(scan), []string{"1 f:a=1 f:c=3", "2 g:a=5"})
	scan.Filter = store.CellFilter{Column: column("f:c"), Match: store.Match{Value: []byte("3")}}
	equal(t, "with a filter that needs the column", tb.scan(scan), []string{"1 f:c=3"})
}

func TestLargeUnwantedValuesStayOnTheServer(t *testing.T) {
	t.Parallel()
	tb := newTable(t, open(t, Config{}))
	value := strings.Repeat("x", 1000)
	tb.fill(numbered(3), "f:a="+value, "f:b=2")
	scan := store.Scan{Read: store.Read{Table: tb.name, Witness: []string{"f"}, KeysOnly: true}, Ranges: []store.Range{{}}, ReplyBytes: 500}
	equal(t, "rows", tb.scan(scan), []string{"0000 f:a=" + value, "0001 f:a=", "0002 f:a="})
}
