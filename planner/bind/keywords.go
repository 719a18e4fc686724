package bind

import (
	"slices"
	"strings"
	"sync"

	"github.com/sqlc-dev/oliphant"
	"github.com/sqlc-dev/oliphant/ast"
)

// Keyword is a word of the grammar.
type Keyword struct {
	Word string
	// Category is U if it can name anything, C a column, T a type or a function, and R nothing.
	Category byte
	// BareLabel says that it can name a column of a select list without AS.
	BareLabel bool
}

// Keywords lists them in order, as the parser itself classes them.
var Keywords = sync.OnceValue(func() (all []Keyword) {
	categories := map[ast.KeywordKind]byte{
		ast.KeywordKind_UNRESERVED_KEYWORD: 'U', ast.KeywordKind_COL_NAME_KEYWORD: 'C',
		ast.KeywordKind_TYPE_FUNC_NAME_KEYWORD: 'T', ast.KeywordKind_RESERVED_KEYWORD: 'R',
	}
	for _, token := range ast.Token_name {
		word := strings.ToLower(strings.TrimSuffix(token, "_P"))
		scan, err := oliphant.Scan(word)
		if err != nil || len(scan.Tokens) != 1 || categories[scan.Tokens[0].KeywordKind] == 0 {
			continue
		}
		labelled, err := Parse("SELECT 1 " + word)
		bare := err == nil && labelled[0].tree.GetSelectStmt().TargetList[0].GetResTarget().Name == word
		all = append(all, Keyword{word, categories[scan.Tokens[0].KeywordKind], bare})
	}
	slices.SortFunc(all, func(a, b Keyword) int { return strings.Compare(a.Word, b.Word) })
	return slices.Compact(all)
})
