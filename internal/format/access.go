package format

import (
	"bytes"
	"encoding/hex"
	"strings"

	"pghbase/internal/types"
)

// The fields of a web server's access log.
const (
	accessAt = iota
	accessClient
	accessMethod
	accessPath
	accessProtocol
	accessStatus
	accessBytes
	accessReferrer
	accessUserAgent
	accessVhost
	accessPort
	accessClientName
	accessIdent
	accessUser
	accessExtra
)

// accessLog is the common and combined formats of Apache and nginx, with or without a virtual host:
//
//	[vhost[:port]] client ident user [time] "request" status bytes ["referrer" "agent"] [extra]
var accessLog = logFormat{parse: parseAccess, fields: columnsOf([]namedType{
	accessAt: {"at", types.Timestamptz}, accessClient: {"client", types.Inet},
	accessMethod: {"method", types.Text}, accessPath: {"path", types.Text}, accessProtocol: {"protocol", types.Text},
	accessStatus: {"status", types.Int4}, accessBytes: {"bytes", types.Int8},
	accessReferrer: {"referrer", types.Text}, accessUserAgent: {"user_agent", types.Text},
	accessVhost: {"vhost", types.Text}, accessPort: {"port", types.Int4}, accessClientName: {"client_name", types.Text},
	accessIdent: {"ident", types.Text}, accessUser: {"remote_user", types.Text}, accessExtra: {"extra", types.Text},
})}

func parseAccess(s *splitter, line []byte) error {
	open := bytes.Index(line, []byte(" ["))
	if line[0] == '[' || open < 0 {
		return badFile("expected a client, an identity and a user, and then a time in brackets")
	}
	if err := s.accessParties(line[:open]); err != nil {
		return err
	}
	at, rest, found := bytes.Cut(line[open+2:], []byte("] "))
	if s.fields[accessAt].text = at; !found || len(at) == 0 {
		return badFile("expected a time in brackets, and then a request")
	}
	request, rest, err := s.cutLogged(rest, "request")
	if err != nil {
		return err
	}
	s.accessRequest(request)
	for _, i := range [...]int{accessStatus, accessBytes} {
		var number []byte
		if number, rest, _ = cutByte(rest, ' '); !isNumber(number) && string(number) != "-" {
			return badFile(`expected a status and a size after the request, found "%s"`, excerpt(number))
		}
		s.setLogged(i, number)
	}
	if len(rest) > 0 && rest[0] == '"' {
		var referrer, agent []byte
		if referrer, rest, err = s.cutLogged(rest, "referrer"); err == nil {
			agent, rest, err = s.cutLogged(rest, "user agent")
		}
		s.setLogged(accessReferrer, referrer)
		s.setLogged(accessUserAgent, agent)
	}
	s.give(accessExtra, rest)
	return err
}

// setLogged leaves a dash NULL.
func (s *splitter) setLogged(i int, value []byte) {
	if len(value) != 1 || value[0] != '-' {
		s.fields[i] = field{value, true}
	}
}

// accessParties reads what precedes the time. A user's name may hold spaces, so
// it is the second word that tells whether the first is a virtual host.
func (s *splitter) accessParties(text []byte) error {
	client, text, _ := cutByte(text, ' ')
	ident, user, found := cutByte(text, ' ')
	if !found || client[len(client)-1] == ',' {
		return badFile("expected one client, an identity and a user before the time")
	}
	if third, rest, more := cutByte(user, ' '); more && string(ident) != "-" && (string(third) == "-" || isAddress(ident)) {
		host := client
		if colon := bytes.LastIndexByte(host, ':'); colon > 0 && isNumber(host[colon+1:]) && !isAddress(host) {
			host, s.fields[accessPort].text = host[:colon], host[colon+1:]
		}
		s.setLogged(accessVhost, host)
		client, ident, user = ident, third, rest
	}
	if isAddress(client) {
		s.fields[accessClient].text = client
	} else {
		s.setLogged(accessClientName, client)
	}
	s.setLogged(accessIdent, ident)
	if string(user) == `""` { // Apache's spelling of an empty name
		user = user[:0]
	}
	s.setLogged(accessUser, s.unescapeLogged(user))
	return nil
}

// isAddress tells an IP address from a host's name. It goes by the characters
// alone, so that a damaged address is an error and not a name.
func isAddress(text []byte) bool {
	dots := 0
	for _, c := range text {
		if c == '.' {
			dots++
		} else if c < '0' || c > '9' {
			return bytes.Count(text, []byte{':'}) > 1 && len(bytes.Trim(text, "0123456789abcdefABCDEF:.")) == 0
		}
	}
	return dots == 3
}

// accessRequest puts all of a request in the path if it does not start with a method.
func (s *splitter) accessRequest(request []byte) {
	method, path, found := cutByte(request, ' ')
	for _, c := range method {
		found = found && ('A' <= c && c <= 'Z' || c == '-' || c == '_')
	}
	if !found || len(method) == 0 {
		s.setLogged(accessPath, request)
		return
	}
	if space := bytes.LastIndexByte(path, ' '); space >= 0 && bytes.HasPrefix(path[space+1:], []byte("HTTP/")) {
		path, s.fields[accessProtocol].text = path[:space], path[space+1:]
	}
	s.fields[accessMethod].text, s.fields[accessPath].text = method, path
}

// cutLogged takes a quoted value, and the space after it, off the front of a text.
func (s *splitter) cutLogged(text []byte, what string) (value, rest []byte, err error) {
	if len(text) == 0 || text[0] != '"' {
		return nil, nil, badFile("expected the %s in quotes", what)
	}
	for end := 1; ; end++ {
		i := bytes.IndexByte(text[end:], '"')
		if end += i; i < 0 {
			return nil, nil, badFile("the %s has no closing quote", what)
		}
		backslashes := 0
		for text[end-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 && (end+1 == len(text) || text[end+1] == ' ') {
			return s.unescapeLogged(text[1:end]), text[min(end+2, len(text)):], nil
		}
	}
}

// unescapeLogged undoes a server's escapes, unless the bytes would then not be text.
func (s *splitter) unescapeLogged(value []byte) []byte {
	if bytes.IndexByte(value, '\\') < 0 {
		return value
	}
	start := len(s.unescaped)
	for i := 0; i < len(value); i++ {
		c := [1]byte{value[i]}
		if rest := value[i+1:]; c[0] == '\\' && len(rest) > 0 {
			if letter := strings.IndexByte(controlLetters+`"\`, rest[0]); letter >= 0 {
				c[0], i = (controls + `"\`)[letter], i+1
			} else if rest[0] == 'x' && len(rest) > 2 {
				if _, err := hex.Decode(c[:], rest[1:3]); err == nil {
					i += 3
				}
			}
		}
		s.unescaped = append(s.unescaped, c[0])
	}
	if types.CheckText(s.unescaped[start:]) != nil {
		return value
	}
	return s.unescaped[start:]
}
