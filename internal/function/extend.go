package function

import "pghbase/internal/types"

// Register adds the entries of a higher layer to a chapter. It is for init functions only.
func Register(title string, entries ...*Func) { register(title, entries...) }

// Rowwise makes Func.Scalar from a function of one row. Prepare runs once for each use.
func Rowwise(prepare func(*Call) func(args []types.Datum) (types.Datum, error)) func(*Call) Kernel {
	return rowwise(func(c *Call) rowFunc {
		f := prepare(c)
		return func(buf []byte, args []types.Datum) (types.Datum, []byte, error) {
			d, err := f(args)
			return d, buf, err
		}
	})
}

// Listing makes Func.Set from a function that returns all its rows at once.
func Listing(list func(*Env, []types.Datum) ([][]types.Datum, error)) func(*Call) Generator {
	return listing(list)
}

// Category returns a type's pg_type.typcategory, and whether it wins ties there.
func Category(oid types.OID) (letter byte, isPreferred bool) {
	return byte(categoryOf(oid)), preferred(oid)
}

// DeclaredCast is a cast that does not just go through text.
type DeclaredCast struct {
	From, To types.OID
	How      Coercion
	// Converts is false if values stay as they are.
	Converts bool
}

// Casts lists them in the order of their types.
func Casts() (all []DeclaredCast) {
	for _, from := range types.All() {
		for _, to := range types.All() {
			if c, ok := conversions[typePair{from, to}]; ok && from != types.Unknown {
				all = append(all, DeclaredCast{from, to, c.how, c.fn != nil})
			}
		}
	}
	return all
}
