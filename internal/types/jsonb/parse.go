package jsonb

import (
	"sync"

	"pghbase/internal/pgerr"
	"pghbase/internal/types/ascii"
	"pghbase/internal/types/numeric"
)

var builders = sync.Pool{New: func() any { return new(Builder) }}

// Parse appends the value of JSON text.
func Parse(dst, text []byte) ([]byte, error) {
	b := builders.Get().(*Builder)
	defer builders.Put(b)
	b.Reset(dst)
	b.Text(text)
	return b.Finish()
}

// Text adds the value of JSON text. Finish reports any error in it.
func (b *Builder) Text(text []byte) {
	if b.err != nil {
		return
	}
	p, open := parser{src: text, out: b}, len(b.open)
	if err := p.document(); err != nil {
		b.err, b.open = err, b.open[:open]
	}
}

// Validate checks JSON text as the type json does, which decodes neither escapes nor numbers.
func Validate(text []byte) error {
	p := parser{src: text}
	return p.document()
}

// parser descends through JSON text, and builds its value if it has somewhere to.
type parser struct {
	src []byte
	// token is the one that has been read but not yet used, and is empty at the end.
	token []byte
	out   *Builder
}

func syntaxError(format string, args ...any) error {
	return pgerr.New(pgerr.InvalidTextRepresentation, "invalid input syntax for type json").WithDetail(format, args...)
}

func (p *parser) expected(what string) error {
	if len(p.token) == 0 {
		return syntaxError("The input string ended unexpectedly.")
	}
	return syntaxError(`Expected %s, but found "%s".`, what, p.token)
}

func (p *parser) document() error {
	if err := p.next(); err != nil {
		return err
	}
	if err := p.value(0); err != nil {
		return err
	}
	if len(p.token) > 0 {
		return p.expected("end of input")
	}
	return nil
}

func (p *parser) value(depth int) (err error) {
	switch ascii.Peek(p.token) {
	case 0, ']', '}', ',', ':':
		return p.expected("JSON value")
	case '[':
		err = p.container(Array, depth+1)
	case '{':
		err = p.container(Object, depth+1)
	default:
		err = p.scalar(false)
	}
	if err != nil {
		return err
	}
	return p.next()
}

func (p *parser) scalar(isKey bool) (err error) {
	b := p.out
	if b == nil {
		return nil
	}
	kind := TextKind(p.token)
	if !isKey {
		b.buf = append(b.buf, byte(kind))
	}
	switch kind {
	case String:
		b.buf, err = AppendUnquoted(b.buf, p.token)
	case Number:
		b.buf, err = numeric.Parse(b.buf, p.token)
	}
	if b.endChild(0); err != nil {
		return err
	}
	return b.err
}

// container reads up to the closing bracket, which it leaves as the token.
func (p *parser) container(kind Kind, depth int) error {
	if depth > MaxDepth {
		return errTooDeep
	}
	if p.out != nil {
		p.out.Begin(kind)
	}
	closer := p.token[0] + ']' - '['
	err := p.next()
	for first := true; err == nil && ascii.Peek(p.token) != closer; first = false {
		if !first {
			err = p.punctuation(',', [...]string{`"," or "]"`, `"," or "}"`}[kind-Array])
		}
		if err == nil && kind == Object {
			err = p.key(first)
		}
		if err == nil {
			err = p.value(depth)
		}
	}
	if err == nil && p.out != nil {
		p.out.End()
	}
	return err
}

func (p *parser) punctuation(b byte, expected string) error {
	if ascii.Peek(p.token) != b {
		return p.expected(expected)
	}
	return p.next()
}

func (p *parser) key(first bool) error {
	if ascii.Peek(p.token) != '"' {
		if first {
			return p.expected(`string or "}"`)
		}
		return p.expected("string")
	}
	if err := p.scalar(true); err != nil {
		return err
	}
	if err := p.next(); err != nil {
		return err
	}
	return p.punctuation(':', `":"`)
}
