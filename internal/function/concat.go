package function

import (
	"pghbase/internal/types"
	"pghbase/internal/vector"
)

const stringsTitle = "Strings"

func init() {
	join := appendBinary(func(dst, a, b []byte) ([]byte, error) { return append(append(dst, a...), b...), nil })
	const mixedDoc = "Joins text and a value cast to text."
	register(stringsTitle,
		operator("||", sig(tText, tText), tText, join, "Joins two strings.", "'row' || 'key'", "rowkey"),
		operator("||", sig(tText, AnyNonArray), tText, asText(1, join), mixedDoc, "'port ' || 443", "port 443").stable(),
		operator("||", sig(AnyNonArray, tText), tText, asText(0, join), mixedDoc, "true || ' story'", "true story").stable(),
		scalar("concat", sig(Any), tText, rowwise(concat), "Joins the arguments that are not null, as text.",
			"concat('port ', NULL, 443)", "port 443").variadic().calledOnNull().stable(),
		scalar("concat_ws", sig(tText, Any), tText, rowwise(concatWithSeparator), "The same, with the first argument between the others.",
			"concat_ws(':', 'host', NULL, 443)", "host:443").variadic().calledOnNull().stable(),
	)
	register(binaryStrings, operator("||", sig(tBytea, tBytea), tBytea, join, "Joins two strings.", `'\x01'::bytea || '\xff'::bytea`, `\x01ff`))
}

const binaryStrings = "Binary strings"

// asText casts argument k to text, and gives the arguments to then.
func asText(k int, then kernelMaker) kernelMaker {
	return func(c *Call) Kernel {
		f, _ := Cast(c.Args[k], tText.Type(), Explicit)
		next := then(c)
		if f == nil {
			return next
		}
		cast, text := f.Scalar(&Call{Env: c.Env, Args: c.Args[k : k+1], Ret: tText.Type()}), vector.New(tText.Type())
		inputs := make([]*vector.Vector, len(c.Args))
		return func(out *vector.Vector, args []*vector.Vector, sel []int32) error {
			text.Reset(out.Len())
			if err := cast(text, args[k:k+1], sel); err != nil {
				return err
			}
			copy(inputs, args)
			inputs[k] = text
			return next(out, inputs, sel)
		}
	}
}

// formatters returns the output function of each argument.
func formatters(c *Call) []types.Formatter {
	all := make([]types.Formatter, len(c.Args))
	for k, t := range c.Args {
		all[k] = types.TextFormatter(t, &c.Env.Context)
	}
	return all
}

func concat(c *Call) rowFunc {
	formats := formatters(c)
	return func(buf []byte, args []types.Datum) (types.Datum, []byte, error) {
		return built(appendJoined(buf, nil, args, formats))
	}
}

func concatWithSeparator(c *Call) rowFunc {
	formats := formatters(c)
	return func(buf []byte, args []types.Datum) (types.Datum, []byte, error) {
		if args[0].Null {
			return types.Null, buf, nil
		}
		return built(appendJoined(buf, args[0].Bytes, args[1:], formats[1:]))
	}
}

func appendJoined(dst, separator []byte, values []types.Datum, formats []types.Formatter) ([]byte, error) {
	var before []byte
	for k, d := range values {
		if d.Null {
			continue
		}
		dst, before = formats[k](append(dst, before...), d), separator
		if err := checkResult(int64(len(dst))); err != nil {
			return nil, err
		}
	}
	return dst, nil
}
