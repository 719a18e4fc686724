package jsonb

// The functions here walk valid JSON text, for the type json.

// TextKind returns the kind of a value.
func TextKind(text []byte) Kind {
	switch trimSpace(text)[0] {
	case '{':
		return Object
	case '[':
		return Array
	case '"':
		return String
	case 't':
		return True
	case 'f':
		return False
	case 'n':
		return Null
	}
	return Number
}

// Trim returns a value without the white space around it.
func Trim(text []byte) []byte {
	value, _ := cutValue(text)
	return value
}

// Cursor steps through the members of an array or object.
type Cursor struct {
	// Key is still in its quotes, and is nil in an array. Neither has white space around it.
	Key, Value []byte

	rest   []byte
	object bool
}

// Members returns a cursor before the first member. A scalar has none.
func Members(text []byte) Cursor {
	kind := TextKind(text)
	if kind.Scalar() {
		return Cursor{}
	}
	return Cursor{rest: trimSpace(text), object: kind == Object}
}

// Next moves to the next member, if there is one.
func (c *Cursor) Next() bool {
	if len(c.rest) == 0 || isCloser(c.rest[0]) || isCloser(trimSpace(c.rest[1:])[0]) {
		return false
	}
	if c.object {
		c.Key, c.rest = cutValue(c.rest[1:])
	}
	c.Value, c.rest = cutValue(c.rest[1:])
	return true
}

func isCloser(b byte) bool { return b == ']' || b == '}' }

func cutValue(s []byte) (value, rest []byte) {
	s = trimSpace(s)
	i, depth := 0, 0
	for ; i < len(s); i++ {
		switch s[i] {
		case '"':
			for i++; s[i] != '"'; i++ {
				if s[i] == '\\' {
					i++
				}
			}
		case '[', '{':
			depth++
		case ']', '}', ',', ':', ' ', '\t', '\n', '\r':
			if depth == 0 {
				return s[:i:i], trimSpace(s[i:])
			}
			if isCloser(s[i]) {
				depth--
			}
		}
	}
	return s, nil
}
