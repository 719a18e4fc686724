package inet

import (
	"bytes"
	"net/netip"
	"strconv"
	"unsafe"

	"pghbase/internal/pgerr"
	"pghbase/internal/types/ascii"
)

// Parse appends the inet or cidr that src spells.
func Parse(dst, src []byte, cidr bool) ([]byte, error) {
	if a, n, rest := cutOctets(src); n == 4 && len(rest) == 0 {
		return append(dst, 4, a[0], a[1], a[2], a[3], 32), nil
	}
	var p netip.Prefix
	if bytes.IndexByte(src, ':') >= 0 {
		p = parseV6(src)
	} else {
		p = parseV4(src, cidr)
	}
	switch {
	case !p.IsValid():
		return dst, pgerr.New(pgerr.InvalidTextRepresentation, `invalid input syntax for type %s: "%s"`, typeName(cidr), src)
	case cidr && p != p.Masked():
		return dst, pgerr.New(pgerr.InvalidTextRepresentation, `invalid cidr value: "%s"`, src).WithDetail(hostBitsDetail)
	}
	return Append(dst, p), nil
}

// cutOctets takes up to four numbers with dots between them off the front.
func cutOctets(s []byte) (a [4]byte, n int, rest []byte) {
	end := 0
	for i := 0; n < 4; i++ {
		start, octet := i, 0
		for ; i < len(s) && ascii.IsDigit(s[i]) && octet < 256; i++ {
			octet = 10*octet + int(s[i]-'0')
		}
		if i == start || octet > 255 {
			break
		}
		a[n], end = byte(octet), i
		n++
		if i == len(s) || s[i] != '.' {
			break
		}
	}
	return a, n, s[end:]
}

func cutHexOctets(s []byte) (a [4]byte, n int, rest []byte) {
	i := 0
	for ; i < len(s) && i < 8 && ascii.HexValue(s[i]) >= 0; i++ {
		a[i/2] |= byte(ascii.HexValue(s[i])) << (4 - i%2*4)
	}
	return a, (i + 1) / 2, s[i:]
}

// parseV4 also reads the short forms, such as 10/8 and, for a cidr, 192.168.1.
func parseV4(s []byte, cidr bool) netip.Prefix {
	a, n, rest := cutOctets(s)
	if cidr && ascii.HasPrefixFold(s, "0x") {
		a, n, rest = cutHexOctets(s[2:])
	}
	if !cidr {
		rest = bytes.TrimPrefix(rest, []byte("."))
	}
	bits := 32
	switch {
	case n == 0:
		bits = -1
	case len(rest) > 0:
		if bits = maskLength(rest); !cidr && bits/8 > n {
			bits = -1
		}
	case cidr:
		bits = classfulLength(a[0], n)
	case n < 4:
		bits = -1
	}
	return netip.PrefixFrom(netip.AddrFrom4(a), bits)
}

// classfulLength is the mask of a network written with n octets and no mask.
func classfulLength(first byte, n int) int {
	switch {
	case first >= 240:
		return 32
	case first == 224 && n == 1:
		return 4
	case first >= 224 || first < 128:
		return 8 * n
	case first >= 192:
		return max(24, 8*n)
	}
	return max(16, 8*n)
}

// maskLength reads a slash and a number, or gives -1.
func maskLength(s []byte) int {
	if len(s) < 2 || s[0] != '/' || !ascii.IsDigit(s[1]) {
		return -1
	}
	n, rest, _ := ascii.CutInt(s[1:])
	if len(rest) > 0 || n > 128 {
		return -1
	}
	return int(n)
}

func parseV6(s []byte) netip.Prefix {
	bits := 128
	if slash := bytes.IndexByte(s, '/'); slash >= 0 {
		if bits = maskLength(s[slash:]); bits >= 0 && s[slash+1] == '0' && len(s) > slash+2 {
			bits = -1
		}
		// PostgreSQL overlooks a stray colon before the mask.
		if s = s[:slash]; bytes.HasSuffix(s, []byte(":")) && !bytes.HasSuffix(s, []byte("::")) {
			s = s[:slash-1]
		}
	}
	if bytes.IndexByte(s, '%') >= 0 {
		return netip.Prefix{}
	}
	// Without a zone, the address keeps no reference to the text.
	a, _ := netip.ParseAddr(unsafe.String(unsafe.SliceData(s), len(s)))
	return netip.PrefixFrom(a, bits)
}

// AppendText appends v as PostgreSQL prints it. An inet omits a full mask, and
// withMask keeps it, as for a cidr.
func AppendText(dst, v []byte, withMask bool) []byte {
	p := Prefix(v)
	dst = AppendHost(dst, p.Addr())
	if p.IsSingleIP() && !withMask {
		return dst
	}
	return strconv.AppendInt(append(dst, '/'), int64(p.Bits()), 10)
}

// AppendHost appends an address as PostgreSQL prints it.
func AppendHost(dst []byte, a netip.Addr) []byte {
	if b := a.As16(); a.Is6() && [12]byte(b[:]) == [12]byte{} && b[12]|b[13] != 0 {
		return netip.AddrFrom4([4]byte(b[12:])).AppendTo(append(dst, "::"...))
	}
	return a.AppendTo(dst)
}
