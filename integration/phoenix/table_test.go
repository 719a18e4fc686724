package phoenix

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"pghbase/internal/expr/exprtest"
	"pghbase/internal/store"
	"pghbase/internal/types"
	"pghbase/internal/types/numeric"
)

// kind is a type of Java's, the type that holds its values here, and some values as both can read them.
type kind struct {
	java   string
	oid    types.OID
	values string
}

const (
	longest  = "1.2345678901234567890123456789012345678"
	instants = "1970-01-01T00:00:00Z,1970-01-01T00:00:00.001Z,2023-11-14T22:13:20Z,2023-11-14T22:13:20.256Z,9999-12-31T23:59:59.999Z"
	earlier  = "1600-01-01T00:00:00Z,1969-12-31T23:59:59.999Z,"
	micros   = ",2023-11-14T22:13:20.000001Z,2023-11-14T22:13:20.256999Z"
)

var (
	booleans = kind{"boolean", types.Bool, "false,true"}
	bytes    = kind{"byte", types.Int2, "-128,-1,0,1,127"}
	shorts   = kind{"short", types.Int2, "-32768,-1,0,1,255,256,32767"}
	ints     = kind{"int", types.Int4, "-2147483648,-256,-1,0,1,9,10,256,2147483647"}
	longs    = kind{"long", types.Int8, "-9223372036854775808,-1,0,1,4294967296,9223372036854775807"}
	floats   = kind{"float", types.Float4, "-3.4028235e38,-1.5,-0.0,0,1.4e-45,0.1,1,3.4028235e38"}
	doubles  = kind{"double", types.Float8, "-1.7976931348623157e308,-1.5,-0.0,0,4.9e-324,0.1,1,1.7976931348623157e308"}
	decimals = kind{"BigDecimal", types.Numeric, "-1e100,-100,-1.01,-1,-0.5,-1e-100,0,1e-100,0.001,0.01,0.5,1,1.0001,99,100,123.45,1e20,1e21,1e100"}
	texts    = kind{"String", types.Text, "\x01,a,a\x01,a b,ab,abc,b,é,日本,😀,it's,~"}
	blobs    = kind{"byte[]", types.Bytea, `\x00,\x0000,\x00ff,\x01,\x0100,\x01020304050607,\x0102030405060708,\xff,\xffff`}
)

func (k kind) with(values string) kind {
	k.values += "," + values
	return k
}

func (k kind) only(values string) kind {
	k.values = values
	return k
}

func (k kind) unsigned() kind {
	return k.only(strings.Join(slices.DeleteFunc(strings.Split(k.values, ","), func(v string) bool { return v[0] == '-' }), ","))
}

// canonical is one text for all the ways in which Java and the gateway write a value.
func (k kind) canonical(text string) string {
	if text == null {
		return text
	}
	value := exprtest.Value(k.oid.Type(), text)
	if k.oid == types.Numeric {
		value.Bytes, _ = numeric.TrimScale(nil, value.Bytes) // it cannot grow
	}
	return exprtest.Text(k.oid.Type(), value)
}

// column is named c and its place.
type column struct {
	kind
	nullable bool
}

func (c column) any(r *rand.Rand) string {
	if c.nullable && r.IntN(4) == 0 {
		return null
	}
	values := strings.Split(c.values, ",")
	return values[r.IntN(len(values))]
}

// table is a foreign table over rows that Java wrote. Its first columns are the key.
type table struct {
	site
	r           *rand.Rand
	name, hbase string
	columns     []column
	keys        int
}

// anyRow shares the start of its key with an earlier row, as often as not.
func (t *table) anyRow(earlier [][]string) (row []string) {
	if len(earlier) > 0 && t.r.IntN(2) == 0 {
		row = slices.Clone(earlier[t.r.IntN(len(earlier))][:t.r.IntN(t.keys)])
	}
	for _, c := range t.columns[len(row):] {
		row = append(row, c.any(t.r))
	}
	return row
}

func (t *table) canonical(rows [][]string) []string {
	var lines []string
	for _, row := range rows {
		row = slices.Clone(row)
		for i := range row {
			row[i] = t.columns[i].canonical(row[i])
		}
		lines = append(lines, strings.Join(row, "|"))
	}
	return slices.Sorted(slices.Values(lines))
}

func (t *table) wantRows(want [][]string) {
	t.Helper()
	got, err := t.ask("SELECT * FROM " + t.name)
	t.check(err)
	t.same("rows", t.canonical(got), t.canonical(want)...)
}

func (t *table) anyCondition(i int) string {
	constant := func() string {
		value := column{kind: t.columns[i].kind}.any(t.r)
		return fmt.Sprintf("'%s'::%s", strings.ReplaceAll(value, "'", "''"), t.columns[i].oid.Type())
	}
	tests := []string{"IS NULL", "IS NOT NULL", "IN (" + constant() + ", " + constant() + ")", "BETWEEN " + constant() + " AND " + constant()}
	for _, op := range []string{"=", "=", "=", "=", "<", "<=", ">", ">=", "<>"} {
		tests = append(tests, op+" "+constant())
	}
	return fmt.Sprintf("c%d %s", i, tests[t.r.IntN(len(tests))])
}

// anyQuery has conditions on some columns, and perhaps an order by some of the key.
func (t *table) anyQuery() (sql string, ordered bool) {
	where := "true"
	for i := range t.columns {
		if i < t.keys && t.r.IntN(2) == 0 || t.r.IntN(12) == 0 {
			where += []string{" AND ", " AND ", " AND ", " OR "}[t.r.IntN(4)*min(len(where)-4, 1)] + t.anyCondition(i)
		}
	}
	if t.r.IntN(2) == 0 {
		return fmt.Sprintf("SELECT * FROM %s WHERE %s", t.name, where), false
	}
	var shown, order []string
	for i := t.r.IntN(2) * t.r.IntN(t.keys); i < t.keys && (shown == nil || t.r.IntN(2) == 0); i++ {
		value := fmt.Sprintf("c%d", i)
		order = append(order, value+[]string{"", " DESC"}[t.r.IntN(2)]+[]string{" NULLS FIRST", " NULLS LAST"}[t.r.IntN(2)])
		if t.columns[i].oid.Type().Kind() == types.KindFloat {
			value += " + 0" // the two zeros may come in either order
		}
		shown = append(shown, value)
	}
	return fmt.Sprintf("SELECT %s FROM %s WHERE %s ORDER BY %s", strings.Join(shown, ", "), t.name, where, strings.Join(order, ", ")), true
}

// checkSearches compares what ranges, skips, filters and key order find with what reading every row does.
func (t *table) checkSearches() {
	t.Helper()
	for range 120 {
		sql, ordered := t.anyQuery()
		want, got := t.run("SET pghbase.pushdown = off; "+sql), t.run("SET pghbase.pushdown = on; "+sql)
		if !ordered {
			slices.Sort(want)
			slices.Sort(got)
		}
		if !slices.Equal(got, want) {
			t.same(sql+"\n"+strings.Join(t.run("EXPLAIN "+sql), "\n"), got, want...)
		}
	}
}

// cells lists what HBase has, but for the cells that stand for NULL.
func (t *table) cells(isNull func(value []byte) bool) (all []string) {
	scanner := t.store.Scan(t.Context(), store.Scan{Read: store.Read{Table: t.hbase, Families: t.families()}, Ranges: []store.Range{{}}})
	defer scanner.Close()
	for {
		block, err := scanner.Next()
		if t.check(err); block == nil {
			return all
		}
		var cell store.Cell
		for rest := store.Row(block.Data); len(rest) > 0; {
			key := rest.Key()
			if rest = rest.Next(&cell); !isNull(cell.Value) {
				all = append(all, fmt.Sprintf("%x %s:%x %x", key, cell.Family, cell.Qualifier, cell.Value))
			}
		}
	}
}

func (t *table) families() (names []string) {
	stored, err := t.store.DescribeTable(t.Context(), t.hbase)
	t.check(err)
	for _, family := range stored.Families {
		names = append(names, family.Name)
	}
	return names
}

// checkRewrite deletes the rows and inserts them again, which must give the very bytes that Java wrote.
func (t *table) checkRewrite(isNull func(value []byte) bool) {
	t.Helper()
	before := t.cells(isNull)
	var tuples []string
	rows, err := t.ask("DELETE FROM " + t.name + " RETURNING *")
	t.check(err)
	for _, row := range rows {
		for i, value := range row {
			if value != null {
				row[i] = "'" + strings.ReplaceAll(value, "'", "''") + "'"
			}
		}
		tuples = append(tuples, "("+strings.Join(row, ", ")+")")
	}
	t.same("cells after DELETE", t.cells(isNull))
	t.run("INSERT INTO " + t.name + " VALUES " + strings.Join(tuples, ", "))
	t.same("cells after INSERT", t.cells(isNull), before...)
}
