package function

import (
	"sync"

	"pghbase/internal/types"
	"pghbase/internal/vector"
)

// Coercion is where a cast may be used.
type Coercion uint8

// The coercions, from the most widely allowed.
const (
	Implicit Coercion = iota
	Assignment
	Explicit
)

type typePair struct{ from, to types.OID }

// conversion is a cast. A nil function leaves values as they are.
type conversion struct {
	fn  *Func
	how Coercion
}

// modifierKey tells apart the modifiers of varchar and char, which cut a long value
// in an explicit cast and refuse it in any other.
type modifierKey struct {
	oid      types.OID
	explicit bool
}

var (
	conversions = map[typePair]conversion{}
	modifiers   = map[modifierKey]kernelMaker{}
)

// registerCast adds a cast between types without modifiers. With a nil kernel, values
// need no change and keep their order, and the result is of no further use.
func registerCast(from, to types.OID, how Coercion, k kernelMaker) *Func {
	f := newCast(from, to, k)
	if k == nil {
		conversions[typePair{from, to}] = conversion{nil, how}
	} else {
		conversions[typePair{from, to}] = conversion{f, how}
	}
	return f
}

// registerModifier adds the function that fits a value to Call.Ret's modifier. Its
// argument may be the same vector as its result.
func registerModifier(oid types.OID, k kernelMaker) {
	modifiers[modifierKey{oid, false}], modifiers[modifierKey{oid, true}] = k, k
}

// registerIdentity adds an implicit cast that changes no value, but that a planner may not
// simply look through: the other type has more values, or compares them differently.
func registerIdentity(from, to types.OID) *Func {
	f := registerCast(from, to, Implicit, unchanged)
	f.Identity = true
	return f
}

func newCast(from, to types.OID, k kernelMaker) *Func {
	return &Func{Form: Conversion, Args: sig(from), Ret: to, Scalar: k}
}

// unchanged is the kernel of a cast that is marked Identity.
var unchanged = rowwise(func(*Call) rowFunc {
	return func(buf []byte, args []types.Datum) (types.Datum, []byte, error) { return args[0], buf, nil }
})

// relabel stands for a cast that needs no function, where there has to be one.
var relabel = &Func{Form: Conversion, Args: sig(Any), Ret: Any, Scalar: unchanged, Identity: true, Monotonic: 1}

func implicit(from, to types.OID) bool {
	_, ok := Cast(from.Type(), to.Type(), Implicit)
	return ok
}

type castQuestion struct {
	typePair
	// modify says that a modifier is applied, and explicit then says how.
	modify, explicit bool
}

// casts holds every answer given, so that equal casts are one pointer. Nil is no cast.
var casts sync.Map // castQuestion → *conversion

// Cast returns the function of one argument that converts between the types and
// applies to's modifier, which it reads from Call.Ret. The function is nil if
// values need no change; ok is false if there is no such cast. The same question
// always gets the same pointer.
func Cast(from, to types.Type, how Coercion) (f *Func, ok bool) {
	if from.OID == to.OID && (to.Mod == 0 || to.Mod == from.Mod) {
		return nil, true
	}
	c := lookupCast(castQuestion{typePair{from.OID, to.OID}, to.Mod != 0, to.Mod != 0 && how == Explicit})
	if c == nil || c.how > how {
		return nil, false
	}
	return c.fn, true
}

func lookupCast(q castQuestion) *conversion {
	c, ok := casts.Load(q)
	if !ok {
		c, _ = casts.LoadOrStore(q, buildCast(q))
	}
	return c.(*conversion)
}

func buildCast(q castQuestion) *conversion {
	c, ok := convert(q)
	if !ok {
		return nil
	}
	if k := modifierOf(q); k != nil {
		c.fn = thenModify(q, c.fn, k)
	}
	if c.fn != nil {
		named := *c.fn
		named.Name = q.to.Name()
		c.fn = &named
	}
	return &c
}

// convert finds the cast without its modifier.
func convert(q castQuestion) (conversion, bool) {
	if c, ok := conversions[q.typePair]; ok || q.from == q.to {
		return c, true
	}
	from, fromArray := q.from.Type().Element()
	to, toArray := q.to.Type().Element()
	switch {
	case fromArray && toArray && !q.to.IsVector():
		element := lookupCast(castQuestion{typePair: typePair{from.OID, to.OID}})
		if element == nil {
			return conversion{}, false
		}
		f := newCast(q.from, q.to, castElements(element.fn))
		if element.fn != nil {
			f.Volatility = element.fn.Volatility
		}
		return conversion{f, element.how}, true
	case q.from == types.Unknown:
		return conversion{throughText(q.typePair), Implicit}, true
	case categoryOf(q.to) == stringCategory:
		return conversion{throughText(q.typePair), Assignment}, true
	case categoryOf(q.from) == stringCategory:
		return conversion{throughText(q.typePair), Explicit}, true
	}
	return conversion{}, false
}

func modifierOf(q castQuestion) kernelMaker {
	if !q.modify {
		return nil
	}
	if element, ok := q.to.Type().Element(); ok {
		same := typePair{element.OID, element.OID}
		return castElements(lookupCast(castQuestion{same, true, q.explicit}).fn)
	}
	return modifiers[modifierKey{q.to, q.explicit}]
}

// thenModify returns the cast that runs first, if there is one, and then the modifier.
func thenModify(q castQuestion, first *Func, modifier kernelMaker) *Func {
	if first == nil {
		return newCast(q.from, q.to, modifier)
	}
	f := newCast(q.from, q.to, func(c *Call) Kernel {
		convert, modify := first.Scalar(c), modifier(&Call{Env: c.Env, Args: []types.Type{q.to.Type()}, Ret: c.Ret})
		converted := make([]*vector.Vector, 1)
		return func(out *vector.Vector, args []*vector.Vector, sel []int32) error {
			if err := convert(out, args, sel); err != nil {
				return err
			}
			converted[0] = out
			return modify(out, converted, sel)
		}
	})
	f.Volatility = first.Volatility
	return f
}

// throughText casts by writing the value as text and reading it as the other type.
func throughText(p typePair) *Func {
	f := newCast(p.from, p.to, rowwise(func(c *Call) rowFunc {
		to := c.Ret
		if to.OID != tInterval { // whose modifier says what a bare number counts
			to.Mod = 0
		}
		format, parse := types.TextFormatter(c.Args[0], &c.Env.Context), types.TextParser(to, &c.Env.Context)
		var text []byte
		return func(buf []byte, args []types.Datum) (types.Datum, []byte, error) {
			text = format(text[:0], args[0])
			return parse(buf, text)
		}
	}))
	// Times are written in the session's zone, and may be read from words such as "today".
	if from := scalarOf(p.from); from == tTimestamptz || from == types.Record || categoryOf(scalarOf(p.to)) == 'D' {
		f.stable()
	}
	if scalarOf(p.from).IsAlias() || scalarOf(p.to).IsAlias() {
		f.stable()
	}
	return f
}

// scalarOf returns an array type's element type, and any other type as it is.
func scalarOf(oid types.OID) types.OID {
	if element, ok := oid.Type().Element(); ok {
		return element.OID
	}
	return oid
}
