package format

import "bytes"

// syslogHeader is what precedes a message. A part that is missing is nil.
type syslogHeader struct{ at, host, program []byte }

// cutSyslog takes one of these off a line:
//
//	<134>1 2024-02-01T10:30:00Z host program pid id [data]   RFC 5424
//	<134>Feb  1 10:30:00 host program[pid]:                  BSD
//	<134>2024-02-01T10:30:00Z host program[pid]:             ISO
//
// The last two may lack the priority, the host, the pid and the colon.
func cutSyslog(line []byte) (h syslogHeader, message []byte, err error) {
	if n := countDigits(line[1:]); line[0] == '<' && n > 0 && len(line) > n+1 && line[n+1] == '>' {
		// Some relays drop the version, and leave its space.
		version, rest, _ := cutByte(line[n+2:], ' ')
		if line = line[n+2:]; string(version) == "1" || len(version) == 0 && countDigits(rest) > 0 {
			return cutRFC5424(rest)
		}
	}
	if n := yearlessLength(line); n > 0 {
		h.at, line = line[:n], bytes.TrimLeft(line[n:], " ")
	} else if h.at, line, _ = cutByte(line, ' '); countDigits(h.at) != 4 || bytes.IndexByte(h.at, 'T') < 0 {
		return h, nil, badFile("expected a syslog header, which starts with a time")
	}
	if h.program, message, _ = cutByte(line, ' '); !bytes.HasSuffix(h.program, []byte(":")) && !bytes.HasSuffix(h.program, []byte("]")) {
		h.host = h.program
		h.program, message, _ = cutByte(message, ' ')
	}
	h.program, _, _ = cutByte(bytes.TrimSuffix(h.program, []byte(":")), '[')
	return h, message, nil
}

func cutRFC5424(line []byte) (h syslogHeader, message []byte, err error) {
	var parts [5][]byte
	for i := range parts {
		if parts[i], line, _ = cutByte(line, ' '); string(parts[i]) == "-" {
			parts[i] = nil
		}
	}
	end := structuredDataLength(line)
	if end == 0 || end < len(line) && line[end] != ' ' {
		return h, nil, badFile("expected an RFC 5424 header: time, host, program, process, message ID and structured data")
	}
	return syslogHeader{parts[0], parts[1], parts[2]}, trimLine(line[end:]), nil
}

// structuredDataLength measures a dash, or elements in brackets. It is 0 for anything else.
func structuredDataLength(text []byte) (end int) {
	if len(text) > 0 && text[0] == '-' {
		return 1
	}
	quoted := false
	for i := 0; i < len(text) && text[end] == '['; i++ {
		switch {
		case text[i] == '\\':
			i++
		case text[i] == '"':
			quoted = !quoted
		case text[i] == ']' && !quoted:
			end = i + 1
		}
	}
	return end
}
