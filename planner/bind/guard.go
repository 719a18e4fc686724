package bind

import (
	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/internal/pgerr"
)

// The parser backtracks and has no depth limit, so its input is measured first.
const (
	maxNesting    = 500
	maxPathTokens = 50_000
	workPerToken  = 10
	spareWork     = 100_000
)

const (
	openParen    = ast.Token_ASCII_40
	closeParen   = ast.Token_ASCII_41
	comma        = ast.Token_ASCII_44
	semicolon    = ast.Token_ASCII_59
	openBracket  = ast.Token_ASCII_91
	closeBracket = ast.Token_ASCII_93
)

// bracket is what holds inside one pair of brackets.
type bracket struct {
	// cost is how many times the parser may read each token.
	cost float64
	// start is the length of the comma-free path that led here; path adds the
	// tokens since the last comma.
	start, path int
}

// guard refuses, with 54001, token streams that would exhaust the parser's
// stack or take it more than linear time.
func guard(all []*ast.ScanToken) error {
	tokens := make([]*ast.ScanToken, 0, len(all))
	for _, token := range all {
		if token.Token != ast.Token_SQL_COMMENT && token.Token != ast.Token_C_COMMENT {
			tokens = append(tokens, token)
		}
	}
	stack := []bracket{{cost: 1}}
	work := float64(workPerToken*len(tokens) + spareWork)
	for i, token := range tokens {
		top := &stack[len(stack)-1]
		top.path++
		work -= top.cost
		switch token.Token {
		case openParen, openBracket:
			stack = append(stack, bracket{cost: top.cost * rereads(tokens, i), start: top.path, path: top.path})
		case closeParen, closeBracket:
			stack = stack[:max(1, len(stack)-1)]
		case comma, semicolon:
			top.path = top.start
		}
		switch {
		case len(stack) > maxNesting+1:
			return tooComplex("Brackets may nest %d deep.", maxNesting).At(token.Start)
		case top.path > maxPathTokens:
			return tooComplex("An expression may have %d tokens.", maxPathTokens).At(token.Start)
		case work < 0:
			return tooComplex("SUBSTRING, OVERLAY or the parentheses around a subquery nest too deeply.").At(token.Start)
		}
	}
	return nil
}

// rereads is how many times the parser may go over what the bracket at i opens.
func rereads(tokens []*ast.ScanToken, i int) float64 {
	first, last := i, i
	for first > 0 && i-first <= maxNesting && tokens[first-1].Token == openParen {
		first--
	}
	for last < len(tokens) && last-i <= maxNesting && tokens[last].Token == openParen {
		last++
	}
	times := 1.0
	if last < len(tokens) {
		switch tokens[last].Token {
		case ast.Token_SELECT, ast.Token_VALUES, ast.Token_WITH, ast.Token_TABLE:
			// Each of a run of parentheses is tried as the subquery's own, so what is inside k of them is read k times.
			times = float64(i-first+1) / float64(max(1, i-first))
		}
	}
	if i > 0 {
		switch tokens[i-1].Token {
		case ast.Token_SUBSTRING, ast.Token_OVERLAY, ast.Token_JSON_OBJECT:
			times *= 2
		}
	}
	return times
}

func tooComplex(detail string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.StatementTooComplex, "statement is too complex").WithDetail(detail, args...)
}
