package function

import (
	"math"

	"github.com/axiomhq/hyperloglog"
	"github.com/zeebo/xxh3"

	"pghbase/internal/types"
	"pghbase/internal/types/numeric"
	"pghbase/internal/vector"
)

const statistics = "Statistical aggregates"

func init() {
	for _, s := range []struct {
		names        []string
		spread       dispersion
		doc          string
		exact, float string
	}{
		{[]string{"variance", "var_samp"}, dispersion{sample: true}, "Variance of a sample.", "7.0000000000000000", "7"},
		{[]string{"var_pop"}, dispersion{}, "Variance of a population.", "4.6666666666666667", "4.666666666666667"},
		{[]string{"stddev", "stddev_samp"}, dispersion{true, true}, "Standard deviation of a sample.", "2.6457513110645906", "2.6457513110645907"},
		{[]string{"stddev_pop"}, dispersion{root: true}, "Standard deviation of a population.", "2.1602468994692868", "2.160246899469287"},
	} {
		for _, name := range s.names {
			for _, t := range numberTypes {
				if example := over(name+"(x)", t.name); t.exact {
					register(statistics, aggregate(name, sig(t.oid), tNumeric, s.spread.exact, s.doc, example, s.exact))
				} else {
					register(statistics, aggregate(name, sig(t.oid), tFloat8, fromMoments(s.spread.float), s.doc, example, s.float))
				}
			}
		}
	}
	const pairs = "(y, x) FROM (VALUES (1, 0), (3, 2), (8, 4), (9, NULL)) AS t(y, x)"
	ofPairs := func(name, doc, want string, f func(m *moments) (float64, bool)) *Func {
		return aggregate(name, sig(tFloat8, tFloat8), tFloat8, fromMoments(f), doc, "SELECT "+name+pairs, want)
	}
	register(statistics,
		aggregate("regr_count", sig(tFloat8, tFloat8), tInt8, countRows, "Number of pairs (y, x) without a null.", "SELECT regr_count"+pairs, "3"),
		ofPairs("regr_avgx", "Mean of x.", "2", func(m *moments) (float64, bool) { return m.x / m.n, true }),
		ofPairs("regr_avgy", "Mean of y.", "4", func(m *moments) (float64, bool) { return m.y / m.n, true }),
		ofPairs("regr_sxx", "Sum of the squared deviations of x.", "8", func(m *moments) (float64, bool) { return m.xx, true }),
		ofPairs("regr_syy", "Sum of the squared deviations of y.", "26", func(m *moments) (float64, bool) { return m.yy, true }),
		ofPairs("regr_sxy", "Sum of the products of the deviations.", "14", func(m *moments) (float64, bool) { return m.xy, true }),
		ofPairs("regr_slope", "Slope of the least-squares line.", "1.75", func(m *moments) (float64, bool) { return m.xy / m.xx, m.xx != 0 }),
		ofPairs("regr_intercept", "The y at which that line has an x of 0.", "0.5", func(m *moments) (float64, bool) {
			return (m.y - m.x*m.xy/m.xx) / m.n, m.xx != 0
		}),
		ofPairs("regr_r2", "Square of the correlation.", "0.9423076923076923", func(m *moments) (float64, bool) {
			if m.yy == 0 {
				return 1, m.xx != 0
			}
			return m.xy * m.xy / (m.xx * m.yy), m.xx != 0
		}),
		ofPairs("corr", "Correlation.", "0.9707253433941511", func(m *moments) (float64, bool) {
			return m.xy / math.Sqrt(m.xx*m.yy), m.xx != 0 && m.yy != 0
		}),
		ofPairs("covar_pop", "Covariance of a population.", "4.666666666666667", func(m *moments) (float64, bool) { return m.xy / m.n, true }),
		ofPairs("covar_samp", "Covariance of a sample.", "7", func(m *moments) (float64, bool) { return m.xy / (m.n - 1), m.n > 1 }),
		aggregate("approx_count_distinct", sig(Any), tInt8, estimateDistinct,
			"About how many distinct values there are, in at most 16 kB a group. The standard error is 0.8%. PostgreSQL lacks it.",
			over("approx_count_distinct(x % 4)", "int4"), "2"),
	)
}

// dispersion is a variance or, with root, a standard deviation.
type dispersion struct{ sample, root bool }

func (d dispersion) float(m *moments) (float64, bool) {
	divisor := m.n - float64(truth(d.sample))
	if d.root {
		return math.Sqrt(m.xx / divisor), divisor > 0
	}
	return m.xx / divisor, divisor > 0
}

type exactMoments struct {
	exactState
	squares numeric.Sum
}

func (d dispersion) exact(call *Call) Accumulator {
	var c calculator
	return &reducer[exactMoments]{
		add: func(s *exactMoments, args []*vector.Vector, i int32) error {
			c.reset()
			var x []byte
			if call.Args[0].Kind() == types.KindInt {
				x = c.int(args[0].Ints[i])
			} else {
				x = args[0].Bytes[i]
			}
			s.count++
			s.sum.Add(x)
			s.squares.Add(c.do(numeric.Mul, x, x))
			return c.err
		},
		merge: func(into, from *exactMoments) error {
			into.count += from.count
			into.sum.Merge(&from.sum)
			into.squares.Merge(&from.squares)
			return nil
		},
		result: func(buf []byte, s *exactMoments) (types.Datum, []byte, error) {
			divisor := s.count - truth(d.sample)
			if divisor <= 0 {
				return types.Null, buf, nil
			}
			c.reset()
			n, sum := c.int(s.count), c.keep(s.sum.Append(c.buf))
			result := c.do(numeric.Sub, c.do(numeric.Mul, n, c.keep(s.squares.Append(c.buf))), c.do(numeric.Mul, sum, sum))
			if numeric.Sign(result) <= 0 {
				return built(numeric.AppendInt(buf, 0), nil)
			}
			if result = c.do(numeric.Div, result, c.do(numeric.Mul, n, c.int(divisor))); d.root && numeric.IsFinite(result) {
				result = c.keep(numeric.SqrtAt(c.buf, result, numeric.Scale(result)))
			}
			return types.Datum{Bytes: result}, buf, c.err
		},
	}
}

// moments are the count, the sums, and the sums of products of deviations from the means.
// Updating those directly (after Youngs and Cramer) loses far less than summing squares would.
type moments struct{ n, x, y, xx, yy, xy float64 }

// add rounds as PostgreSQL does, which is not the same for one variable as for two.
func (m *moments) add(x, y float64, pair bool) error {
	before := *m
	m.n, m.x, m.y = m.n+1, m.x+x, m.y+y
	if before.n == 0 {
		// Zero, unless the value is not finite.
		m.xx, m.yy, m.xy = x-x, y-y, (x-x)+(y-y) //nolint:staticcheck,gocritic // As above.
		return nil
	}
	dx, dy, scale := x*m.n-m.x, y*m.n-m.y, 1/(m.n*before.n)
	if pair {
		m.xx, m.yy, m.xy = m.xx+dx*dx*scale, m.yy+dy*dy*scale, m.xy+dx*dy*scale
	} else {
		m.xx += dx * dx / (m.n * before.n)
	}
	return m.checkOverflow(&before, &moments{x: x, y: y})
}

func (m *moments) merge(other *moments) error {
	a, b := *m, *other
	if a.n == 0 || b.n == 0 {
		if a.n == 0 {
			*m = b
		}
		return nil
	}
	n, dx, dy := a.n+b.n, a.x/a.n-b.x/b.n, a.y/a.n-b.y/b.n
	weight := a.n * b.n
	*m = moments{n, a.x + b.x, a.y + b.y, a.xx + b.xx + weight*dx*dx/n, a.yy + b.yy + weight*dy*dy/n, a.xy + b.xy + weight*dx*dy/n}
	return m.checkOverflow(&a, &b)
}

// checkOverflow refuses an infinity that came of the finite a and b.
func (m *moments) checkOverflow(a, b *moments) error {
	overflowed := func(sum, squares, a, b float64) bool {
		return (math.IsInf(sum, 0) || math.IsInf(squares, 0)) && !math.IsInf(a, 0) && !math.IsInf(b, 0)
	}
	if overflowed(m.x, m.xx, a.x, b.x) || overflowed(m.y, m.yy, a.y, b.y) {
		return errFloatOverflow
	}
	for _, product := range [...]*float64{&m.xx, &m.yy, &m.xy} {
		if math.IsInf(*product, 0) {
			*product = math.NaN()
		}
	}
	return nil
}

// fromMoments makes an aggregate of (y, x), or of x alone. F sees at least one row, and says whether there is a result.
func fromMoments(f func(*moments) (float64, bool)) func(*Call) Accumulator {
	return func(*Call) Accumulator {
		return &reducer[moments]{
			add: func(m *moments, args []*vector.Vector, i int32) error {
				return m.add(args[len(args)-1].Floats[i], args[0].Floats[i], len(args) == 2)
			},
			merge: (*moments).merge,
			result: func(buf []byte, m *moments) (types.Datum, []byte, error) {
				result, ok := f(m)
				return types.Datum{Null: !ok || m.n == 0, Float: result}, buf, nil
			},
		}
	}
}

type sketch struct {
	*hyperloglog.Sketch
	rows int
}

func estimateDistinct(c *Call) Accumulator {
	key := types.KeyFormatter(c.Args[0])
	var buf []byte
	count := func(s *sketch, rows int) *sketch {
		if s.rows += rows; s.Sketch == nil {
			s.Sketch = hyperloglog.New()
		}
		return s
	}
	return &reducer[sketch]{
		add: func(s *sketch, args []*vector.Vector, i int32) error {
			buf = key(buf[:0], args[0].Get(int(i)))
			count(s, 1).InsertHash(xxh3.Hash(buf))
			return nil
		},
		merge: func(into, from *sketch) error {
			if from.rows == 0 || into == from {
				return nil
			}
			return count(into, from.rows).Merge(from.Sketch)
		},
		result: func(buf []byte, s *sketch) (d types.Datum, _ []byte, _ error) {
			if s.rows > 0 {
				d.Int = int64(s.Estimate())
			}
			return d, buf, nil
		},
		size: func(s *sketch) int {
			const empty, perRow, full = 256, 8, 1 << 14
			return min(s.rows, 1)*empty + min(s.rows*perRow, full)
		},
	}
}
