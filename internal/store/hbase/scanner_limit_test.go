package hbase

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"
)

func TestScannersTakeTurnsOnAServer(t *testing.T) {
	t.Parallel()
	s, p := openProxied(t, Config{Scanners: 2})
	tb := newTable(t, s)
	want := tb.fill(numbered(3), "f:a=1")
	arrived, resume := make(chan struct{}, 100), make(chan struct{})
	p.set(func(c *proxied) []byte {
		arrived <- struct{}{}
		<-resume
		return c.forward()
	})
	var scans sync.WaitGroup
	for range 5 {
		scans.Go(func() { equal(t, "rows", tb.scan(tb.everything()), want) })
	}
	<-arrived
	<-arrived
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	waiting := s.Scan(ctx, tb.everything())
	_, err := waiting.Next()
	waiting.Close()
	beyond := len(arrived)
	close(resume)
	scans.Wait()
	equal(t, "a scan that waits can be cancelled", errors.Is(err, context.DeadlineExceeded), true)
	equal(t, "calls beyond the limit", beyond, 0)
}
