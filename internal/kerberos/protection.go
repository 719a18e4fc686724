package kerberos

import (
	"slices"
	"strings"

	"pghbase/internal/pgerr"
)

// Protection is what a session does for the messages that follow its handshake.
// The values are SASL's bits.
type Protection byte

// The levels of protection.
const (
	Authentication Protection = 1 << iota // nothing
	Integrity                             // signs them
	Privacy                               // encrypts them too
)

var (
	strongestFirst  = []Protection{Privacy, Integrity, Authentication}
	protectionNames = map[Protection]string{Authentication: "authentication", Integrity: "integrity", Privacy: "privacy"}
)

// String names the levels in a set of them.
func (p Protection) String() string {
	var names []string
	for _, level := range strongestFirst {
		if p&level != 0 {
			names = append(names, protectionNames[level])
		}
	}
	return strings.Join(names, " or ")
}

// ParseProtection reads levels with commas between, as Hadoop writes them, and
// returns the set. No text gives the empty set.
func ParseProtection(text string) (set Protection, _ error) {
	for name := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return r == ',' || r == ' ' }) {
		i := slices.IndexFunc(strongestFirst, func(level Protection) bool { return protectionNames[level] == name })
		if i < 0 {
			return 0, pgerr.New(pgerr.InvalidParameterValue, "unknown level of protection %q", name).
				WithHint("The levels are authentication, integrity and privacy.")
		}
		set |= strongestFirst[i]
	}
	return set, nil
}

// Strongest returns the strongest level in a set, or 0 if it is empty.
func (p Protection) Strongest() Protection {
	for _, level := range strongestFirst {
		if p&level != 0 {
			return level
		}
	}
	return 0
}
