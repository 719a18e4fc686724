package function

import "pghbase/internal/types"

func init() {
	window := func(name string, args []types.OID, ret types.OID, doc, call, want string) *Func {
		example := "SELECT " + call + " OVER (ORDER BY x) FROM unnest(ARRAY[10, 20, 20]) AS x ORDER BY x, 1"
		return &Func{Name: name, Args: args, Ret: ret, Window: true, CalledOnNull: true, Doc: doc, Example: example, Want: want}
	}
	one, offset, fallback := sig(AnyElement), sig(AnyElement, tInt4), sig(AnyCompatible, tInt4, AnyCompatible)
	register("Window functions",
		window("row_number", sig(), tInt8, "The row's place in its partition.", "row_number()", "1\n2\n3"),
		window("rank", sig(), tInt8, "The place of the row's first peer.", "rank()", "1\n2\n2"),
		window("dense_rank", sig(), tInt8, "The place of the row's group of peers.", "dense_rank()", "1\n2\n2"),
		window("percent_rank", sig(), tFloat8, "The share of the other rows that come before the row's peers.", "percent_rank()", "0\n0.5\n0.5"),
		window("cume_dist", sig(), tFloat8, "The share of the rows up to the row's last peer.", "cume_dist()", "0.3333333333333333\n1\n1"),
		window("ntile", sig(tInt4), tInt4, "Which of so many nearly equal buckets the row is in.", "ntile(2)", "1\n1\n2"),
		window("lag", one, AnyElement, "The value in the row before.", "lag(x)", "NULL\n10\n20"),
		window("lag", offset, AnyElement, "The value so many rows before.", "lag(x, 2)", "NULL\n10\nNULL"),
		window("lag", fallback, AnyCompatible, "The same, or the last argument if there is no such row.", "lag(x, 1, 0)", "0\n10\n20"),
		window("lead", one, AnyElement, "The value in the row after.", "lead(x)", "20\n20\nNULL"),
		window("lead", offset, AnyElement, "The value so many rows after.", "lead(x, 2)", "20\nNULL\nNULL"),
		window("lead", fallback, AnyCompatible, "The same, or the last argument if there is no such row.", "lead(x, 1, 0)", "20\n0\n20"),
		window("first_value", one, AnyElement, "The value in the frame's first row.", "first_value(x)", "10\n10\n10"),
		window("last_value", one, AnyElement, "The value in the frame's last row.", "last_value(x)", "10\n20\n20"),
		window("nth_value", offset, AnyElement, "The value in the frame's n-th row.", "nth_value(x, 2)", "NULL\n20\n20"),
	)
}
