package bind

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/sqlc-dev/oliphant"
	"github.com/sqlc-dev/oliphant/ast"
	"github.com/sqlc-dev/oliphant/parser"

	"pghbase/internal/pgerr"
)

// Parsed is one statement's syntax. It does not change, and may be bound many times.
type Parsed struct {
	// Text is the statement's own text.
	Text   string
	tree   *ast.Node
	upsert bool
}

// EndsTransaction reports whether the statement may run in a failed transaction.
func (p *Parsed) EndsTransaction() bool {
	switch p.tree.GetTransactionStmt().GetKind() {
	case ast.TransactionStmtKind_TRANS_STMT_COMMIT, ast.TransactionStmtKind_TRANS_STMT_ROLLBACK,
		ast.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO:
		return true
	}
	return false
}

// Parse splits and parses statements. Error offsets count from the start of sql.
func Parse(sql string) ([]*Parsed, error) {
	if !utf8.ValidString(sql) || strings.IndexByte(sql, 0) >= 0 {
		return nil, pgerr.New(pgerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8"`)
	}
	var upserts []int32
	standard := sql
	if needsScan(sql) {
		scan, err := oliphant.Scan(sql)
		if err != nil {
			return nil, syntaxError(sql, err)
		}
		if err := guard(scan.Tokens); err != nil {
			return nil, err
		}
		standard, upserts = rewriteUpserts(sql, scan.Tokens)
	}
	tree, err := oliphant.Parse(standard)
	if err != nil {
		return nil, syntaxError(sql, err)
	}
	statements := make([]*Parsed, len(tree.Stmts))
	for i, raw := range tree.Stmts {
		end := raw.StmtLocation + raw.StmtLen
		if raw.StmtLen == 0 {
			end = int32(len(sql))
		}
		statements[i] = &Parsed{Text: strings.TrimSpace(sql[raw.StmtLocation:end]), tree: raw.Stmt}
		for ; len(upserts) > 0 && upserts[0] < end; upserts = upserts[1:] {
			statements[i].upsert = true
		}
	}
	return statements, nil
}

// needsScan is false for text too plain to trouble the parser, which saves
// most lookups a second pass over their tokens.
func needsScan(sql string) bool {
	return len(sql) > 2048 || strings.Count(sql, "(")+strings.Count(sql, "[") > 4 ||
		strings.Count(sql, " ") > maxNesting || strings.Contains(strings.ToLower(sql), "upsert")
}

// rewriteUpserts spells each statement's UPSERT INTO as INSERT INTO, which is as
// long, and returns where they were. EXPLAIN or WITH may come before it.
func rewriteUpserts(sql string, tokens []*ast.ScanToken) (string, []int32) {
	var offsets []int32
	var previous *ast.ScanToken
	depth, selecting := 0, false
	for _, token := range tokens {
		switch token.Token {
		case ast.Token_SQL_COMMENT, ast.Token_C_COMMENT:
			continue
		case openParen:
			depth++
		case closeParen:
			depth--
		case semicolon:
			selecting = false
		case ast.Token_SELECT:
			selecting = selecting || depth == 0
		case ast.Token_INTO:
			if depth == 0 && !selecting && previous != nil && strings.EqualFold(sql[previous.Start:previous.End], "upsert") {
				offsets = append(offsets, previous.Start)
			}
		}
		previous = token
	}
	if offsets == nil {
		return sql, nil
	}
	text := []byte(sql)
	for _, at := range offsets {
		copy(text[at:], "INSERT")
	}
	return string(text), offsets
}

// grammarCodes gives the SQLSTATEs of the grammar's errors that are not 42601,
// by how their messages start. The parser reports no codes.
var grammarCodes = map[string]pgerr.Code{
	"frame ":                   pgerr.WindowingError,
	"precision for type float": pgerr.InvalidParameterValue,
	"invalid byte sequence":    pgerr.CharacterNotInRepertoire,
	"role name ":               pgerr.ReservedName,
	"UNIQUE predicate":         pgerr.FeatureNotSupported,
}

func syntaxError(sql string, err error) error {
	var cause *parser.Error
	if !errors.As(err, &cause) {
		return pgerr.New(pgerr.SyntaxError, "%w", err)
	}
	coded := withoutPassword(pgerr.New(pgerr.SyntaxError, "%s", cause.Message), sql)
	for prefix, code := range grammarCodes {
		if strings.HasPrefix(cause.Message, prefix) {
			coded.Code = code
		}
	}
	if cause.Cursorpos == 0 {
		return coded
	}
	offset := 0
	for n := 1; n < cause.Cursorpos && offset < len(sql); n++ {
		_, size := utf8.DecodeRuneInString(sql[offset:])
		offset += size
	}
	return coded.At(int32(offset))
}
