package function

import "unicode/utf8"

// skipChars returns the offset that is n characters into s, or its length if it has fewer.
func skipChars(s []byte, n int64) int {
	if n >= int64(len(s)) {
		return len(s)
	}
	at := 0
	for ; n > 0 && at < len(s); n-- {
		at += charSize(s[at])
	}
	return at
}

// charSize is the length of the UTF-8 character that starts with b.
func charSize(b byte) int {
	switch {
	case b < 0xC0:
		return 1
	case b < 0xE0:
		return 2
	case b < 0xF0:
		return 3
	}
	return 4
}

// firstSize is the length of the character, or if raw the byte, that starts s.
func firstSize(s []byte, raw bool) int {
	if raw {
		return 1
	}
	return charSize(s[0])
}

// lastSize is the same for the end of s.
func lastSize(s []byte, raw bool) int {
	if raw {
		return 1
	}
	_, size := utf8.DecodeLastRune(s)
	return size
}
