package function

import (
	"unicode/utf8"

	"pghbase/internal/function/regex"
	"pghbase/internal/types"
)

// regexpSearch walks the matches in one row after another.
type regexpSearch struct {
	regexpRow
	cache   regexpCache
	builder types.ArrayBuilder
}

type regexpRow struct {
	re                *regex.Regexp
	text, replacement []byte
	// from is where the next search starts, and spans is what the last one found.
	from  int
	spans []int
	err   error

	nth    int64
	global bool
	// side is 0 for the start of the group, and 1 for its end.
	group, side int
	// split is where the next piece between matches starts.
	split int
}

// next finds another match. After an empty one, it moves on by a character.
func (s *regexpSearch) next() bool {
	if s.spans = nil; s.from > len(s.text) {
		return false
	}
	if s.spans, s.err = s.re.Find(s.text, s.from); s.spans == nil || s.err != nil {
		return false
	}
	if s.from = s.spans[1]; s.spans[0] == s.from {
		_, size := utf8.DecodeRune(s.text[s.from:])
		s.from += max(size, 1)
	}
	return true
}

// seek finds the n-th match.
func (s *regexpSearch) seek() bool {
	for range s.nth - 1 {
		if !s.next() {
			return false
		}
	}
	return s.next()
}

// groupText is null if there is no match, no such group, or it took no part.
func (s *regexpSearch) groupText(g int) types.Datum {
	if 2*g >= len(s.spans) || s.spans[2*g] < 0 {
		return types.Null
	}
	return types.Datum{Bytes: s.text[s.spans[2*g]:s.spans[2*g+1]]}
}

// askedGroup finds the n-th match and returns the group that the subexpr option means. In a
// pattern with no groups, PostgreSQL takes 1 for the whole match.
func (s *regexpSearch) askedGroup() int {
	if s.seek(); s.group == 1 && s.re.Groups() == 0 {
		return 0
	}
	return s.group
}

func (s *regexpSearch) appendGroups(dst []byte) ([]byte, error) {
	s.builder.Reset(tText.Type())
	for g := min(1, s.re.Groups()); g <= s.re.Groups(); g++ {
		s.builder.Add(s.groupText(g))
	}
	return s.builder.Append(dst)
}

// nextPiece returns the text up to the next match. An empty match at either end, or just
// after another match, does not split.
func (s *regexpSearch) nextPiece() (piece types.Datum, ok bool) {
	start := s.split
	if start > len(s.text) {
		return piece, false
	}
	for s.next() {
		if s.spans[0] < len(s.text) && s.spans[1] > start {
			s.split = s.spans[1]
			return types.Datum{Bytes: s.text[start:s.spans[0]]}, true
		}
	}
	s.split = len(s.text) + 1
	return types.Datum{Bytes: s.text[start:]}, s.err == nil
}

func regexpLike(buf []byte, s *regexpSearch) (types.Datum, []byte, error) {
	matched, err := s.re.Match(s.text)
	return types.Datum{Int: truth(matched)}, buf, err
}

func regexpCount(buf []byte, s *regexpSearch) (count types.Datum, _ []byte, _ error) {
	for s.next() {
		count.Int++
	}
	return count, buf, s.err
}

func regexpInstr(buf []byte, s *regexpSearch) (position types.Datum, _ []byte, _ error) {
	if g := s.askedGroup(); !s.groupText(g).Null {
		position.Int = 1 + charCount(s.text[:s.spans[2*g+s.side]])
	}
	return position, buf, s.err
}

func regexpSubstr(buf []byte, s *regexpSearch) (types.Datum, []byte, error) {
	g := s.askedGroup()
	return s.groupText(g), buf, s.err
}

func regexpSubstring(buf []byte, s *regexpSearch) (types.Datum, []byte, error) {
	s.group = 1
	return regexpSubstr(buf, s)
}

func regexpMatch(buf []byte, s *regexpSearch) (types.Datum, []byte, error) {
	if !s.next() {
		return types.Null, buf, s.err
	}
	return built(s.appendGroups(buf))
}

func regexpMatches(s *regexpSearch) nextRow {
	var buf []byte
	return func(row []types.Datum) (_ bool, err error) {
		if buf != nil && !s.global || !s.next() {
			return false, s.err
		}
		row[0], buf, err = built(s.appendGroups(buf[:0]))
		return true, err
	}
}

func regexpSplit(buf []byte, s *regexpSearch) (types.Datum, []byte, error) {
	s.builder.Reset(tText.Type())
	for piece, ok := s.nextPiece(); ok; piece, ok = s.nextPiece() {
		s.builder.Add(piece)
	}
	if s.err != nil {
		return built(buf, s.err)
	}
	return built(s.builder.Append(buf))
}

func regexpSplitRows(s *regexpSearch) nextRow {
	return func(row []types.Datum) (ok bool, _ error) {
		row[0], ok = s.nextPiece()
		return ok, s.err
	}
}

func regexpReplace(buf []byte, s *regexpSearch) (_ types.Datum, _ []byte, err error) {
	copied := 0
	for found := s.seek(); found && err == nil; found = s.global && s.next() {
		buf, err = s.appendReplacement(append(buf, s.text[copied:s.spans[0]]...))
		copied = s.spans[1]
	}
	if err != nil {
		return built(buf, err)
	}
	return built(append(buf, s.text[copied:]...), s.err)
}

func (s *regexpSearch) appendReplacement(dst []byte) ([]byte, error) {
	for r := s.replacement; len(r) > 0 && len(dst) <= MaxResult; r = r[1:] {
		switch {
		case r[0] != '\\' || len(r) == 1:
			dst = append(dst, r[0])
		case r[1] >= '1' && r[1] <= '9':
			dst, r = append(dst, s.groupText(int(r[1]-'0')).Bytes...), r[1:]
		case r[1] == '&':
			dst, r = append(dst, s.groupText(0).Bytes...), r[1:]
		case r[1] == '\\':
			dst, r = append(dst, '\\'), r[1:]
		default:
			dst = append(dst, '\\')
		}
	}
	return dst, checkResult(int64(len(dst)))
}
