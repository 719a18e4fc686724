package mapped

import (
	"time"

	"pghbase/internal/codec"
	"pghbase/internal/pgerr"
	"pghbase/internal/ranges"
	"pghbase/internal/store"
	"pghbase/internal/types"
	"pghbase/internal/types/datetime"
)

// stampOption makes a column the time at which a cell, or the newest of many, was written.
const stampOption = "cell_timestamp"

func (c *column) locateStamp(given *options, t types.Type) error {
	if c.stamp, c.wildcard = true, true; given.values[stampOption] != "*" {
		c.cell, c.wildcard = given.cell(stampOption)
	}
	if t.OID != types.Timestamptz && t.OID != types.Timestamp && t.OID != types.Int8 || t.Mod != 0 {
		given.invalid(stampOption, "The column must be of type timestamptz, timestamp (in UTC) or bigint (milliseconds).")
	}
	if len(given.values) > 1 {
		given.invalid(stampOption, "Such a column takes no other option.")
	}
	return given.err
}

// Stamped reports whether a column is a cell's timestamp.
func (t *Table) Stamped(ordinal int) bool { return t.columns[ordinal].stamp }

// TimeOf converts a cell's timestamp, which a writer may have set to any number.
func TimeOf(millis int64) (timestamptz int64, ok bool) {
	const last = 9e15
	return types.FromTime(time.UnixMilli(min(millis, last))), millis <= last
}

// MillisOf returns the millisecond since 1970 in which a time lies.
func MillisOf(timestamptz int64) int64 {
	return datetime.FloorDiv(timestamptz, 1000) - types.FromTime(time.UnixMilli(0))/1000
}

func (d *decoder) decodeStamp(out *output, i int, row store.Row) error {
	var cell store.Cell
	newest := int64(-1)
	for rest := row; len(rest) > 0; {
		if rest = rest.Next(&cell); out.covers(columnOf(&cell)) {
			newest = max(newest, cell.Timestamp)
		}
	}
	v := d.batch.Cols[out.position]
	switch at, ok := TimeOf(newest); {
	case newest < 0 || !ok && out.lenient:
		v.SetNull(i)
	case v.Type.OID == types.Int8:
		v.Ints[i] = newest
	case ok:
		v.Ints[i] = at
	default:
		return pgerr.New(pgerr.DatetimeFieldOverflow, "timestamp %d of cell %q is out of range, in row %s", newest, out.cellName(), codec.Quote(row.Key())).
			WithHint("Declare column %q of foreign table %q as bigint.", out.name, d.t.def.Name)
	}
	return nil
}

// earliest returns a timestamp column that the boxes bound from below, and that bound in
// milliseconds, or 0. A bound from above is of no use: a time range would then find an
// older version of a cell that has since been written again.
func (t *Table) earliest(boxes []ranges.Box, p *projection) (stamp *column, from int64) {
	if p.stamps == nil || len(boxes) == 0 {
		return nil, 0
	}
	hull := ranges.Hull(boxes)
	for _, out := range p.stamps {
		set := hull[out.position]
		if set == nil || set.Null || len(set.Intervals) == 0 {
			continue
		}
		first, _ := set.Intervals[0].Ints()
		if t.def.Columns[out.ordinal].Type.OID != types.Int8 {
			first = MillisOf(first)
		}
		if first > from {
			stamp, from = out.column, first
		}
	}
	return stamp, from
}

// watching returns a read of the cells whose newest timestamp a column is.
func (t *Table) watching(stamp *column) store.Read {
	switch {
	case !stamp.wildcard:
		return store.Read{Table: t.name, Columns: []store.Column{stamp.cell}}
	case stamp.cell.Family == "":
		return store.Read{Table: t.name, Families: t.families}
	}
	return store.Read{Table: t.name, Families: []string{stamp.cell.Family}}
}

// needsOnly reports whether a row's newest cell among those of a timestamp column is all that a projection needs.
func (p *projection) needsOnly(stamp *column) bool {
	for _, outputs := range [][]output{p.cells, p.stamps} {
		for _, out := range outputs {
			if out.cell != stamp.cell || out.wildcard != stamp.wildcard {
				return false
			}
		}
	}
	return p.wildcards == nil && p.tokens == nil
}
