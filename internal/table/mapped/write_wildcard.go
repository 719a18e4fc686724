package mapped

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pghbase/internal/codec"
	"pghbase/internal/pgerr"
	"pghbase/internal/store"
	"pghbase/internal/table"
	"pghbase/internal/types"
	"pghbase/internal/types/jsonb"
)

// assignWildcard makes a row's cells those of an object. It puts the members that
// differ and deletes those that are gone, but never a cell with a column of its own.
func (w *writer) assignWildcard(edit *table.Edit, ordinal int, i int32, row store.Row) error {
	c := &w.columns[ordinal]
	wanted, err := c.membersOf(edit.Values[ordinal].Get(int(i)))
	if err != nil {
		return prefixed(err, "column %q of foreign table %q", c.name, w.def.Name)
	}
	// What was worked out from the old object says nothing of a cell that came after it was read.
	if edit.Kind == table.Update && slices.Contains(w.request.Reads, ordinal) {
		row = edit.Tokens.Bytes[i]
	}
	var changes []store.Change
	for cell, stored := range cellsOf(row) {
		value, kept := wanted[cell.Qualifier]
		switch _, owned := c.owners[cell.Qualifier]; {
		case !c.shows(cell, stored):
		case kept && w.object.reads(c, stored, value):
			delete(wanted, cell.Qualifier)
		case kept || owned:
		case w.noDeletes:
			return w.promiseBroken(fmt.Sprintf("remove cell %q from", CellName(cell)))
		default:
			changes = append(changes, store.Change{Kind: store.DeleteColumn, Column: cell})
		}
	}
	for _, qualifier := range slices.Sorted(maps.Keys(wanted)) {
		put := store.Change{Column: store.Column{Family: c.cell.Family, Qualifier: qualifier}}
		if put.Value, err = c.encodeMember(put.Column, wanted[qualifier]); err == nil {
			if owner, owned := c.owners[qualifier]; !owned {
				changes = append(changes, put)
			} else if c.unmapped || !w.gives(edit, owner, i, put.Value) {
				err = pgerr.New(pgerr.InvalidParameterValue, "it is written through column %q", w.columns[owner].name)
			}
		}
		if err != nil {
			return prefixed(err, "cannot write cell %q as a member of column %q of foreign table %q", CellName(put.Column), c.name, w.def.Name)
		}
	}
	// In order, each takes its place near the end of the entry's list.
	slices.SortFunc(changes, func(a, b store.Change) int { return compareColumns(a.Column, b.Column) })
	for _, change := range changes {
		w.entry.set(change)
	}
	return nil
}

// membersOf returns an object's values by qualifier. NULL has none.
func (c *column) membersOf(d types.Datum) (map[string]jsonb.Value, error) {
	if d.Null {
		return nil, nil
	}
	object := jsonb.Value(d.Bytes)
	if object.Kind() != jsonb.Object {
		return nil, pgerr.New(pgerr.InvalidParameterValue, "expected a JSON object, found a JSON %s", object.Kind())
	}
	values := make(map[string]jsonb.Value, object.Len())
	for i := range object.Len() {
		key, value := object.Member(i)
		qualifier := string(key)
		if c.hexKeys {
			raw, _ := hex.DecodeString(strings.TrimPrefix(qualifier, hexPrefix))
			if hexPrefix+hex.EncodeToString(raw) != qualifier {
				return nil, pgerr.New(pgerr.InvalidParameterValue, `key %s is not \x and hexadecimal digits in lower case`, codec.Quote(key))
			}
			qualifier = string(raw)
		}
		if !strings.HasPrefix(qualifier, c.cell.Qualifier) {
			return nil, pgerr.New(pgerr.InvalidParameterValue, "key %s is not among the cells %q", codec.Quote(key), c.cellName())
		}
		values[qualifier] = value
	}
	return values, nil
}

// reads reports whether a cell's bytes are read as a value.
func (b *objectBuilder) reads(c *column, stored []byte, value jsonb.Value) bool {
	b.Reset(b.spare[:0])
	err := b.addValue(c, stored)
	b.spare, _ = b.Finish() // a value past the limit is empty, and so differs
	return err == nil && bytes.Equal(b.spare, value)
}

// encodeMember returns the bytes of a cell, which must read back as the same kind of JSON value.
func (c *column) encodeMember(cell store.Column, value jsonb.Value) ([]byte, error) {
	text, kind := value.Payload(), value.Kind()
	if kind != jsonb.String {
		text = jsonb.AppendText(nil, value)
	}
	var fits bool
	switch c.valueType.OID {
	case types.Text, types.Bytea:
		fits = kind == jsonb.String
	case types.Bool:
		fits = kind == jsonb.True || kind == jsonb.False
	default:
		fits = kind == jsonb.Number || kind == jsonb.String && bytes.ContainsAny(text, "NI")
	}
	if !fits {
		return nil, pgerr.New(pgerr.InvalidParameterValue, "a JSON %s is no value of type %s", kind, c.valueType).
			WithHint("Text is written as a JSON string. To delete a cell, leave its key out.")
	}
	d, _, err := types.TextParser(c.valueType, nil)(nil, text)
	if err != nil {
		return nil, err
	}
	stored, err := c.codec.Encode([]byte{}, d)
	if err == nil && IsMarker(cell.Qualifier, stored) {
		err = pgerr.New(pgerr.InvalidParameterValue, "it would be taken for the marker of an empty row")
	}
	return stored, err
}

// gives reports whether an edit sets a column to what some bytes would read as.
func (w *writer) gives(edit *table.Edit, ordinal int, i int32, stored []byte) bool {
	if edit.Values[ordinal] == nil {
		return false
	}
	given := edit.Values[ordinal].Get(int(i))
	read, _, err := w.columns[ordinal].codec.Decode(nil, stored)
	if err != nil || read.Null || given.Null {
		return err == nil && read.Null == given.Null
	}
	return read.Int == given.Int && read.Float == given.Float && bytes.Equal(read.Bytes, given.Bytes)
}
