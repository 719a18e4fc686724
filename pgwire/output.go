package pgwire

import (
	"encoding/binary"
	"fmt"
	"io"
	"sync"

	"github.com/jackc/pgx/v5/pgproto3"
)

// flushBytes is how much output is gathered before it is written unasked.
const flushBytes = 64 << 10

type buffer [flushBytes + flushBytes/4]byte

// Buffers are shared, so that an idle connection holds none.
var buffers = sync.Pool{New: func() any { return new(buffer) }}

// output gathers messages for a client. It only ever holds whole ones: an encoder
// appends to what begin returns and hands the result to commit, so that a panic
// in between leaves nothing half written.
type output struct {
	w       io.Writer
	pooled  *buffer
	pending []byte
	// err is the first failure, after which nothing is written.
	err error
}

func (o *output) begin() []byte {
	if o.pooled == nil {
		o.pooled = buffers.Get().(*buffer)
		o.pending = o.pooled[:0]
	}
	return o.pending
}

func (o *output) commit(messages []byte) {
	o.pending = messages
	if len(messages) >= flushBytes {
		o.flush()
	}
}

// encoded commits the result of a message's Encode.
func (o *output) encoded(messages []byte, err error) {
	if err != nil {
		o.err = fmt.Errorf("encoding a message: %w", err)
		return
	}
	o.commit(messages)
}

func (o *output) send(m pgproto3.BackendMessage) { o.encoded(m.Encode(o.begin())) }

func (o *output) flush() {
	if o.pooled == nil {
		return
	}
	if o.err == nil && len(o.pending) > 0 {
		_, o.err = o.w.Write(o.pending)
	}
	buffers.Put(o.pooled)
	o.pooled, o.pending = nil, nil
}

// beginMessage appends a header, and returns where endMessage must put the length.
func beginMessage(dst []byte, kind byte) ([]byte, int) {
	return append(dst, kind, 0, 0, 0, 0), len(dst) + 1
}

func endMessage(dst []byte, at int) []byte {
	binary.BigEndian.PutUint32(dst[at:], uint32(len(dst)-at))
	return dst
}
