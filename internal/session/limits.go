package session

import (
	"pghbase/exec/spill"
	"pghbase/internal/pgerr"
	"pghbase/internal/sqltext"
)

const (
	// maxPortals counts cursors too.
	maxPortals = 10_000
	// maxTokens is for one message, however many statements it has.
	maxTokens = 4_000_000
	// tokenBytes is about what the syntax and the plan take for each token.
	tokenBytes = 400
	// smallText is charged for only if it is kept, which spares most statements the count.
	smallText = 4 << 10
)

var errTooManyPortals = pgerr.New(pgerr.ProgramLimitExceeded, "a session cannot have more than %d cursors and portals", maxPortals)

// chargeSyntax is needed because the parser takes hundreds of times the size of a text.
func chargeSyntax(sql string, charge *spill.Holding, kept bool) error {
	if len(sql) <= smallText && !kept {
		return nil
	}
	tokens := sqltext.Tokens(sql)
	if tokens > maxTokens {
		return pgerr.New(pgerr.ProgramLimitExceeded, "query has %d tokens, and the limit is %d", tokens, maxTokens).
			WithHint("Send fewer rows at a time, or use COPY.")
	}
	return charge.Hold(int64(smallText + 2*len(sql) + tokenBytes*tokens))
}

// release gives back what a statement has been charged.
func (st *Statement) release() {
	st.text.Release()
	st.constants.Release()
}

// releaseIf is deferred while a statement is being made.
func (st *Statement) releaseIf(err *error) {
	if *err != nil {
		st.release()
	}
}
