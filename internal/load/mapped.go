package load

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"pghbase/internal/types"
)

// keyFormatter returns what makes up a row's key, or nil if the type has no room for
// one. The key is the same whenever that line of that file is loaded, differs between
// equal lines, and spreads the rows over all regions.
func keyFormatter(t types.Type) func(dst []byte, t *trail, twin int32) types.Datum {
	raw := func(dst []byte, t *trail, twin int32) []byte {
		return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, t.sum), uint64(twin)<<33^uint64(t.rows))
	}
	switch t.OID {
	case types.Text, types.Varchar:
		return func(dst []byte, t *trail, twin int32) types.Datum {
			var key [16]byte
			return types.Datum{Bytes: hex.AppendEncode(dst, raw(key[:0], t, twin))}
		}
	case types.Bytea, types.UUID:
		return func(dst []byte, t *trail, twin int32) types.Datum { return types.Datum{Bytes: raw(dst, t, twin)} }
	case types.Int8:
		return func(_ []byte, t *trail, twin int32) types.Datum {
			return types.Datum{Int: int64((t.sum>>1 + uint64(twin)) << 1 >> 1)}
		}
	}
	return nil
}

// merge has send fill a temporary table, and inserts those of its rows that the
// mapped table does not have exactly. Any other clash of keys is still an error.
func (p *pass) merge(ctx context.Context, names []string, send func(table string) error) error {
	const staged = "pg_temp.pghbase_staged"
	table, list := p.table.Sanitize(), strings.Join(names, ", ")
	if _, err := p.conn.Exec(ctx, fmt.Sprintf("CREATE TEMP TABLE pghbase_staged AS SELECT %s FROM %s WITH NO DATA", list, table)); err != nil {
		return err
	}
	rowsBefore := p.tally.loaded - 1 // The first row is ready to send.
	if err := send(staged); err != nil {
		return err
	}
	var same []string
	for _, name := range names {
		if slices.ContainsFunc(p.target.key, func(key string) bool { return quote(key) == name }) {
			same = append(same, fmt.Sprintf("t.%s = s.%[1]s", name))
		} else {
			same = append(same, fmt.Sprintf("t.%s::text IS NOT DISTINCT FROM s.%[1]s::text", name))
		}
	}
	tag, err := p.conn.Exec(ctx, fmt.Sprintf("INSERT INTO %s (%s) SELECT * FROM %s s WHERE NOT EXISTS (SELECT FROM %[1]s t WHERE %[4]s)",
		table, list, staged, strings.Join(same, " AND ")))
	if err != nil {
		return fmt.Errorf("loading %s: %w", p.source.name, err)
	}
	there := p.tally.loaded - rowsBefore - tag.RowsAffected()
	p.tally.loaded, p.tally.before = p.tally.loaded-there, p.tally.before+there
	_, err = p.conn.Exec(ctx, "DROP TABLE "+staged)
	return err
}
