package txn

import "slices"

// record is what a gateway says of itself in the state row.
type record struct {
	// origin is the first id that the gateway had.
	gateway, origin int64
	dead            bool
	beats           int64
	// serial is the last one issued.
	serial uint64
	// pin is the oldest that the gateway holds. busyPin leaves out the transactions
	// that have written nothing and are at a barrier of their own.
	pin, busyPin int64
	// epoch is the newest that the gateway has seen.
	epoch         int64
	open, aborted []uint64
	waits         []wait
}

// wait is a transaction's place in the queue for a key, or at a barrier.
type wait struct {
	who, rival id
	// key is an odd hash, or atBarrier. A collision only makes someone wait their turn needlessly.
	key uint64
	// since is the stamp of the first attempt that failed, or of the barrier.
	since int64
	// pin is the transaction's own, by which it may hold up a barrier.
	pin int64
}

const atBarrier = 0

// status is what has become of a transaction.
type status uint8

const (
	unfinished status = iota
	committed
	aborted
)

func (r *record) status(serial uint64) status {
	switch {
	case slices.Contains(r.aborted, serial):
		return aborted
	case serial <= r.serial && !slices.Contains(r.open, serial):
		return committed
	case r.dead:
		return aborted
	}
	return unfinished
}

// timestamp puts each form of a record above the one before, whatever the store's clock does.
func (r *record) timestamp() int64 {
	if r.dead {
		return 2*r.beats + 2
	}
	return 2*r.beats + 1
}

func (r *record) encode() []byte {
	first := byte(format << 4)
	if r.dead {
		first |= deletedFlag
	}
	b := appendNumbers(append(make([]byte, 0, 64), first),
		uint64(r.gateway), uint64(r.origin), uint64(r.beats), r.serial, uint64(r.pin), uint64(r.busyPin), uint64(r.epoch))
	for _, serials := range [...][]uint64{r.open, r.aborted} {
		b = appendNumbers(appendNumbers(b, uint64(len(serials))), serials...)
	}
	b = appendNumbers(b, uint64(len(r.waits)))
	for _, w := range r.waits {
		b = appendNumbers(b, w.who.serial, uint64(w.rival.gateway), w.rival.serial, w.key, uint64(w.since), uint64(w.pin))
	}
	return b
}

func decodeRecord(stored []byte) (*record, error) {
	if len(stored) == 0 || stored[0]&^deletedFlag != format<<4 {
		return nil, unreadable("a gateway's record")
	}
	d := decoder{rest: stored[1:]}
	r := &record{dead: stored[0]&deletedFlag != 0,
		gateway: d.int(), origin: d.int(), beats: d.int(), serial: d.uint(), pin: d.int(), busyPin: d.int(), epoch: d.int()}
	for _, serials := range [...]*[]uint64{&r.open, &r.aborted} {
		for range d.count() {
			*serials = append(*serials, d.uint())
		}
	}
	for range d.count() {
		r.waits = append(r.waits, wait{who: id{r.gateway, d.uint()}, rival: id{d.int(), d.uint()}, key: d.uint(), since: d.int(), pin: d.int()})
	}
	if d.failed || len(d.rest) > 0 {
		return nil, unreadable("a gateway's record")
	}
	return r, nil
}
