package txn

import (
	"context"
	"encoding/binary"

	"pghbase/internal/store"
)

// snapshot is the state row at one moment. It never changes.
type snapshot struct {
	counter, epoch int64
	// clock is the store's time of the latest heartbeat, in milliseconds. Only expiry uses it.
	clock   int64
	records []*record
}

func decodeSnapshot(row store.Row) (s *snapshot, err error) {
	s = new(snapshot)
	var cell store.Cell
	for len(row) > 0 {
		row = row.Next(&cell)
		switch name := string(cell.Qualifier); {
		case name == clockCell.Qualifier && string(cell.Value) == string(clockValue):
			s.clock = cell.Timestamp
		case name == counterCell.Qualifier && len(cell.Value) == 8:
			s.counter = int64(binary.BigEndian.Uint64(cell.Value))
		case name == epochCell.Qualifier && len(cell.Value) == 8:
			s.epoch = int64(binary.BigEndian.Uint64(cell.Value))
		case len(name) > 0 && name[0] == recordPrefix:
			r, err := decodeRecord(cell.Value)
			if err != nil {
				return nil, err
			}
			s.records = append(s.records, r)
		default:
			return nil, unreadable("the state of transactions")
		}
	}
	return s, nil
}

// record returns a gateway's record, or nil if it is not in the state row.
func (s *snapshot) record(gateway int64) *record {
	for _, r := range s.records {
		if r.gateway == gateway {
			return r
		}
	}
	return nil
}

// judge tells the status of versions in one snapshot, for one goroutine.
type judge struct {
	*snapshot
	state *state
	// Neighbouring keys often have one writer.
	last       id
	lastStatus status
}

// status holds only for a version that was read after the snapshot was taken.
// One read before it may have been withdrawn by a transaction that then committed.
func (j *judge) status(ctx context.Context, v *Version) (status, error) {
	// This also covers a gateway that began after the snapshot and is archived by now.
	if v.Stamp > j.counter {
		return unfinished, nil
	}
	if v.writer != j.last {
		r, err := j.state.recordIn(ctx, j.snapshot, v.writer.gateway)
		if err != nil {
			return unfinished, err
		}
		j.last, j.lastStatus = v.writer, r.status(v.writer.serial)
	}
	return j.lastStatus, nil
}
