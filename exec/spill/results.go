package spill

import (
	"maps"
	"runtime"
	"sync"
	"weak"

	"pghbase/internal/vector"
)

// Results charges a share for the vectors in which a statement's functions have built large
// values. Those cannot spill, and a few calls of repeat could otherwise take any amount.
// It is safe for concurrent use.
type Results struct {
	Holding

	mu      sync.Mutex
	charges map[weak.Pointer[vector.Vector]]charge
	// swept is what was held after the last look for what has been freed.
	swept int64
}

type charge struct {
	size int64
	// constant is the value of a vector of one row, which may be kept without it.
	constant weak.Pointer[byte]
}

// Charge notes the size that a vector has grown to.
func (r *Results) Charge(v *vector.Vector) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	key, now := weak.Make(v), charge{size: int64(v.Footprint())}
	if len(v.Bytes) == 1 && len(v.Bytes[0]) > 0 {
		now.constant = weak.Make(&v.Bytes[0][0])
	}
	if r.held > 2*r.swept {
		r.forgetFreed()
	}
	more := now.size - r.charges[key].size
	err := r.Hold(r.held + more)
	if err != nil {
		runtime.GC()
		r.forgetFreed()
		err = r.Hold(r.held + more)
	}
	if err != nil {
		return err
	}
	if r.charges == nil {
		r.charges = map[weak.Pointer[vector.Vector]]charge{}
	}
	r.charges[key] = now
	return nil
}

// forgetFreed is for a subquery that runs many times, with new vectors each time. Nothing closes a vector, so only the collector can tell.
func (r *Results) forgetFreed() {
	r.swept = r.held
	maps.DeleteFunc(r.charges, func(v weak.Pointer[vector.Vector], c charge) bool {
		freed := v.Value() == nil && c.constant.Value() == nil
		if freed {
			r.swept -= c.size
		}
		return freed
	})
	_ = r.Hold(r.swept) // giving back cannot fail
}

// Release gives everything back, once no function is running.
func (r *Results) Release() {
	r.Holding.Release()
	r.charges, r.swept = nil, 0
}
