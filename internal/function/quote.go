package function

import (
	"bytes"
	"slices"
	"strings"

	"pghbase/internal/types/ascii"
	"pghbase/internal/vector"
)

func init() {
	literal := appendPure(appendLiteral)
	register(stringsTitle,
		scalar("quote_ident", sig(tText), tText, appendPure(appendIdentifier), "As an identifier of SQL.", "quote_ident('order')", `"order"`),
		scalar("quote_literal", sig(tText), tText, literal, "As a literal of SQL.", "quote_literal('it''s')", "'it''s'"),
		scalar("quote_literal", sig(AnyElement), tText, asText(0, literal), "As a literal of SQL.", "quote_literal(4.5)", "'4.5'").stable(),
		scalar("quote_nullable", sig(tText), tText, quoteNullable(literal), "As a literal of SQL, or the word NULL.", "quote_nullable(NULL) || ';'", "NULL;").calledOnNull(),
		scalar("quote_nullable", sig(AnyElement), tText, quoteNullable(asText(0, literal)), "As a literal of SQL, or the word NULL.",
			"quote_nullable(true)", "'true'").calledOnNull().stable(),
	)
}

// keywords are the words that cannot be a name everywhere unless quoted, in order.
var keywords = strings.Fields(`
	all analyse analyze and any array as asc asymmetric authorization between bigint binary bit boolean both case
	cast char character check coalesce collate collation column concurrently constraint create cross
	current_catalog current_date current_role current_schema current_time current_timestamp current_user dec
	decimal default deferrable desc distinct do else end except exists extract false fetch float for foreign freeze
	from full grant greatest group grouping having ilike in initially inner inout int integer intersect interval
	into is isnull join lateral leading least left like limit localtime localtimestamp national natural nchar none
	normalize not notnull null nullif numeric offset on only or order out outer overlaps overlay placing position
	precision primary real references returning right row select session_user setof similar smallint some substring
	symmetric table tablesample then time timestamp to trailing treat trim true union unique user using values
	varchar variadic verbose when where window with xmlattributes xmlconcat xmlelement xmlexists xmlforest
	xmlnamespaces xmlparse xmlpi xmlroot xmlserialize xmltable`)

// QuoteIdentifier returns a name as SQL must spell it.
func QuoteIdentifier(name string) string { return string(appendIdentifier(nil, []byte(name))) }

func appendIdentifier(dst, s []byte) []byte {
	_, reserved := slices.BinarySearch(keywords, string(s))
	odd := func(b byte) bool { return b != '_' && !ascii.IsDigit(b) && (b < 'a' || b > 'z') }
	if len(s) > 0 && !reserved && !ascii.IsDigit(s[0]) && !slices.ContainsFunc(s, odd) {
		return append(dst, s...)
	}
	return appendDoubling(dst, s, '"', '"')
}

// appendDoubling appends s between quotes, with each quote and each of another byte doubled.
func appendDoubling(dst, s []byte, quote, other byte) []byte {
	dst = append(dst, quote)
	for _, b := range s {
		if dst = append(dst, b); b == quote || b == other {
			dst = append(dst, b)
		}
	}
	return append(dst, quote)
}

func appendLiteral(dst, s []byte) []byte {
	if bytes.IndexByte(s, '\\') >= 0 {
		dst = append(dst, 'E')
	}
	return appendDoubling(dst, s, '\'', '\\')
}

var nullWord = []byte("NULL")

func quoteNullable(quote kernelMaker) kernelMaker {
	return func(c *Call) Kernel {
		kernel := quote(c)
		var live []int32
		return func(out *vector.Vector, args []*vector.Vector, sel []int32) error {
			live = live[:0]
			for _, i := range sel {
				if out.Bytes[i] = nullWord; !args[0].Nulls[i] {
					live = append(live, i)
				}
			}
			return kernel(out, args, live)
		}
	}
}
