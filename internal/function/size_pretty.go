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
	var c calculator
	n, fits := numeric.Int64(c.do(numeric.DivTrunc, v, c.int(1)))
	switch {
	case !fits:
		petabytes := c.keep(numeric.DivAt(c.buf, v, c.int(1<<50), 0))
		return append(numeric.AppendText(dst, petabytes), " PB"...), c.err
	case -10240 < n && n < 10240:
		return append(numeric.AppendText(dst, v), " bytes"...), nil
	}
	return appendSize(dst, n), nil
}
