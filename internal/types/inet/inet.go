// Package inet is PostgreSQL's inet and cidr types, held as bytes and worked on
// as a netip.Prefix that keeps its host bits.
//
// The bytes order as the values do, and none is a prefix of another: the family
// (4 or 6), the network's address, the mask's length and, unless the mask is
// full, the whole address. So the members of a network are one range of bytes.
package inet

import (
	"net/netip"

	"pghbase/internal/pgerr"
)

// Append appends the value of a valid prefix.
func Append(dst []byte, p netip.Prefix) []byte {
	family := byte(6)
	if p.Addr().Is4() {
		family = 4
	}
	dst = append(dst, family)
	if p.IsSingleIP() {
		return append(appendAddress(dst, p.Addr()), byte(p.Bits()))
	}
	dst = append(appendAddress(dst, p.Masked().Addr()), byte(p.Bits()))
	return appendAddress(dst, p.Addr())
}

func appendAddress(dst []byte, a netip.Addr) []byte {
	if a.Is4() {
		b := a.As4()
		return append(dst, b[:]...)
	}
	b := a.As16()
	return append(dst, b[:]...)
}

// Prefix returns the address and mask length of a value.
func Prefix(v []byte) netip.Prefix {
	size := 16
	if v[0] == 4 {
		size = 4
	}
	address := v[1 : 1+size]
	if len(v) > 2+size {
		address = v[2+size:]
	}
	a, _ := netip.AddrFromSlice(address)
	return netip.PrefixFrom(a, int(v[1+size]))
}

// Broadcast returns the last address of p's network.
func Broadcast(p netip.Prefix) netip.Addr {
	var buf [16]byte
	b := appendAddress(buf[:0], p.Addr())
	for i := range b {
		b[i] |= 0xFF >> max(p.Bits()-8*i, 0)
	}
	a, _ := netip.AddrFromSlice(b)
	return a
}

// The protocol's numbers for the families.
const (
	wireV4     = 2
	wireV6     = 3
	wireHeader = 4
)

// AppendBinary appends v in the protocol's binary format.
func AppendBinary(dst, v []byte, cidr bool) []byte {
	p := Prefix(v)
	family, isCIDR := byte(wireV6), byte(0)
	if p.Addr().Is4() {
		family = wireV4
	}
	if cidr {
		isCIDR = 1
	}
	return appendAddress(append(dst, family, byte(p.Bits()), isCIDR, byte(p.Addr().BitLen()/8)), p.Addr())
}

// BinarySize is the length of the binary value that starts src, as far as src tells.
func BinarySize(src []byte) int {
	if len(src) < wireHeader {
		return wireHeader
	}
	return wireHeader + int(src[3])
}

// ParseBinary appends the value of src, which is BinarySize(src) bytes long.
func ParseBinary(dst, src []byte, cidr bool) ([]byte, error) {
	invalid := func(part string) error {
		return pgerr.New(pgerr.InvalidBinaryRepresentation, `invalid %s in external "%s" value`, part, typeName(cidr))
	}
	size := 16
	if src[0] == wireV4 {
		size = 4
	}
	switch {
	case src[0] != wireV4 && src[0] != wireV6:
		return dst, invalid("address family")
	case int(src[1]) > 8*size:
		return dst, invalid("bits")
	case int(src[3]) != size:
		return dst, invalid("length")
	}
	a, _ := netip.AddrFromSlice(src[wireHeader:])
	p := netip.PrefixFrom(a, int(src[1]))
	if cidr && p != p.Masked() {
		return dst, pgerr.New(pgerr.InvalidBinaryRepresentation, `invalid external "cidr" value`).WithDetail(hostBitsDetail)
	}
	return Append(dst, p), nil
}

const hostBitsDetail = "Value has bits set to right of mask."

func typeName(cidr bool) string {
	if cidr {
		return "cidr"
	}
	return "inet"
}
