package pgwire

import (
	"encoding/binary"
	"strconv"

	"github.com/jackc/pgx/v5/pgproto3"

	"pghbase/internal/session"
	"pghbase/internal/vector"
)

// nullLength stands where the length of a value would.
const nullLength = 0xFFFFFFFF

// Describe is written by hand because some drivers ask with every execution, and
// pgproto3's message would cost an allocation for each column.
func (c *conn) Describe(columns []session.Column) {
	if columns == nil {
		c.out.send(&pgproto3.NoData{})
		return
	}
	dst, at := beginMessage(c.out.begin(), 'T')
	dst = binary.BigEndian.AppendUint16(dst, uint16(len(columns)))
	for _, column := range columns {
		dst = append(append(dst, column.Name...), 0)
		dst = binary.BigEndian.AppendUint32(dst, column.Table)
		dst = binary.BigEndian.AppendUint16(dst, uint16(column.Number))
		dst = binary.BigEndian.AppendUint32(dst, uint32(column.Type.OID))
		dst = binary.BigEndian.AppendUint16(dst, uint16(column.Type.OID.Size()))
		dst = binary.BigEndian.AppendUint32(dst, uint32(column.Type.Mod-1))
		dst = binary.BigEndian.AppendUint16(dst, uint16(column.Format))
	}
	c.out.commit(endMessage(dst, at))
}

func (c *conn) Rows(columns []session.Column, vectors []*vector.Vector, sel []int32) error {
	for _, position := range sel {
		c.out.commit(appendDataRow(c.out.begin(), columns, vectors, int(position)))
	}
	return c.writeError()
}

func appendDataRow(dst []byte, columns []session.Column, vectors []*vector.Vector, position int) []byte {
	dst, at := beginMessage(dst, 'D')
	dst = binary.BigEndian.AppendUint16(dst, uint16(len(columns)))
	for i := range columns {
		v, format := vectors[i], columns[i].Append
		switch {
		case v.Nulls[position]:
			dst = binary.BigEndian.AppendUint32(dst, nullLength)
		case format == nil:
			value := v.Bytes[position]
			dst = append(binary.BigEndian.AppendUint32(dst, uint32(len(value))), value...)
		default:
			start := len(dst) + 4
			dst = format(append(dst, 0, 0, 0, 0), v.Get(position))
			binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
		}
	}
	return endMessage(dst, at)
}

func (c *conn) Complete(tag session.Tag) {
	if tag.Command == "" {
		c.out.send(&pgproto3.EmptyQueryResponse{})
		return
	}
	dst, at := beginMessage(c.out.begin(), 'C')
	dst = append(dst, tag.Command...)
	if tag.Counted {
		dst = strconv.AppendInt(append(dst, ' '), tag.Rows, 10)
	}
	c.out.commit(endMessage(append(dst, 0), at))
}

// writeError tells a statement that its output is going nowhere.
func (c *conn) writeError() error {
	if c.out.err != nil {
		return errClientGone
	}
	return nil
}
