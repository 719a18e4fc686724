package session

import (
	"cmp"
	"time"

	"pghbase/internal/table/mapped"
	"pghbase/internal/types"
)

// applyAsOf reads a time once, so that "now" and a later change of TimeZone leave it where it is.
func applyAsOf(v *values, name, text string) (string, error) {
	if v.options.Before = 0; text == "" {
		return "", nil
	}
	t := types.Timestamptz.Type()
	at, _, err := types.TextParser(t, &types.Context{Zone: cmp.Or(v.zone, time.UTC), Now: types.FromTime(time.Now())})(nil, []byte(text))
	if err != nil || mapped.MillisOf(at.Int) < 0 {
		return "", invalidValue(name, text).WithHint("Give a timestamp from 1970 on, or '' for the present.")
	}
	v.options.Before = mapped.MillisOf(at.Int) + 1
	return string(types.TextFormatter(t, &types.Context{Zone: time.UTC})(nil, at)), nil
}
