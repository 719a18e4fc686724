package types

import (
	"math"
	"slices"
	"sync"

	"pghbase/internal/pgerr"
	"pghbase/internal/types/ascii"
)

// arrayWork is the memory that reading an array needs.
type arrayWork struct {
	ArrayBuilder
	dims        []Dim
	text, value []byte
}

var arrayWorks = sync.Pool{New: func() any { return new(arrayWork) }}

func buildingArray(element Type, read func(w *arrayWork, src []byte) error) Parser {
	return appending(func(dst, src []byte) ([]byte, error) {
		w := arrayWorks.Get().(*arrayWork)
		defer arrayWorks.Put(w)
		w.Reset(element)
		w.dims = w.dims[:0]
		if err := read(w, src); err != nil {
			return dst, err
		}
		return w.Append(dst, w.dims...)
	})
}

func (w *arrayWork) parse(parse Parser, src []byte) error {
	d, value, err := parse(w.value[:0], src)
	if w.value = value; err == nil {
		w.Add(d)
	}
	return err
}

func arrayParser(element Type, parse Parser) Parser {
	return buildingArray(element, func(w *arrayWork, src []byte) error {
		r := arrayReader{arrayWork: w, src: src, rest: src, element: parse}
		return r.read()
	})
}

// arrayReader reads text such as [0:1][1:2]={{1,2},{NULL,"4"}}.
type arrayReader struct {
	*arrayWork
	src, rest []byte
	element   Parser
	// lengths has that of each dimension once a list at that depth has ended, and depth is where elements are.
	lengths [MaxDimensions]int32
	depth   int
	// badElement is reported only if the whole text is well formed.
	badElement error
}

func (r *arrayReader) malformed(detail string, args ...any) error {
	return pgerr.New(pgerr.InvalidTextRepresentation, `malformed array literal: "%s"`, r.src).WithDetail(detail, args...)
}

func (r *arrayReader) unexpected() error {
	switch b := ascii.Peek(r.rest); b {
	case 0:
		return r.malformed("Unexpected end of input.")
	case '{', '}', ',', '\\':
		return r.malformed(`Unexpected "%c" character.`, b)
	}
	return r.malformed("Unexpected array element.")
}

// take skips white space, and then b if that is next.
func (r *arrayReader) take(b byte) bool {
	if r.rest = ascii.TrimLeftSpace(r.rest); ascii.Peek(r.rest) != b {
		return false
	}
	r.rest = r.rest[1:]
	return true
}

func (r *arrayReader) read() error {
	for r.take('[') {
		if err := r.bounds(); err != nil {
			return err
		}
	}
	declared := len(r.dims) > 0
	switch {
	case declared && !r.take('='):
		return r.malformed(`Missing "=" after array dimensions.`)
	case r.take('{'):
	case declared:
		return r.malformed(`Array contents must start with "{".`)
	default:
		return r.malformed(`Array value must start with "{" or dimension information.`)
	}
	whole := r.src
	r.src = r.src[len(r.src)-len(r.rest)-1:] // PostgreSQL quotes only the part in braces
	if err := r.list(1); err != nil {
		return err
	}
	if len(ascii.TrimLeftSpace(r.rest)) > 0 {
		return r.malformed("Junk after closing right brace.")
	}
	lengths := r.lengths[:r.depth]
	if !declared {
		for _, n := range lengths {
			r.dims = append(r.dims, Dim{n, 1})
		}
	}
	if !slices.EqualFunc(r.dims, lengths, func(d Dim, n int32) bool { return d.Len == n }) {
		r.src = whole
		return r.malformed("Specified array dimensions do not match array contents.")
	}
	return r.badElement
}

func (r *arrayReader) bounds() error {
	if len(r.dims) == MaxDimensions {
		return tooManyDimensions(MaxDimensions + 1)
	}
	lower := int64(1)
	upper, rest, ok := ascii.CutInt(r.rest)
	if !ok {
		return r.malformed(`"[" must introduce explicitly-specified array dimensions.`)
	}
	if ascii.Peek(rest) == ':' {
		lower = upper
		if upper, rest, ok = ascii.CutInt(rest[1:]); !ok {
			return r.malformed("Missing array dimension value.")
		}
	}
	switch {
	case ascii.Peek(rest) != ']':
		return r.malformed(`Missing "]" after array dimensions.`)
	case upper < lower:
		return pgerr.New(pgerr.ArraySubscriptError, "upper bound cannot be less than lower bound")
	case lower < math.MinInt32 || upper > math.MaxInt32 || upper-lower >= MaxElements:
		return arrayTooLarge(MaxElements)
	}
	r.rest, r.dims = rest[1:], append(r.dims, Dim{int32(upper - lower + 1), int32(lower)})
	return nil
}

// list reads what follows an opening brace.
func (r *arrayReader) list(depth int) (err error) {
	const uneven = "Multidimensional arrays must have sub-arrays with matching dimensions."
	if depth > MaxDimensions {
		return tooManyDimensions(depth)
	}
	if depth == 1 && r.take('}') {
		return nil
	}
	r.rest = ascii.TrimLeftSpace(r.rest)
	n, nested := int32(0), ascii.Peek(r.rest) == '{'
	for more := true; more; more = r.take(',') {
		if n++; !nested {
			err = r.item()
		} else if r.take('{') {
			err = r.list(depth + 1)
		} else {
			err = r.unexpected()
		}
		if err != nil {
			return err
		}
	}
	if !r.take('}') {
		return r.unexpected()
	}
	if !nested && r.depth == 0 {
		r.depth = depth
	}
	if known := r.lengths[depth-1]; (known != 0 && known != n) || (!nested && r.depth != depth) {
		return r.malformed(uneven)
	}
	r.lengths[depth-1] = n
	return nil
}

func (r *arrayReader) item() error {
	quoted := r.take('"')
	s, text, kept, plain := r.rest, r.text[:0], 0, !quoted
	for ; len(s) > 0 && s[0] != '"' && (quoted || (s[0] != ',' && s[0] != '{' && s[0] != '}')); s = s[1:] {
		escaped := s[0] == '\\' && len(s) > 1
		if escaped {
			s, plain = s[1:], false
		}
		if text = append(text, s[0]); quoted || escaped || !ascii.IsSpace(s[0]) {
			kept = len(text)
		}
	}
	r.rest, r.text = s, text[:kept]
	switch {
	case (quoted && !r.take('"')) || (!quoted && kept == 0):
		return r.unexpected()
	case plain && ascii.EqualFold(r.text, "null"):
		r.Add(Null)
	case r.badElement == nil:
		r.badElement = r.parse(r.element, r.text)
	}
	return nil
}
