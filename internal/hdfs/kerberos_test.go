package hdfs

import (
	"bytes"
	"testing"
)

func FuzzMessage(f *testing.F) {
	f.Add([]byte(saslHeader))
	f.Add([]byte("\x10\x03\x1a\x05token\x22\x0a\x0a\x08KERBEROS"))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, values := range parse(data).bytes {
			for _, value := range values {
				if !bytes.Contains(data, value) {
					t.Errorf("%q is not in the message", value)
				}
			}
		}
	})
}
