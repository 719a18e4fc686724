package pgwire_test

import (
	"fmt"
	"testing"

	"pghbase/internal/gateway"
	"pghbase/internal/gateway/gatewaytest"
	"pghbase/internal/testenv"
)

// samples has a value of each type that a column or parameter can have.
var samples = map[string]string{
	"bool": "true", "int2": "-2", "int4": "70000", "int8": "-5000000000", "float4": "1.5", "float8": "-Infinity", "numeric": "-12345.06780",
	"text": "é", "varchar": "a b", "bpchar": "a ", "name": "n", `"char"`: "c", "bytea": `\x00ff`,
	"date": "1999-12-31", "time": "23:59:59.5", "timestamp": "2013-10-28 12:00:00.25", "timestamptz": "2013-10-28 12:00+02", "interval": "1 mon -2 days 03:04:05",
	"uuid": "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "inet": "::1/64", "cidr": "10.0.0.0/8", "json": `{"a" : 1}`, "jsonb": `{"b": [1, null]}`,
	"oid": "4000000000", "regclass": "pg_cursors", "regtype": "integer", "xid": "7", "int2vector": "1 2", "oidvector": "23 25",
}

// PostgreSQL writes each value in binary. Both servers then take those bytes as a parameter, and return them in both formats.
func TestEveryTypeTravelsInBinary(t *testing.T) {
	postgres, ours := testenv.Postgres(t), gatewaytest.Start(t, gateway.Config{}).URL()
	oracle := testenv.Connect(t, postgres).PgConn()
	var lines []string
	for name, text := range samples {
		casts := map[string]string{name: "$1::" + name}
		if name != "int2vector" && name != "oidvector" {
			casts[name+"[]"] = "ARRAY[$1::" + name + ", NULL]"
		}
		for name, cast := range casts {
			result := oracle.ExecParams(t.Context(), "SELECT "+cast, [][]byte{[]byte(text)}, nil, nil, []int16{1}).Read()
			if result.Err != nil {
				t.Fatal(name, result.Err)
			}
			escaped := ""
			for _, b := range result.Rows[0][0] {
				escaped += fmt.Sprintf(`\x%02x`, b)
			}
			lines = append(lines, fmt.Sprintf("P |SELECT $1::%s, $1, ROW($1)", name), "D S", "B ||"+escaped+"|1|0,1,1", "E", "S")
		}
	}
	sent := script(t, lines...)
	compare(t, "PostgreSQL", converse(t, login(t, postgres), sent), converse(t, login(t, ours), sent))
}
