package function

import (
	byteorder "encoding/binary"
	"math/bits"
	"net/netip"
	"strconv"

	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/internal/types/inet"
)

func init() {
	const cidr = types.CIDR
	withMask := appendPure(func(dst, v []byte) []byte { return inet.AppendText(dst, v, true) })
	network := addressMap(netip.Prefix.Masked)
	registerCast(cidr, tInet, Implicit, nil)
	registerCast(tInet, cidr, Assignment, network)
	for _, t := range sig(tText, types.Varchar, types.Bpchar) {
		registerCast(tInet, t, Assignment, withMask)
	}
	one, two := sig(tInet), sig(tInet, tInet)
	const host = "inet '10.1.2.3/16'"
	test := func(symbol, doc, want string, holds func(a, b netip.Prefix) bool) *Func {
		kernel := predicate(func(a, b []byte) bool { return holds(inet.Prefix(a), inet.Prefix(b)) })
		return operator(symbol, two, tBool, kernel, doc, "inet '10.1.2.3' "+symbol+" '10.0.0.0/8'", want)
	}
	register("Network addresses",
		test("<<", "Is strictly within a network.", "t", func(a, b netip.Prefix) bool { return a.Bits() > b.Bits() && b.Contains(a.Addr()) }),
		test("<<=", "Is within a network, or is it.", "t", func(a, b netip.Prefix) bool { return a.Bits() >= b.Bits() && b.Contains(a.Addr()) }),
		test(">>", "Strictly contains.", "f", func(a, b netip.Prefix) bool { return a.Bits() < b.Bits() && a.Contains(b.Addr()) }),
		test(">>=", "Contains, or is.", "f", func(a, b netip.Prefix) bool { return a.Bits() <= b.Bits() && a.Contains(b.Addr()) }),
		test("&&", "Either contains the other.", "t", netip.Prefix.Overlaps),
		operator("~", one, tInet, addressMap(invertAddress), "Bitwise NOT.", "~ "+host, "245.254.253.252/16"),
		operator("&", two, tInet, addressLogic("AND", func(a, b byte) byte { return a & b }), "Bitwise AND.", host+" & '0.0.0.255'", "0.0.0.3"),
		operator("|", two, tInet, addressLogic("OR", func(a, b byte) byte { return a | b }), "Bitwise OR.", host+" | '0.0.0.255'", "10.1.2.255"),
		operator("+", sig(tInet, tInt8), tInet, appendBinary(addressMover{}.move), "So many addresses on.", host+" + 256", "10.1.3.3/16"),
		operator("+", sig(tInt8, tInet), tInet, appendBinary(func(dst []byte, n int64, v []byte) ([]byte, error) { return addressMover{}.move(dst, v, n) }),
			"So many addresses on.", "256 + "+host, "10.1.3.3/16"),
		operator("-", sig(tInet, tInt8), tInet, appendBinary(addressMover{back: true}.move), "So many addresses back.", host+" - 4", "10.1.1.255/16"),
		operator("-", two, tInt8, binary(addressDistance), "How many addresses apart.", host+" - inet '10.1.1.0'", "259"),
		scalar("host", one, tText, appendPure(func(dst, v []byte) []byte { return inet.AppendHost(dst, inet.Prefix(v).Addr()) }),
			"The address without its mask.", "host("+host+")", "10.1.2.3"),
		scalar("abbrev", one, tText, appendPure(func(dst, v []byte) []byte { return inet.AppendText(dst, v, false) }),
			"As it is printed.", "abbrev(inet '10.1.2.3')", "10.1.2.3"),
		scalar("abbrev", sig(cidr), tText, appendUnary(appendShortNetwork), "An IPv4 network without its unused bytes.", "abbrev(cidr '10.1.0.0/16')", "10.1/16"),
		scalar("family", one, tInt4, pure(addressFamily), "4 or 6.", "family(inet '::1')", "6"),
		scalar("masklen", one, tInt4, pure(func(v []byte) int64 { return int64(inet.Prefix(v).Bits()) }), "The mask's length.", "masklen("+host+")", "16"),
		scalar("network", one, cidr, network, "The network's part.", "network("+host+")", "10.1.0.0/16"),
		scalar("broadcast", one, tInet, addressMap(func(p netip.Prefix) netip.Prefix { return netip.PrefixFrom(inet.Broadcast(p), p.Bits()) }),
			"The network's last address.", "broadcast("+host+")", "10.1.255.255/16"),
		scalar("hostmask", one, tInet, addressMap(hostMask), "The host's bits.", "hostmask("+host+")", "0.0.255.255"),
		scalar("netmask", one, tInet, addressMap(func(p netip.Prefix) netip.Prefix { return invertAddress(hostMask(p)) }),
			"The network's bits.", "netmask("+host+")", "255.255.0.0"),
		scalar("set_masklen", sig(tInet, tInt4), tInet, perCall(setMaskLength), "With another mask.", "set_masklen("+host+", 24)", "10.1.2.3/24"),
		scalar("set_masklen", sig(cidr, tInt4), cidr, perCall(setMaskLength), "With another mask.", "set_masklen(cidr '10.1.0.0/16', 8)", "10.0.0.0/8"),
		scalar("inet_same_family", two, tBool, predicate(sameFamily), "Whether both are IPv4, or both IPv6.", "inet_same_family("+host+", '::1')", "f"),
		scalar("inet_merge", two, cidr, appendBinary(appendMerged), "The least network that holds both.", "inet_merge("+host+", '10.2.0.1')", "10.0.0.0/14"),
	)
}

func addressMap(f func(netip.Prefix) netip.Prefix) kernelMaker {
	return appendPure(func(dst, v []byte) []byte { return inet.Append(dst, f(inet.Prefix(v))) })
}

func addressFamily(v []byte) int64 { return 6 - 2*truth(inet.Prefix(v).Addr().Is4()) }

func sameFamily(a, b []byte) bool { return addressFamily(a) == addressFamily(b) }

// sameKind makes an address of like's family from 16 bytes, the last 4 of which are an IPv4 one.
func sameKind(like netip.Addr, b [16]byte) netip.Addr {
	if like.Is4() {
		return netip.AddrFrom4([4]byte(b[12:]))
	}
	return netip.AddrFrom16(b)
}

func combineAddresses(a, b netip.Addr, f func(x, y byte) byte) netip.Addr {
	x, y := a.As16(), b.As16()
	for i := range x {
		x[i] = f(x[i], y[i])
	}
	return sameKind(a, x)
}

func invertAddress(p netip.Prefix) netip.Prefix {
	return netip.PrefixFrom(combineAddresses(p.Addr(), p.Addr(), func(x, _ byte) byte { return ^x }), p.Bits())
}

func hostMask(p netip.Prefix) netip.Prefix {
	mask := inet.Broadcast(netip.PrefixFrom(sameKind(p.Addr(), [16]byte{}), p.Bits()))
	return netip.PrefixFrom(mask, mask.BitLen())
}

func addressLogic(name string, f func(x, y byte) byte) kernelMaker {
	return appendBinary(func(dst, a, b []byte) ([]byte, error) {
		if !sameFamily(a, b) {
			return nil, pgerr.New(pgerr.InvalidParameterValue, "cannot %s inet values of different sizes", name)
		}
		p, q := inet.Prefix(a), inet.Prefix(b)
		return inet.Append(dst, netip.PrefixFrom(combineAddresses(p.Addr(), q.Addr(), f), max(p.Bits(), q.Bits()))), nil
	})
}

var errAddressRange = pgerr.New(pgerr.NumericValueOutOfRange, "result is out of range")

// addressNumber returns the halves of an address as a number of 128 bits.
func addressNumber(a netip.Addr) (high, low uint64) {
	b := a.As16()
	if low = byteorder.BigEndian.Uint64(b[8:]); a.Is4() {
		return 0, uint64(uint32(low))
	}
	return byteorder.BigEndian.Uint64(b[:]), low
}

type addressMover struct{ back bool }

func (m addressMover) move(dst, v []byte, n int64) ([]byte, error) {
	if m.back {
		n = -n
	}
	p := inet.Prefix(v)
	high, low := addressNumber(p.Addr())
	low, carry := bits.Add64(low, uint64(n), 0)
	high, carry = bits.Add64(high, uint64(n>>63), carry)
	if (carry == 1) != (n < 0) || p.Addr().Is4() && high|low>>32 != 0 {
		return nil, errAddressRange
	}
	var b [16]byte
	byteorder.BigEndian.PutUint64(b[:], high)
	byteorder.BigEndian.PutUint64(b[8:], low)
	return inet.Append(dst, netip.PrefixFrom(sameKind(p.Addr(), b), p.Bits())), nil
}

func addressDistance(a, b []byte) (int64, error) {
	if !sameFamily(a, b) {
		return 0, pgerr.New(pgerr.InvalidParameterValue, "cannot subtract inet values of different sizes")
	}
	aHigh, aLow := addressNumber(inet.Prefix(a).Addr())
	bHigh, bLow := addressNumber(inet.Prefix(b).Addr())
	low, borrow := bits.Sub64(aLow, bLow, 0)
	if int64(aHigh-bHigh-borrow) != int64(low)>>63 {
		return 0, errAddressRange
	}
	return int64(low), nil
}

func setMaskLength(c *Call) kernelMaker {
	return appendBinary(func(dst, v []byte, length int64) ([]byte, error) {
		address := inet.Prefix(v).Addr()
		if length == -1 {
			length = int64(address.BitLen())
		}
		p := netip.PrefixFrom(address, int(length))
		if !p.IsValid() {
			return nil, pgerr.New(pgerr.InvalidParameterValue, "invalid mask length: %d", length)
		}
		if c.Ret.OID == types.CIDR {
			p = p.Masked()
		}
		return inet.Append(dst, p), nil
	})
}

func appendMerged(dst, a, b []byte) ([]byte, error) {
	if !sameFamily(a, b) {
		return nil, pgerr.New(pgerr.InvalidParameterValue, "cannot merge addresses from different families")
	}
	p, q := inet.Prefix(a), inet.Prefix(b)
	merged := netip.PrefixFrom(p.Addr(), min(p.Bits(), q.Bits()))
	for !merged.Contains(q.Addr()) {
		merged = netip.PrefixFrom(p.Addr(), merged.Bits()-1)
	}
	return inet.Append(dst, merged.Masked()), nil
}

func appendShortNetwork(dst, v []byte) ([]byte, error) {
	p := inet.Prefix(v)
	if !p.Addr().Is4() {
		return nil, pgerr.Unsupported("abbrev of an IPv6 cidr")
	}
	for i, b := range p.Addr().As4() {
		if i > 0 && 8*i >= p.Bits() {
			break
		}
		dst = append(strconv.AppendInt(dst, int64(b), 10), '.')
	}
	dst[len(dst)-1] = '/'
	return strconv.AppendInt(dst, int64(p.Bits()), 10), nil
}
