package pgwire_test

import (
	"encoding/binary"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pghbase/internal/gateway"
	"pghbase/internal/gateway/gatewaytest"
	"pghbase/internal/testenv"
)

// framed gives a length to a type byte and a body.
func framed(message string) []byte {
	return append(binary.BigEndian.AppendUint32([]byte{message[0]}, uint32(len(message)+3)), message[1:]...)
}

// PostgreSQL has several wordings, by where in the body it gave up.
var violation = regexp.MustCompile(`(08P01) at 0: .*`)

func TestMalformedMessagesMatchPostgres(t *testing.T) {
	postgres, ours := testenv.PostgresDatabase(t), gatewaytest.Start(t, gateway.Config{}).URL()
	run(t, postgres, `CREATE TABLE t (k int PRIMARY KEY, v text)`)
	run(t, ours, createT)
	for _, before := range [][]string{
		{"P s|SELECT v FROM t WHERE k = $1", "B |s|1", "E", "B |s|2", "E"},
		{"Q BEGIN; INSERT INTO t VALUES (4, 'four')"},
	} {
		for _, bad := range []string{
			"Q", "QSELECT 1", "QSELECT 1\x00x", "Px", "P\x00SELECT 1\x00\x00\x01", "P\x00SELECT 1\x00\x00\x00x", "B\x00", "D", "DS", "CPx",
			"E\x00\x00", "E\x00\x00\x00\x00\x00x", "Sx", "Hx", "cx", "fx", "Xx", "?", "px\x00",
		} {
			sent := slices.Concat(script(t, before...), framed(bad), script(t, "Q SELECT 'next'", "S", "Q ROLLBACK", "Q SELECT count(*) FROM t"))
			var heard [2][]string
			for i, url := range []string{postgres, ours} {
				conn := login(t, url)
				roundTrip(t, conn, "Q "+fillT)()
				for _, line := range converse(t, conn, sent) {
					heard[i] = append(heard[i], violation.ReplaceAllString(line, "$1"))
				}
				_ = conn.Close()
			}
			// PostgreSQL leaves unsent what it had gathered when the client says goodbye.
			if bad[0] != 'X' || strings.Contains(strings.Join(heard[1], ""), "08P01") {
				compare(t, "for "+bad+", PostgreSQL", heard[0], heard[1])
			}
		}
	}
}

func TestMessagesOfEverySizeArriveWhole(t *testing.T) {
	var lines []string
	sizes := []int{0, 480, 490, 500, 512, 32_740, 32_768, 1, 131_072, 600_000, 3}
	for _, size := range sizes {
		lines = append(lines, "Q SELECT '"+strings.Repeat("x", size)+"'")
	}
	got := converse(t, login(t, gatewaytest.Start(t, gateway.Config{}).URL()), script(t, lines...))
	for i, size := range sizes {
		if row := got[4*i+1]; !strings.HasPrefix(row, "DataRow") || !strings.HasSuffix(row, strings.Repeat("x", size)+`"`) || len(row) > size+40 {
			t.Errorf("for %d bytes: %.60s", size, row)
		}
	}
}
