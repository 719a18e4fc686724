package codec

import (
	"fmt"
	"net/netip"

	"pghbase/internal/ranges"
	"pghbase/internal/types/inet"
)

// inetCover spans addresses as PostgreSQL prints them. Whatever lies between two
// networks has the bits that they share, and so starts with one of a few texts.
func inetCover(iv ranges.Interval) (spans []ranges.Span) {
	if !iv.Lo.Bounded() || !iv.Hi.Bounded() {
		return []ranges.Span{{}}
	}
	lo, hi := inet.Prefix(iv.Lo.Value.Bytes), inet.Prefix(iv.Hi.Value.Bytes)
	shared := min(lo.Bits(), hi.Bits())
	for shared > 0 && !netip.PrefixFrom(lo.Addr(), shared).Contains(hi.Addr()) {
		shared--
	}
	var start []byte
	address := netip.PrefixFrom(lo.Addr(), shared).Masked().Addr().AsSlice()
	if lo.Addr().Is6() {
		// Groups of zeros may be left out, and the last group has no colon after it.
		for i := 0; 8*(i+2) <= shared && i < 14 && address[i]|address[i+1] != 0; i += 2 {
			start = fmt.Appendf(start, "%x:", int(address[i])<<8|int(address[i+1]))
		}
		return []ranges.Span{ranges.Prefixed(start)}
	}
	whole := min(shared/8, 3)
	for _, octet := range address[:whole] {
		start = fmt.Appendf(start, "%d.", octet)
	}
	if whole == 3 || shared%8 == 0 {
		return []ranges.Span{ranges.Prefixed(start)}
	}
	for i := range 1 << (8 - shared%8) {
		spans = append(spans, ranges.Prefixed(fmt.Appendf(nil, "%s%d.", start, int(address[whole])+i)))
	}
	return spans
}
