package bind

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant"
	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/internal/pgerr"
)

const mask = "'***'"

var mayHavePassword = regexp.MustCompile(`(?is)\b(?:password|identified)\b|\b(?:create|alter)\b.*?\b(?:role|user|group)\b`)

// Redact returns SQL text without its passwords, to be logged or shown. The text
// need not parse, since a mistyped statement holds a real password too.
func Redact(sql string) string {
	first := mayHavePassword.FindStringIndex(sql)
	if first == nil {
		return sql
	}
	scan, err := oliphant.Scan(sql)
	if err != nil { // there is no telling where a string ends
		return sql[:first[1]] + " " + mask
	}
	tokens := slices.DeleteFunc(scan.Tokens, func(t *ast.ScanToken) bool { return t.Token == ast.Token_SQL_COMMENT || t.Token == ast.Token_C_COMMENT })
	var shown strings.Builder
	var done int32
	for len(tokens) > 0 {
		end := slices.IndexFunc(tokens, func(t *ast.ScanToken) bool { return t.Token == semicolon })
		if end < 0 {
			end = len(tokens)
		}
		if from := firstSecret(sql, tokens[:end]); from >= 0 {
			shown.WriteString(sql[done:tokens[from].Start] + mask)
			if done = int32(len(sql)); end < len(tokens) {
				done = tokens[end].Start
			}
		}
		tokens = tokens[min(end+1, len(tokens)):]
	}
	return shown.String() + sql[done:]
}

// firstSecret returns the token of a statement from which on it is hidden, or -1. That is a
// string after the word PASSWORD. In a statement that defines a role it is any
// string, or whatever follows that word or MySQL's IDENTIFIED.
func firstSecret(sql string, tokens []*ast.ScanToken) int {
	is := func(i int, words ...string) bool {
		return i >= 0 && i < len(tokens) && slices.Contains(words, strings.ToLower(sql[tokens[i].Start:tokens[i].End]))
	}
	ofRole := is(0, "create", "alter") && is(1, "role", "user", "group")
	for i, t := range tokens {
		isString := t.Token == ast.Token_SCONST || t.Token == ast.Token_USCONST
		announced := is(i-1, "password", "identified")
		if isString && announced || ofRole && (announced || isString && !is(3, "set")) {
			return i
		}
	}
	return -1
}

// withoutPassword keeps a syntax error from quoting what Redact would hide.
func withoutPassword(e *pgerr.Error, sql string) *pgerr.Error {
	message, near, quotes := strings.Cut(e.Message, " at or near ")
	if shown := Redact(sql); quotes && shown != sql && !strings.Contains(shown, near[1:len(near)-1]) {
		e.Message = message
	}
	if _, _, quotes := strings.Cut(e.Message, "unrecognized role option"); quotes && Redact(sql) != sql {
		e.Message = "unrecognized role option"
	}
	return e
}
