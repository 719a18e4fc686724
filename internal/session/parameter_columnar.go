package session

import (
	"strings"

	"pghbase/internal/table"
)

// applyColumnar reads a Boolean, or "always".
func applyColumnar(v *values, name, text string) (string, error) {
	if strings.EqualFold(text, "always") {
		v.options.Columnar = table.Always
		return "always", nil
	}
	return flag(func(v *values, on bool) {
		if v.options.Columnar = table.Never; on {
			v.options.Columnar = table.ByCost
		}
	})(v, name, text)
}
