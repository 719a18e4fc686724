package segment

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pghbase/internal/types"
	"pghbase/internal/types/numeric"
	"pghbase/internal/vector"
)

// sample is a kind of column, and the most bits that a value of it should take in a full segment.
type sample struct {
	name  string
	of    types.OID
	bits  float64
	value func(r *rand.Rand, i int) types.Datum
}

func integer(n int64) types.Datum { return types.Datum{Int: n} }

func text(format string, args ...any) types.Datum {
	return types.Datum{Bytes: fmt.Appendf(nil, format, args...)}
}

var samples = []sample{
	{"serial", types.Int8, 0.1, func(_ *rand.Rand, i int) types.Datum { return integer(1e12 + int64(i)) }},
	{"seconds", types.Timestamp, 2.3, func(r *rand.Rand, i int) types.Datum { return integer(7e14 + 1e6*int64(5*i+r.IntN(2))) }},
	{"runs", types.Int4, 0.3, func(_ *rand.Rand, i int) types.Datum { return integer(int64(i / 300 * 7919 % 100003)) }},
	{"small", types.Int4, 5.2, func(r *rand.Rand, _ int) types.Datum { return integer(r.Int64N(32) - 16) }},
	{"wide", types.Int8, 61.5, func(r *rand.Rand, _ int) types.Datum { return integer(r.Int64N(1 << 61)) }},
	{"extremes", types.Int8, 65, func(r *rand.Rand, _ int) types.Datum {
		return integer([]int64{math.MinInt64, math.MaxInt64, 0, int64(r.Uint64())}[r.IntN(4)])
	}},
	{"floats", types.Float8, 16, func(r *rand.Rand, _ int) types.Datum {
		return types.Datum{Float: []float64{math.NaN(), math.Inf(-1), math.Copysign(0, -1), 0, 1.5}[r.IntN(5)]}
	}},
	{"prices", types.Numeric, 14.2, func(r *rand.Rand, _ int) types.Datum {
		return types.Datum{Bytes: numeric.AppendScaled(nil, r.Int64N(10000)-99, 2)}
	}},
	{"mixed scales", types.Numeric, 5.2, func(r *rand.Rand, _ int) types.Datum {
		return types.Datum{Bytes: numeric.AppendScaled(nil, 10*r.Int64N(9), r.IntN(3))}
	}},
	{"customers", types.Text, 12, func(r *rand.Rand, _ int) types.Datum { return text("customer-%d", r.IntN(1000)) }},
	{"buckets", types.Text, 18, func(r *rand.Rand, _ int) types.Datum { return text("bucket-%d", r.IntN(10000)) }},
	{"methods", types.Text, 2.2, func(r *rand.Rand, _ int) types.Datum {
		return text("%s", []string{"GET", "PUT", "HEAD", "POST"}[r.IntN(4)])
	}},
	{"padded", types.Bpchar, 2.2, func(r *rand.Rand, _ int) types.Datum { return text("%s", []string{"", "a", "a  ", "a\x01"}[r.IntN(4)]) }},
	{"paths", types.Text, 110, func(r *rand.Rand, _ int) types.Datum { return text("objects/%x", r.Uint64()) }},
	{"long", types.Text, 30, func(r *rand.Rand, _ int) types.Datum { return text("%0300d", r.IntN(3)) }},
	{"nulls", types.Text, 0.1, func(*rand.Rand, int) types.Datum { return types.Null }},
}

func (s sample) values(r *rand.Rand, rows int, nulls float64) []types.Datum {
	values := make([]types.Datum, rows)
	for i := range values {
		if values[i] = s.value(r, i); r.Float64() < nulls {
			values[i] = types.Null
		}
	}
	return values
}

func build(t types.Type, values []types.Datum) (*Header, []byte) {
	b, v, keys := NewBuilder([]Field{{1, t}}), vector.New(t), make([][]byte, vector.BatchSize)
	for ; len(values) > 0 && !b.Full(); values = values[v.Len():] {
		v.Reset(min(len(values), vector.BatchSize))
		for i := range v.Len() {
			v.Set(i, values[i])
		}
		for sel := vector.All(v.Len()); len(sel) > 0 && !b.Full(); {
			sel = b.Add([]*vector.Vector{v}, keys, sel)
		}
	}
	h, columns := b.Finish()
	return h, columns[0]
}

func read(column *vector.Column, t types.Type, row int) types.Datum {
	v := vector.New(t)
	v.View(column, row, row+1)
	return v.Get(0)
}

func same(a, b types.Datum) bool {
	return a.Null == b.Null && a.Int == b.Int && math.Float64bits(a.Float) == math.Float64bits(b.Float) && bytes.Equal(a.Bytes, b.Bytes)
}

func TestColumnsComeBackExactly(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, s := range samples {
		for _, rows := range []int{1, 2, 255, 257, 5000} {
			for _, nulls := range []float64{0, 0.3, 0.999} {
				checkRoundTrip(t, s, s.values(r, rows, nulls))
			}
		}
	}
}

func checkRoundTrip(t *testing.T, s sample, values []types.Datum) {
	of := s.of.Type()
	built, stored := build(of, values)
	h, err := DecodeHeader(built.Append(nil))
	if err != nil {
		t.Fatal(s.name, err)
	}
	column, err := Decode(stored, of, h.Rows)
	if err != nil || h.Rows != len(values) {
		t.Fatal(s.name, h.Rows, err)
	}
	summary, compare, nulls, least, greatest := h.Column(1), Comparer(of), 0, false, false
	for i, want := range values {
		if got := read(column, of, i); !same(got, want) {
			t.Fatalf("%s: row %d of %d is %v, want %v", s.name, i, len(values), got, want)
		}
		if want.Null {
			nulls++
		} else if summary.Bounded {
			if compare(want, summary.Min) < 0 || compare(want, summary.Max) > 0 {
				t.Fatalf("%s: %v is outside %+v", s.name, want, summary)
			}
			least, greatest = least || compare(want, summary.Min) == 0, greatest || compare(want, summary.Max) == 0
		}
	}
	bounded := nulls < len(values) && s.name != "long"
	if summary.Nulls != nulls || summary.Size != len(stored) || summary.Bounded != bounded || least != bounded || greatest != bounded {
		t.Errorf("%s: %+v does not describe %d rows with %d nulls", s.name, summary, len(values), nulls)
	}
	for i := 1; column.Dict != nil && i < column.Dict.Len(); i++ {
		if compare(column.Dict.Get(i-1), column.Dict.Get(i)) > 0 {
			t.Fatalf("%s: the dictionary is out of order", s.name)
		}
	}
}

func TestColumnsAreSmall(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for _, s := range samples {
		h, stored := build(s.of.Type(), s.values(r, MaxRows, 0))
		if bits := 8 * float64(len(stored)) / float64(h.Rows); bits > s.bits {
			t.Errorf("%s takes %.2f bits a value, want at most %v", s.name, bits, s.bits)
		}
	}
}

func TestLaterFormatsAreRefused(t *testing.T) {
	h, stored := build(types.Int8.Type(), []types.Datum{{Int: 1}})
	header := h.Append(nil)
	header[0]++
	stored[0]++
	if _, err := DecodeHeader(header); err == nil {
		t.Error("the header was read")
	}
	if _, err := Decode(stored, types.Int8.Type(), 1); err == nil {
		t.Error("the column was read")
	}
}

func FuzzDecode(f *testing.F) {
	r := rand.New(rand.NewPCG(5, 6))
	for n, s := range samples {
		for _, rows := range []int{20, 300} {
			_, stored := build(s.of.Type(), s.values(r, rows, 0.1))
			f.Add(stored, uint8(n), uint16(rows-1))
		}
	}
	f.Fuzz(func(_ *testing.T, stored []byte, n uint8, last uint16) {
		of := samples[int(n)%len(samples)].of.Type()
		if column, err := Decode(stored, of, int(last)+1); err == nil {
			for row := range min(int(last), 300) {
				read(column, of, row)
			}
			read(column, of, int(last))
		}
	})
}

func FuzzDecodeHeader(f *testing.F) {
	r := rand.New(rand.NewPCG(7, 8))
	for _, s := range samples {
		h, _ := build(s.of.Type(), s.values(r, 20, 0.1))
		f.Add(h.Append(nil))
	}
	f.Fuzz(func(t *testing.T, stored []byte) {
		h, err := DecodeHeader(stored)
		if err != nil {
			return
		}
		if again, err := DecodeHeader(h.Append(nil)); err != nil || !bytes.Equal(again.Append(nil), h.Append(nil)) {
			t.Errorf("%+v became %+v: %v", h, again, err)
		}
	})
}

func FuzzInts(f *testing.F) {
	f.Add([]byte{1, 1, 1, 1, 1, 1, 1, 1, 1, 200}, int64(math.MaxInt64), int64(1))
	f.Add([]byte{0, 255, 3, 128}, int64(-5), int64(1<<56+1))
	f.Fuzz(func(t *testing.T, steps []byte, base, factor int64) {
		values := make([]int64, len(steps))
		for i, step := range steps {
			values[i] = base + factor*int64(step)
		}
		c := Cursor{Rest: appendInts(nil, values)}
		if got := c.ints(len(values)); c.Err() != nil || !slices.Equal(got, values) {
			t.Errorf("%d became %d", values, got)
		}
	})
}

// BenchmarkSegment times the writing and the reading of a full segment of rows like a log's.
func BenchmarkSegment(b *testing.B) {
	r, keys := rand.New(rand.NewPCG(1, 1)), make([][]byte, vector.BatchSize)
	var fields []Field
	batches := make([][]*vector.Vector, MaxRows/vector.BatchSize)
	for _, s := range samples {
		if !slices.Contains([]string{"serial", "seconds", "customers", "buckets", "methods", "paths"}, s.name) {
			continue
		}
		fields = append(fields, Field{len(fields), s.of.Type()})
		for row, d := range s.values(r, MaxRows, 0) {
			cols := &batches[row/vector.BatchSize]
			if row%vector.BatchSize == 0 {
				*cols = append(*cols, vector.New(s.of.Type()))
				(*cols)[len(fields)-1].Reset(vector.BatchSize)
			}
			(*cols)[len(fields)-1].Set(row%vector.BatchSize, d)
		}
	}
	builder := NewBuilder(fields)
	write := func() (*Header, [][]byte) {
		for _, cols := range batches {
			builder.Add(cols, keys, vector.All(vector.BatchSize))
		}
		return builder.Finish()
	}
	_, stored := write()
	b.Run("write", func(b *testing.B) {
		for b.Loop() {
			write()
		}
	})
	b.Run("read", func(b *testing.B) {
		for b.Loop() {
			for i, f := range fields {
				if _, err := Decode(stored[i], f.Type, MaxRows); err != nil {
					b.Fatal(err)
				}
			}
		}
	})
}
