package function

import (
	"slices"

	"pghbase/internal/types"
)

func init() {
	const doc = "OVERLAPS: whether two periods, each given by its ends or by its start and length, share any time."
	for _, t := range append(slices.Clone(timestampTypes), timestampType{oid: tTime}) {
		at := func(hour string) string { return t.literal("2024-01-31 " + hour + ":00") }
		for _, first := range sig(t.oid, tInterval) {
			for _, second := range sig(t.oid, tInterval) {
				ends := map[types.OID]string{t.oid: at("12"), tInterval: "interval '2 hours'"}
				f := scalar("overlaps", sig(t.oid, first, t.oid, second), tBool, rowwise(periodsOverlap), doc,
					"overlaps("+at("09")+", "+ends[first]+", "+at("10")+", "+ends[second]+")", "t")
				register(datesTitle, t.zoned(f).calledOnNull())
			}
		}
	}
}

func periodsOverlap(c *Call) rowFunc {
	z := zoneFor(c, c.Args[0].OID)
	// period puts the earlier or only known end first.
	period := func(args []types.Datum, k int) (start, end types.Datum, err error) {
		start, end = args[k], args[k+1]
		switch {
		case c.Args[k+1].OID != tInterval || end.Null:
		case start.Null:
			end = types.Null
		case c.Args[k].OID == tTime:
			end.Int = moveTime(start.Int, end.Bytes, 1)
		default:
			end.Int, err = moveTimestamp(z, start.Int, end.Bytes, 1)
		}
		if start.Null || (!end.Null && end.Int < start.Int) {
			return end, start, err
		}
		return start, end, err
	}
	return func(buf []byte, args []types.Datum) (types.Datum, []byte, error) {
		start, end, err := period(args, 0)
		if err != nil {
			return types.Null, buf, err
		}
		nextStart, nextEnd, err := period(args, 2)
		if nextStart.Int < start.Int {
			start, end, nextStart, nextEnd = nextStart, nextEnd, start, end
		}
		within := start.Int < nextStart.Int && nextStart.Int < end.Int
		unknown := start.Null || nextStart.Null || end.Null || (nextEnd.Null && !within)
		return types.Datum{Null: unknown, Int: truth(within || start.Int == nextStart.Int)}, buf, err
	}
}
