package function

import (
	"bytes"
	"errors"

	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// kernelMaker is the type of Func.Scalar. The adapters in this file make one from a
// function of one row.
type kernelMaker = func(*Call) Kernel

// value is how a vector holds one of the three kinds.
type value interface{ int64 | float64 | []byte }

// errNull, returned by the function inside any adapter, makes the row's result null.
var errNull = errors.New("null result")

// values returns the slice of v that holds T.
func values[T value](v *vector.Vector) (s []T) {
	switch p := any(&s).(type) {
	case *[]int64:
		*p = v.Ints
	case *[]float64:
		*p = v.Floats
	case *[][]byte:
		*p = v.Bytes
	}
	return s
}

// truth is a boolean as vectors hold it.
func truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// nullOr settles a row that failed: errNull makes it null, and any other error stands.
func nullOr(err error, out *vector.Vector, i int32) error {
	if !errors.Is(err, errNull) {
		return err
	}
	out.SetNull(int(i))
	return nil
}

// perCall is for a function that needs its Call or keeps state: choose runs once for each use.
func perCall(choose func(*Call) kernelMaker) kernelMaker {
	return func(c *Call) Kernel { return choose(c)(c) }
}

// unary adapts a function of one value. A []byte result is not copied, so it must be
// part of an argument or never change; appendUnary is for results that are built.
func unary[A, R value](f func(A) (R, error)) kernelMaker {
	return always(func(out *vector.Vector, args []*vector.Vector, sel []int32) (err error) {
		r, a := values[R](out), values[A](args[0])
		for _, i := range sel {
			if r[i], err = f(a[i]); err != nil && nullOr(err, out, i) != nil {
				return err
			}
		}
		return nil
	})
}

// binary is unary for two arguments.
func binary[A, B, R value](f func(A, B) (R, error)) kernelMaker {
	return always(func(out *vector.Vector, args []*vector.Vector, sel []int32) (err error) {
		r, a, b := values[R](out), values[A](args[0]), values[B](args[1])
		for _, i := range sel {
			if r[i], err = f(a[i], b[i]); err != nil && nullOr(err, out, i) != nil {
				return err
			}
		}
		return nil
	})
}

// ternary is unary for three arguments.
func ternary[A, B, C, R value](f func(A, B, C) (R, error)) kernelMaker {
	return always(func(out *vector.Vector, args []*vector.Vector, sel []int32) (err error) {
		r, a, b, c := values[R](out), values[A](args[0]), values[B](args[1]), values[C](args[2])
		for _, i := range sel {
			if r[i], err = f(a[i], b[i], c[i]); err != nil && nullOr(err, out, i) != nil {
				return err
			}
		}
		return nil
	})
}

// always is for a kernel with no state, which all uses share.
func always(k Kernel) kernelMaker { return func(*Call) Kernel { return k } }

// pure is unary for a function that cannot fail.
func pure[A, R value](f func(A) R) kernelMaker {
	return always(func(out *vector.Vector, args []*vector.Vector, sel []int32) error {
		r, a := values[R](out), values[A](args[0])
		for _, i := range sel {
			r[i] = f(a[i])
		}
		return nil
	})
}

// pure2 is binary for a function that cannot fail.
func pure2[A, B, R value](f func(A, B) R) kernelMaker {
	return binary(func(a A, b B) (R, error) { return f(a, b), nil })
}

// predicate adapts a test of two values.
func predicate[A, B value](f func(A, B) bool) kernelMaker {
	return binary(func(a A, b B) (int64, error) { return truth(f(a, b)), nil })
}

// appendRows adapts a function that appends row i's result to an empty dst, which is reused.
func appendRows(f func(dst []byte, args []*vector.Vector, i int32) ([]byte, error)) kernelMaker {
	return func(c *Call) Kernel {
		var buf []byte
		sizes := resultSizes{env: c.Env}
		return func(out *vector.Vector, args []*vector.Vector, sel []int32) error {
			for _, i := range sel {
				result, err := f(buf[:0], args, i)
				if err == nil {
					buf, out.Bytes[i] = result, out.Keep(result)
					err = sizes.check(len(result), out)
				}
				if err != nil && nullOr(err, out, i) != nil {
					return err
				}
			}
			return nil
		}
	}
}

// appendUnary adapts a function that appends its result to dst.
func appendUnary[A value](f func(dst []byte, a A) ([]byte, error)) kernelMaker {
	return appendRows(func(dst []byte, args []*vector.Vector, i int32) ([]byte, error) {
		return f(dst, values[A](args[0])[i])
	})
}

// appendPure is appendUnary for a function that cannot fail.
func appendPure[A value](f func(dst []byte, a A) []byte) kernelMaker {
	return appendRows(func(dst []byte, args []*vector.Vector, i int32) ([]byte, error) {
		return f(dst, values[A](args[0])[i]), nil
	})
}

// appendBinary is appendUnary for two arguments.
func appendBinary[A, B value](f func(dst []byte, a A, b B) ([]byte, error)) kernelMaker {
	return appendRows(func(dst []byte, args []*vector.Vector, i int32) ([]byte, error) {
		return f(dst, values[A](args[0])[i], values[B](args[1])[i])
	})
}

// appendTernary is appendUnary for three arguments.
func appendTernary[A, B, C value](f func(dst []byte, a A, b B, c C) ([]byte, error)) kernelMaker {
	return appendRows(func(dst []byte, args []*vector.Vector, i int32) ([]byte, error) {
		return f(dst, values[A](args[0])[i], values[B](args[1])[i], values[C](args[2])[i])
	})
}

// rowFunc computes one row from datums. As with types.Parser, it may append to buf,
// which it returns for reuse. The result's bytes are copied.
type rowFunc = func(buf []byte, args []types.Datum) (types.Datum, []byte, error)

// rowwise is the general adapter, for any number and kind of arguments, null ones
// included. Prepare runs once for each use.
func rowwise(prepare func(*Call) rowFunc) kernelMaker {
	return func(c *Call) Kernel {
		f, row, sizes := prepare(c), make([]types.Datum, len(c.Args)), resultSizes{env: c.Env}
		var buf []byte
		return func(out *vector.Vector, args []*vector.Vector, sel []int32) error {
			for _, i := range sel {
				for k, arg := range args {
					row[k] = arg.Get(int(i))
				}
				result, grown, err := f(buf[:0], row)
				if err == nil {
					buf = grown
					out.Set(int(i), result)
					err = sizes.check(len(result.Bytes), out)
				}
				if err != nil && nullOr(err, out, i) != nil {
					return err
				}
			}
			return nil
		}
	}
}

// built is what a rowFunc returns when buf is its whole result.
func built(buf []byte, err error) (types.Datum, []byte, error) {
	return types.Datum{Bytes: buf}, buf, err
}

// constant adapts a function of no arguments that gives all rows one value.
func constant(f func(*Call) types.Datum) kernelMaker {
	return rowwise(func(c *Call) rowFunc {
		return func(buf []byte, _ []types.Datum) (types.Datum, []byte, error) { return f(c), buf, nil }
	})
}

// remember wraps the compiler of a pattern, template or unit so that it runs again only
// when its input changes. Call it inside perCall: the result is for one goroutine.
// What compile is given stays unchanged, so its result may point into it.
func remember[T any](compile func([]byte) (T, error)) func([]byte) (T, error) {
	var (
		source []byte
		result T
		err    error
	)
	return func(b []byte) (T, error) {
		if source == nil || !bytes.Equal(source, b) {
			source = append([]byte{}, b...)
			result, err = compile(source)
		}
		return result, err
	}
}
