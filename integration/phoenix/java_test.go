package phoenix

import (
	"encoding/hex"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"pghbase/internal/store"
	"pghbase/internal/types"
)

// javaForm is one of Peer.java's methods for a kind of value, and the options that read its bytes.
type javaForm struct {
	kind
	method, options string
	// open says that nothing tells where a value ends.
	open bool
}

func javaForms() (all []javaForm) {
	millis := kind{"millis", types.Timestamptz, earlier + instants}
	reversed := kind{"reversed", types.Timestamptz, instants}
	const special = "-Infinity,Infinity,NaN" // which Phoenix's driver refuses
	floats, doubles := floats.with(special), doubles.with(special)
	for _, k := range []kind{booleans, shorts, ints, longs, floats, doubles, millis} {
		all = append(all, javaForm{k, "bytes", "encoding 'bytes'", false})
	}
	all = append(all,
		javaForm{decimals.only("-1.5,0,1,128,123.45,-" + longest), "bytes", "encoding 'bytes'", true},
		javaForm{texts, "bytes", "encoding 'bytes'", true},
		javaForm{ints, "text", "encoding 'text'", true},
		javaForm{reversed.with("1969-12-31T23:59:59.999Z"), "bytes", "encoding 'bytes', order 'reversed'", false},
		javaForm{reversed, "text", "unit 'ms', order 'reversed'", true},
		javaForm{reversed, "text", "unit 'ms', order 'reversed', width '19'", false},
		javaForm{reversed, "asc", "encoding 'ordered', order 'reversed'", false})
	for _, order := range []string{"asc", "desc"} {
		options := "encoding 'ordered', order '" + order + "'"
		numbers := decimals.with("1e-600,-1e-600,1e600,-1e600," + longest[:32] + ",-" + longest[:32])
		for _, k := range []kind{shorts, ints, longs, floats, doubles, numbers, texts.with(""), blobs.with(`\x`), millis} {
			all = append(all, javaForm{k, order, options, false})
		}
		all = append(all, javaForm{bytes, order, options + ", stored_as 'int8'", false},
			javaForm{blobs.only(`\x,\x01,\x0101,\x02,\xff`), "copy " + order, options + ", stored_as 'blob_copy'", true})
	}
	return all
}

// testJavaEncodings has each form start a key, or if it is open end one, with others at random around it.
func testJavaEncodings(s site) {
	forms := javaForms()
	const hbaseName = "java"
	s.check(s.store.CreateTable(s.Context(), store.Table{Name: hbaseName, Families: []store.Family{{Name: "f"}}}, [][]byte{{0x30}, {0x80}}))
	for n, tested := range forms {
		s.subtest(fmt.Sprint(n), func(s site) {
			t := &table{site: s, r: rand.New(rand.NewPCG(1, uint64(n))), name: fmt.Sprint("java", n), hbase: hbaseName}
			var key []javaForm
			for size := t.r.IntN(3); len(key) < size; {
				if f := forms[t.r.IntN(len(forms))]; !f.open {
					key = append(key, f)
				}
			}
			if key = append(key, tested); !tested.open {
				slices.Reverse(key)
			}
			t.keys = len(key)
			t.checkJava(append(key, tested, forms[t.r.IntN(len(forms))]))
		})
	}
}

func (t *table) checkJava(forms []javaForm) {
	var clauses, key []string
	for i, f := range forms {
		c := column{f.kind, strings.Contains(f.options, "ordered") && (i >= t.keys || t.r.IntN(2) == 0)}
		t.columns = append(t.columns, c)
		clauses = append(clauses, fmt.Sprintf("c%d %s OPTIONS (%s)%s", i, f.oid.Type(), f.options, map[bool]string{true: " NULL"}[c.nullable]))
		key = append(key, fmt.Sprint("c", i))
	}
	create := fmt.Sprintf("CREATE FOREIGN TABLE %s (%s, PRIMARY KEY (%s)) SERVER hbase OPTIONS (table '%s', family 'f')",
		t.name, strings.Join(clauses, ", "), strings.Join(key[:t.keys], ", "), t.hbase)
	t.Log(create)
	t.run(create)
	rows, puts := map[string][]string{}, map[string]store.Mutation{}
	var drawn [][]string
	for range 60 {
		row := t.anyRow(drawn)
		var put store.Mutation
		for i, value := range row {
			stored, err := hex.DecodeString(t.java("encode", forms[i].method, forms[i].java+":"+value)[0][0])
			if t.check(err); i < t.keys {
				put.Row = append(put.Row, stored...)
			} else {
				put.Changes = append(put.Changes, store.Change{Column: store.Column{Family: "f", Qualifier: key[i]}, Value: stored})
			}
		}
		drawn, rows[string(put.Row)], puts[string(put.Row)] = append(drawn, row), row, put
	}
	_, err := t.store.Write(t.Context(), t.hbase, slices.Collect(maps.Values(puts)))
	t.check(err)
	defer t.clear(puts)
	t.wantRows(slices.Collect(maps.Values(rows)))
	t.checkSearches()
	// We write NULL as no cell, and a row of nothing else as a marker.
	t.checkRewrite(func(value []byte) bool {
		return slices.Contains([]string{"\x05", "\xfa", "\xfa\xff", "x"}, string(value))
	})
}

// clear leaves the HBase table empty for the next mapping, whatever has failed.
func (t *table) clear(puts map[string]store.Mutation) {
	var deletes []store.Mutation
	for _, put := range puts {
		deletes = append(deletes, store.Mutation{Row: put.Row, Changes: []store.Change{{Kind: store.DeleteFamily, Column: store.Column{Family: "f"}}}})
	}
	_, err := t.store.Write(t.Context(), t.hbase, deletes)
	t.check(err)
	time.Sleep(2 * time.Millisecond) // a delete hides the puts of its millisecond
}
