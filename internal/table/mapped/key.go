package mapped

import (
	"bytes"
	"crypto/md5"
	"hash/crc32"

	"pghbase/internal/codec"
	"pghbase/internal/keyrange"
	"pghbase/internal/pgerr"
	"pghbase/internal/store"
	"pghbase/internal/types"
)

var saltHashes = map[string]func([]byte) uint32{
	"java":  javaHash,
	"crc32": crc32.ChecksumIEEE,
	"md5":   func(b []byte) uint32 { return uint32(md5.Sum(b)[0]) },
}

// javaHash is the magnitude of Arrays.hashCode.
func javaHash(b []byte) uint32 {
	h := int32(1)
	for _, c := range b {
		h = 31*h + int32(int8(c))
	}
	if h < 0 {
		return -uint32(h)
	}
	return uint32(h)
}

// layOutKey describes the key's fields, once their columns have codecs.
func (t *Table) layOutKey() error {
	t.layout.Fields = make([]keyrange.Field, len(t.def.Key))
	for i, ordinal := range t.def.Key {
		c, field := &t.columns[ordinal], &t.layout.Fields[i]
		field.Width = c.codec.Width
		if separator := c.codec.Separator; len(separator) > 0 {
			field.Pattern = "(?>.*?" + keyrange.Literal(separator) + ")"
			field.Length = func(rest []byte) int {
				if at := bytes.Index(rest, separator); at >= 0 {
					return at + len(separator)
				}
				return -1
			}
		} else if field.Width == 0 && i < len(t.def.Key)-1 {
			return pgerr.New(pgerr.FDWOptionNameNotFound, "nothing says where column %q ends in the row key", c.name).
				WithHint(`Give the column the option "width", or the table the option "key_separator".`)
		}
	}
	return nil
}

// appendKey appends the row key of a row whose values are given by ordinal.
func (t *Table) appendKey(dst []byte, row []types.Datum) ([]byte, error) {
	at := len(dst)
	if t.layout.Buckets > 0 {
		if t.layout.Hash == nil {
			return dst, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "cannot make a row key for foreign table %q, whose salt is unknown", t.def.Name).
				WithHint(`Give the table the option "salt_hash".`)
		}
		dst = append(dst, 0)
	}
	for _, ordinal := range t.def.Key {
		var err error
		if dst, err = t.appendCell(dst, ordinal, row[ordinal]); err != nil {
			return dst[:at], err
		}
	}
	switch key := dst[at:]; {
	case len(key) == 0:
		return dst, pgerr.New(pgerr.InvalidParameterValue, "a row key of foreign table %q cannot be empty", t.def.Name)
	case len(key) > store.MaxKeyBytes:
		return dst[:at], pgerr.New(pgerr.ProgramLimitExceeded, "row key size %d exceeds maximum %d for foreign table %q", len(key), store.MaxKeyBytes, t.def.Name)
	case t.layout.Buckets > 0:
		key[0] = t.layout.Bucket(key[1:])
	}
	return dst, nil
}

var (
	errKeyShape = pgerr.New(pgerr.InvalidBinaryRepresentation, "the row key ends too soon").
			WithHint(`Check the options "width" and "key_separator".`)
	errSalt = pgerr.New(pgerr.InvalidBinaryRepresentation, "the salt is not that of any bucket").
		WithHint(`Check the option "salt_buckets".`)
)

// splitKey sets each of parts to the stored value of the key's field in that
// place, without its separator.
func (t *Table) splitKey(parts [][]byte, key []byte) error {
	rest := key[t.layout.SaltSize():]
	if t.layout.Buckets > 0 && int(key[0]) >= t.layout.Buckets {
		return t.undecodable(errSalt, key, t.def.Key[0], key[:1])
	}
	for i := range parts {
		ordinal, n := t.def.Key[i], len(rest)
		if i < len(t.def.Key)-1 {
			if n = t.layout.Fields[i].Measure(rest); n < 0 {
				return t.undecodable(errKeyShape, key, ordinal, rest)
			}
		}
		end := n - len(t.columns[ordinal].codec.Separator)
		parts[i], rest = rest[:end:end], rest[n:]
	}
	return nil
}

// undecodable says where the bytes are that a column could not read.
func (t *Table) undecodable(cause error, key []byte, ordinal int, stored []byte) error {
	c := &t.columns[ordinal]
	err := prefixed(cause, "cannot read %s as column %q of foreign table %q, in row %s", codec.Quote(stored), c.name, t.def.Name, codec.Quote(key))
	if c.keyField >= 0 {
		return err.WithDetail("The bytes are part of a row key of HBase table %q.", t.name)
	}
	if err.Hint == "" {
		err.Hint = `Check the column's type and encoding, or give it the option on_error 'null'.`
	}
	return err.WithDetail("The bytes are in cell %q of HBase table %q.", c.cellName(), t.name)
}

// cellName is the column's cell as the option "cell" would give it.
func (c *column) cellName() string {
	name := c.cell.Family + ":" + c.cell.Qualifier
	if c.wildcard {
		name += "*"
	}
	return name
}
