package exec

import (
	"slices"

	"pghbase/exec/stream"
	"pghbase/internal/expr"
	"pghbase/internal/table"
	"pghbase/internal/vector"
)

// check yields the rows of one of a scan's readers that pass the sieves and then the terms.
func (b *builder) check(reader table.Reader, request *table.Request, sieves []sieve, terms []*expr.Expr) (_ stream.Stream, err error) {
	rows := sift(b.source(reader), sieves)
	prover, ok := reader.(table.Prover)
	if !ok || len(terms) == 0 {
		return stream.Filter(rows, expr.AllOf(terms), request.IDs, b.scope)
	}
	advice, c := expr.Conjuncts(request.Where), &checker{prover: prover, terms: make([]checkedTerm, len(terms))}
	advice = advice[:min(len(advice), 64)]
	for i, term := range terms {
		if at := slices.Index(advice, term); at >= 0 {
			c.terms[i].bit = 1 << at
		}
		if c.terms[i].program, err = expr.Compile(term, request.IDs, b.scope); err != nil {
			return nil, err
		}
	}
	return stream.Select(rows, c.choose), nil
}

// checker is a filter that skips the terms which the reader has proven of a batch.
type checker struct {
	prover table.Prover
	terms  []checkedTerm
	rows   vector.Batch
}

type checkedTerm struct {
	program *expr.Program
	bit     uint64
}

func (c *checker) choose(b *vector.Batch) (_ []int32, err error) {
	proven := c.prover.Proven()
	c.rows = *b
	for _, term := range c.terms {
		if proven&term.bit != 0 {
			continue
		}
		if c.rows.Sel, err = term.program.Filter(&c.rows); err != nil || c.rows.Len() == 0 {
			break
		}
	}
	return c.rows.Sel, err
}
