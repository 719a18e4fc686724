package importer

import (
	"strconv"
	"strings"
	"unicode"
)

// maxNameBytes is where PostgreSQL cuts a name.
const maxNameBytes = 63

// localNames gives each of some remote things a distinct name in lower case. Each
// has a list of choices, and takes the first that is no other's choice of that rank.
// Those that still clash are numbered.
func localNames(choices ...[]string) []string {
	type ranked struct {
		rank int
		name string
	}
	wanted := map[ranked]int{}
	for _, list := range choices {
		for rank, name := range list {
			wanted[ranked{rank, fold(name, "")}]++
		}
	}
	names, taken := make([]string, len(choices)), map[string]bool{}
	for i, list := range choices {
		rank := 0
		for rank < len(list)-1 && wanted[ranked{rank, fold(list[rank], "")}] > 1 {
			rank++
		}
		names[i] = fold(list[rank], "")
		for n := 2; taken[names[i]]; n++ {
			names[i] = fold(list[rank], "_"+strconv.Itoa(n))
		}
		taken[names[i]] = true
	}
	return names
}

// plain returns a name that SQL takes without quotes, whatever bytes the remote one has.
func (r *Request) plain(name string) string {
	name = strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return unicode.ToLower(c)
		}
		return '_'
	}, name)
	if name == "" || '0' <= name[0] && name[0] <= '9' {
		return "_" + name
	} else if r.Reserved(name) {
		return name + "_"
	}
	return name
}

// fold returns a name as SQL reads it without quotes, cut to leave room for a suffix.
func fold(name, suffix string) string {
	name = strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, name)
	return strings.ToValidUTF8(name[:min(len(name), maxNameBytes-len(suffix))], "") + suffix
}
