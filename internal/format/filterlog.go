package format

import (
	"bytes"
	"strconv"

	"pghbase/internal/types"
)

// The fields of a filterlog line. Those that a line has side by side are in its order.
const (
	pfAt = iota
	pfHostname
	pfLogname
	pfRule
	pfSubRule
	pfAnchor
	pfTracker
	pfInterface
	pfReason
	pfAction
	pfDirection
	pfIPVersion
	pfTOS
	pfECN
	pfTTL
	pfID
	pfOffset
	pfFlags
	pfClass
	pfFlowLabel
	pfProtocolID
	pfProtocol
	pfLength
	pfSrc
	pfDst
	pfSrcPort
	pfDstPort
	pfDataLength
	pfTCPFlags
	pfTCPSequence
	pfTCPSequenceEnd
	pfTCPAck
	pfTCPWindow
	pfTCPUrg
	pfTCPOptions
	pfICMPType
	pfICMPID
	pfICMPSequence
	pfICMPDst
	pfICMPProtocol
	pfICMPPort
	pfICMPMTU
	pfICMPOriginate
	pfICMPReceive
	pfICMPTransmit
	pfICMPDescription
	pfCARPType
	pfCARPTTL
	pfCARPVHID
	pfCARPVersion
	pfCARPAdvskew
	pfCARPAdvbase
	pfHopOption
	pfDetail = pfHopOption + 5
)

var filterFields = columnsOf([]namedType{
	pfAt: {"at", types.Timestamptz}, {"hostname", types.Text}, {"logname", types.Text},
	pfRule: {"rule_number", types.Int8}, {"sub_rule_number", types.Int8}, {"anchor", types.Text}, {"tracker", types.Text},
	pfInterface: {"interface", types.Text}, {"reason", types.Text}, {"action", types.Text}, {"direction", types.Text}, {"ip_version", types.Int4},
	pfTOS: {"tos", types.Text}, {"ecn", types.Text}, {"ttl", types.Int4}, {"ip_id", types.Int4}, {"ip_offset", types.Int4}, {"ip_flags", types.Text},
	pfClass: {"class", types.Text}, {"flow_label", types.Text},
	pfProtocolID: {"protocol_id", types.Int4}, {"protocol", types.Text}, {"length", types.Int4}, {"src", types.Inet}, {"dst", types.Inet},
	pfSrcPort: {"src_port", types.Int4}, {"dst_port", types.Int4}, {"data_length", types.Int4},
	pfTCPFlags: {"tcp_flags", types.Text}, {"tcp_sequence", types.Int8}, {"tcp_sequence_end", types.Int8}, {"tcp_ack", types.Int8},
	pfTCPWindow: {"tcp_window", types.Int4}, {"tcp_urg", types.Text}, {"tcp_options", types.Text},
	pfICMPType: {"icmp_type", types.Text}, {"icmp_id", types.Int4}, {"icmp_sequence", types.Int8}, {"icmp_dst", types.Inet},
	pfICMPProtocol: {"icmp_protocol", types.Text}, {"icmp_port", types.Int8}, {"icmp_mtu", types.Int8},
	pfICMPOriginate: {"icmp_originate", types.Text}, {"icmp_receive", types.Text}, {"icmp_transmit", types.Text}, {"icmp_description", types.Text},
	pfCARPType: {"carp_type", types.Text}, {"carp_ttl", types.Int4}, {"carp_vhid", types.Int4}, {"carp_version", types.Int4},
	pfCARPAdvskew: {"carp_advskew", types.Int4}, {"carp_advbase", types.Int4},
	pfHopOption: {"hop_option_1", types.Text}, {"hop_option_2", types.Text}, {"hop_option_3", types.Text}, {"hop_option_4", types.Text}, {"hop_option_5", types.Text},
	pfDetail: {"detail", types.Text},
})

// filterLog is the packet filter's log of pfSense and OPNsense: values between
// commas, which depend on the IP version and the protocol.
var filterLog = logFormat{fields: filterFields, parse: parseFilterLog}

// icmpFields lists what follows each type of ICMP message, other than a description.
var icmpFields = map[string][]int{
	"request":      {pfICMPID, pfICMPSequence},
	"reply":        {pfICMPID, pfICMPSequence},
	"tstamp":       {pfICMPID, pfICMPSequence},
	"tstampreply":  {pfICMPID, pfICMPSequence, pfICMPOriginate, pfICMPReceive, pfICMPTransmit},
	"unreachproto": {pfICMPDst, pfICMPProtocol},
	"unreachport":  {pfICMPDst, pfICMPProtocol, pfICMPPort},
	"needfrag":     {pfICMPDst, pfICMPMTU},
}

// packet reads the values of one message into fields, and keeps its first error.
type packet struct {
	*splitter
	rest []byte
	// more says that a value is left, if only an empty one.
	more bool
	err  error
}

func parseFilterLog(s *splitter, line []byte) error {
	// Without a header, a line starts with its rule's number.
	if n := countDigits(line); n == len(line) || line[n] != ',' {
		h, message, err := cutSyslog(line)
		if err != nil {
			return err
		} else if string(h.program) != "filterlog" {
			return badFile(`the line is from "%s", not from filterlog`, excerpt(h.program))
		}
		s.give(pfAt, h.at)
		s.give(pfHostname, h.host)
		s.give(pfLogname, h.program)
		line = message
	}
	p := packet{splitter: s, rest: line, more: true}
	p.take(pfRule, pfSubRule, pfAnchor, pfTracker, pfInterface, pfReason, pfAction, pfDirection, pfIPVersion)
	switch version := s.fields[pfIPVersion].text; {
	case string(version) == "4":
		p.take(pfTOS, pfECN, pfTTL, pfID, pfOffset, pfFlags, pfProtocolID, pfProtocol)
	case string(version) == "6":
		p.take(pfClass, pfFlowLabel, pfTTL, pfProtocol, pfProtocolID)
	case p.err == nil:
		return badFile(`the IP version is "%s", not 4 or 6`, excerpt(version))
	}
	p.take(pfLength, pfSrc, pfDst)
	p.lowerProtocol()
	p.payload()
	s.give(pfDetail, bytes.TrimSuffix(p.rest, []byte(",")))
	return p.err
}

// take reads the next values into some fields.
func (p *packet) take(fields ...int) {
	for _, i := range fields {
		if p.err != nil {
			return
		} else if !p.more {
			p.err = badFile(`the line ends before its field "%s"`, filterFields[i].Name)
			return
		}
		var value []byte
		value, p.rest, p.more = cutByte(p.rest, ',')
		p.give(i, value)
	}
}

// lowerProtocol makes IPv6's "TCP" the same as IPv4's "tcp".
func (p *packet) lowerProtocol() {
	start := len(p.unescaped)
	for _, c := range p.fields[pfProtocol].text {
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		p.unescaped = append(p.unescaped, c)
	}
	p.give(pfProtocol, p.unescaped[start:])
}

// payload reads what the protocol adds, and leaves what has no field of its own.
func (p *packet) payload() {
	if p.err != nil || p.more && len(p.rest) == 0 { // a fragment, or a protocol that adds nothing
		return
	}
	if length, found := bytes.CutPrefix(p.rest, []byte("datalength=")); found {
		p.rest = length
		p.take(pfDataLength)
		return
	}
	switch id := string(p.fields[pfProtocolID].text); {
	case p.damaged():
	case id == "6":
		p.ports()
		p.tcp()
	case id == "17", id == "132" && countDigits(p.rest) > 0: // UDP, SCTP
		p.ports()
	case id == "1" && string(p.fields[pfIPVersion].text) == "4":
		p.icmp()
	case id == "112" && bytes.Count(p.rest, []byte(",")) >= 5:
		p.take(pfCARPType, pfCARPTTL, pfCARPVHID, pfCARPVersion, pfCARPAdvskew, pfCARPAdvbase)
	case id == "0":
		for i := pfHopOption; i < pfDetail && p.more; i++ {
			p.take(i)
		}
	}
}

// damaged reports whether the firewall's complaint about the packet is next, in place of its values.
func (p *packet) damaged() bool {
	return bytes.HasPrefix(p.rest, []byte("errormsg=")) || bytes.HasPrefix(p.rest, []byte("[")) || bytes.HasPrefix(p.rest, []byte("truncated"))
}

func (p *packet) ports() {
	p.take(pfSrcPort, pfDstPort)
	for _, i := range [...]int{pfSrcPort, pfDstPort} {
		if port := p.fields[i].text; p.err == nil && (!isNumber(port) || small(port) > 65535) {
			p.err = badFile(`"%s" is not a port`, excerpt(port))
		}
	}
	if !p.damaged() {
		p.take(pfDataLength)
	}
}

func (p *packet) tcp() {
	for _, i := range [...]int{pfTCPFlags, pfTCPSequence, pfTCPAck, pfTCPWindow, pfTCPUrg} {
		if p.damaged() {
			return
		}
		p.take(i)
	}
	if first, end, found := cutByte(p.fields[pfTCPSequence].text, ':'); found {
		p.fields[pfTCPSequence].text, p.fields[pfTCPSequenceEnd].text = first, end
	}
	p.give(pfTCPOptions, bytes.TrimSuffix(p.rest, []byte(",")))
	p.rest = nil
}

// icmp leaves the whole message as the detail, since pfSense prints the length
// of the message right after its last value, and so makes that value uncertain.
func (p *packet) icmp() {
	message := p.rest
	const ipHeader = 20
	var digits [8]byte
	length := strconv.AppendInt(digits[:0], int64(small(p.fields[pfLength].text)-ipHeader), 10)
	if rest, found := bytes.CutSuffix(message, length); found && len(rest) > 0 && rest[len(rest)-1] != ',' {
		p.rest = rest
	}
	p.take(pfICMPType)
	if fields := icmpFields[string(p.fields[pfICMPType].text)]; fields != nil {
		p.take(fields...)
	} else {
		p.give(pfICMPDescription, p.rest)
	}
	p.rest = message
}
