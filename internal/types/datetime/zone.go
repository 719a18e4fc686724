package datetime

import (
	"sync"
	"time"
)

// Zone converts between UTC and the wall clock of a place. Its zero value is UTC.
type Zone struct {
	// fixed is the offset in seconds east of a zone that never changes it.
	fixed int64
	// changes is nil for such a zone.
	changes  *history
	location *time.Location
}

// history lists a zone's offsets over the years in which most timestamps lie,
// because package time works out each recent one from a rule in text.
type history struct {
	location *time.Location
	// only, if set, leaves out the periods that have another abbreviation.
	only string
	once sync.Once
	// offsets[i] holds from starts[i] on. Both are in seconds, and starts count from 2000.
	starts, offsets []int64
}

const (
	historyStart = UnixEpoch / Second
	historyEnd   = 36525 * Day / Second
)

// noHistory leaves every question to package time.
var noHistory history

// ZoneOf returns the zone of a location, where nil means UTC. It is cheap.
func ZoneOf(location *time.Location) Zone {
	if location == nil || location == time.UTC {
		return Zone{}
	}
	t := time.Unix(0, 0).In(location)
	if start, end := t.ZoneBounds(); start.IsZero() && end.IsZero() {
		_, offset := t.Zone()
		return Zone{fixed: int64(offset), location: location}
	}
	if h, ok := loaded.Load(location.String()); ok && h.(*history).location == location {
		return h.(*history).zone()
	}
	return Zone{changes: &noHistory, location: location}
}

// FixedZone is the zone that is always some seconds east of UTC.
func FixedZone(offset int64) Zone { return Zone{fixed: offset} }

func (h *history) zone() Zone {
	h.once.Do(h.fill)
	return Zone{changes: h, location: h.location}
}

func (h *history) fill() {
	for at := int64(historyStart); at < historyEnd; {
		t := timeAt(at, h.location)
		name, offset := t.Zone()
		if len(h.offsets) == 0 || (h.offsets[len(h.offsets)-1] != int64(offset) && (h.only == "" || h.only == name)) {
			h.starts, h.offsets = append(h.starts, at), append(h.offsets, int64(offset))
		}
		_, end := t.ZoneBounds()
		if end.IsZero() {
			return
		}
		// On the last day of a leap year, the end that package time gives has passed already.
		at = max(FromTime(end)/Second, at+Hour/Second)
	}
}

func timeAt(seconds int64, location *time.Location) time.Time {
	return time.Unix(seconds-UnixEpoch/Second, 0).In(location)
}

// Offset is how many seconds the zone is east of UTC at an instant.
func (z Zone) Offset(ts int64) int64 {
	if z.changes == nil {
		return z.fixed
	}
	return z.offsetAt(FloorDiv(ts, Second))
}

func (z Zone) offsetAt(seconds int64) int64 {
	starts := z.changes.starts
	if len(starts) == 0 || seconds < historyStart || seconds >= historyEnd {
		_, offset := timeAt(seconds, z.location).Zone()
		return int64(offset)
	}
	i := 0
	for n := len(starts); n > 1; n -= n / 2 {
		if starts[i+n/2] <= seconds {
			i += n / 2
		}
	}
	return z.changes.offsets[i]
}

// WallOffset is the offset by which a wall-clock time is read. As in PostgreSQL,
// a time that a change skips has the offset from before the change, and a time
// that it repeats has the one from after.
func (z Zone) WallOffset(wall int64) int64 {
	if z.changes == nil {
		return z.fixed
	}
	seconds := FloorDiv(wall, Second)
	before, after := z.offsetAt(seconds-Day/Second), z.offsetAt(seconds+Day/Second)
	if before == after || z.offsetAt(seconds-after) == after {
		return after
	}
	return before
}

// Wall returns what the zone's clocks show at a finite instant. That may be some hours out of range.
func (z Zone) Wall(ts int64) int64 { return ts + z.Offset(ts)*Second }

// ToWall converts a timestamptz to a timestamp.
func (z Zone) ToWall(ts int64) (int64, error) {
	if IsInfinite(ts) {
		return ts, nil
	}
	return Checked(z.Wall(ts))
}

// FromWall converts a timestamp to a timestamptz.
func (z Zone) FromWall(wall int64) (int64, error) {
	if IsInfinite(wall) {
		return wall, nil
	}
	return Checked(wall - z.WallOffset(wall)*Second)
}

// Abbreviation is the zone's short name at an instant, such as CEST.
func (z Zone) Abbreviation(ts int64) string {
	if z.location == nil {
		return "UTC"
	}
	name, _ := timeAt(FloorDiv(ts, Second), z.location).Zone()
	return name
}
