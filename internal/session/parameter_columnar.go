package session

import (
	"strings"

	"pghbase/internal/table"
)

// columnarChoice reads a Boolean, or "always".
func columnarChoice() *syntax {
	either := flag(func(v *values, on bool) {
		if v.options.Columnar = table.Never; on {
			v.options.Columnar = table.ByCost
		}
	})
	return &syntax{kind: "enum", choices: []string{"on", "off", "always"}, read: func(v *values, name, text string) (string, error) {
		if strings.EqualFold(text, "always") {
			v.options.Columnar = table.Always
			return "always", nil
		}
		return either.read(v, name, text)
	}}
}
