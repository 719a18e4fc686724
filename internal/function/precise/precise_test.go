package precise

import (
	"math"
	"math/rand/v2"
	"testing"

	"pghbase/internal/testenv"
)

// TestAgreesWithPostgres allows a rare difference in the last bit, where the C library
// itself does not round correctly.
func TestAgreesWithPostgres(t *testing.T) {
	pg, r := testenv.PostgresConn(t), rand.New(rand.NewPCG(1, 2))
	xs := []float64{1, 2, 10, 100, 0.5, 0.001, 1e-300, math.Pi, math.Pi / 2, math.NaN()}
	for range 5000 {
		xs = append(xs, r.Float64()*math.Pow(10, float64(r.IntN(6)-3)))
	}
	for sql, f := range map[string]func(float64) float64{
		"exp(x)": Exp, "ln(x)": Log, "log(x)": Log10, "sin(x)": Sin, "cos(x)": Cos, "tan(x)": Tan,
		"ln(1 + x / 1e9)":         func(x float64) float64 { return Log(1 + x/1e9) },
		"sin(-1e9 * x)":           func(x float64) float64 { return Sin(-1e9 * x) },
		"power(1 + x, 37.3)":      func(x float64) float64 { return Pow(1+x, 37.3) },
		"power(-1 - x, -3)":       func(x float64) float64 { return Pow(-1-x, -3) },
		"asin(x / (1 + x))":       func(x float64) float64 { return Asin(x / (1 + x)) },
		"acos((1 - x) / (1 + x))": func(x float64) float64 { return Acos((1 - x) / (1 + x)) },
		"atan2(x, 1 - x)":         func(x float64) float64 { return Atan2(x, 1-x) },
	} {
		var want []float64
		if err := pg.QueryRow(t.Context(), "SELECT array_agg("+sql+") FROM unnest($1::float8[]) AS x", xs).Scan(&want); err != nil {
			t.Fatal(sql, err)
		}
		inexact := 0
		for i, x := range xs {
			got := f(x)
			if got == want[i] || math.IsNaN(got) && math.IsNaN(want[i]) {
				continue
			}
			if inexact++; math.Nextafter(got, want[i]) != want[i] {
				t.Errorf("%s for %v is %v, want %v", sql, x, got, want[i])
			}
		}
		if t.Logf("%s: %d of %d differ", sql, inexact, len(xs)); inexact > len(xs)/200 {
			t.Fail()
		}
	}
}
