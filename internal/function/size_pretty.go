package function

import (
	"strconv"

	"pghbase/internal/types/numeric"
)

func init() {
	register(stringsTitle,
		scalar("pg_size_pretty", sig(tInt8), tText, appendPure(appendSize), "A number of bytes, in a fitting unit.", "pg_size_pretty(52428800::int8)", "50 MB"),
		scalar("pg_size_pretty", sig(tNumeric), tText, appendUnary(appendNumericSize), "A number of bytes, in a fitting unit.", "pg_size_pretty(1e15)", "909 TB"),
	)
}

// appendSize moves to the next unit when that would show at least 10.
func appendSize(dst []byte, n int64) []byte {
	if -10240 < n && n < 10240 {
		return append(strconv.AppendInt(dst, n, 10), " bytes"...)
	}
	units := []string{" kB", " MB", " GB", " TB", " PB"}
	halves := n / 512
	for ; len(units) > 1 && max(halves, -halves) >= 20479; units = units[1:] {
		halves /= 1024
	}
	return append(strconv.AppendInt(dst, (halves+halves%2)/2, 10), units[0]...)
}

func appendNumericSize(dst, v []byte) ([]byte, error) {
	whole, err := numeric.Trunc(dst, v, 0)
	if err != nil {
		return nil, err
	}
	n, err := bigint.fromNumeric(whole)
	if -10240 < n && n < 10240 {
		return append(numeric.AppendText(dst, v), " bytes"...), err
	}
	return appendSize(dst, n), nil
}
