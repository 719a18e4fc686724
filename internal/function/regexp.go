package function

import (
	"slices"
	"strings"
	"unicode/utf8"

	"pghbase/internal/function/regex"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
)

func init() {
	for _, t := range []struct {
		oid     types.OID
		example string
	}{{tText, "'GET /a'"}, {types.Bpchar, "'GET /a'::char(6)"}} {
		args := sig(t.oid, tText)
		register(patterns,
			operator("~", args, tBool, matching(false, true), "Matches a regular expression.", t.example+" ~ '^(GET|PUT) '", "t"),
			operator("!~", args, tBool, matching(false, false), "Does not match.", t.example+" !~ '^get'", "t"),
			operator("~*", args, tBool, matching(true, true), "Matches, ignoring case.", t.example+" ~* '^get'", "t"),
			operator("!~*", args, tBool, matching(true, false), "Does not match, ignoring case.", t.example+" !~* '^get'", "f"))
	}
	const start, nth, flags = "start", "n", "flags"
	regexpFamily{name: "regexp_like", ret: tBool, row: regexpLike, doc: "Whether the pattern matches."}.
		register("'a1b22', '[0-9]'", "t", regexpOption{flags, "'i'", "t"})
	regexpFamily{name: "regexp_count", ret: tInt4, row: regexpCount, doc: "How many times the pattern matches."}.
		register("'a1b22', '[0-9]+'", "2", regexpOption{start, "3", "1"}, regexpOption{flags, "'i'", "1"})
	regexpFamily{name: "regexp_instr", ret: tInt4, row: regexpInstr, doc: "Where the n-th match or one of its groups starts or ends, or 0."}.
		register("'a1b22c3', '[a-z]([0-9]+)'", "1", regexpOption{start, "2", "3"}, regexpOption{nth, "2", "6"},
			regexpOption{"endoption", "0", "6"}, regexpOption{flags, "'i'", "6"}, regexpOption{"subexpr", "1", "7"})
	regexpFamily{name: "regexp_substr", ret: tText, row: regexpSubstr, doc: "The n-th match or one of its groups, or null."}.
		register("'a1b22c3', '[a-z]([0-9]+)'", "a1", regexpOption{start, "2", "b22"}, regexpOption{nth, "2", "c3"},
			regexpOption{flags, "'i'", "c3"}, regexpOption{"subexpr", "1", "3"})
	regexpFamily{name: "regexp_match", ret: tTextArray, row: regexpMatch, doc: "The groups of the first match, or all of it if it has none."}.
		register(`'Port=443', '([a-z]+)=(\d+)'`, "{ort,443}", regexpOption{flags, "'i'", "{Port,443}"})
	regexpFamily{name: "regexp_matches", ret: tTextArray, set: regexpMatches, global: true, doc: "The same as rows, of all matches with the flag g."}.
		register(`'a=1 b=2', '(\w)=(\d)'`, "{a,1}", regexpOption{flags, "'g'", "{a,1}\n{b,2}"})
	regexpFamily{name: "regexp_split_to_array", ret: tTextArray, row: regexpSplit, doc: "The text between matches."}.
		register("'1x2X3', 'x'", "{1,2X3}", regexpOption{flags, "'i'", "{1,2,3}"})
	regexpFamily{name: "regexp_split_to_table", ret: tText, set: regexpSplitRows, doc: "The text between matches, as rows."}.
		register("'1x2X3', 'x'", "1\n2X3", regexpOption{flags, "'i'", "1\n2\n3"})
	replace := regexpFamily{name: "regexp_replace", ret: tText, row: regexpReplace, global: true, replaces: true,
		doc: `Replaces the first match, the n-th, or all with the flag g or an n of 0. \1 to \9 stand for groups, and \& for the match.`}
	replace.register(`'a1b2c3', '\d', '<\&>'`, "a<1>b2c3",
		regexpOption{start, "3", "a1b<2>c3"}, regexpOption{nth, "2", "a1b2c<3>"}, regexpOption{flags, "'i'", "a1b2c<3>"})
	register(patterns, replace.entry(`'a1b2c3', '\d', ''`, "abc", []regexpOption{{flags, "'g'", ""}}))
	regexpFamily{name: "substring", ret: tText, row: regexpSubstring, doc: "The first group of the first match, or all of it if it has none."}.
		register(`'port=443', '=(\d+)'`, "443")
}

func matching(ignoreCase, want bool) kernelMaker {
	return perCall(func(c *Call) kernelMaker {
		cache := regexpCache{env: c.Env}
		return binary(func(text, pattern []byte) (int64, error) {
			re, err := cache.compile(pattern, regex.Options{IgnoreCase: ignoreCase})
			if err != nil {
				return 0, err
			}
			matched, err := re.Match(text)
			return truth(matched == want), err
		})
	})
}

// regexpCache keeps the patterns of one call, which differ by row when they come from a table.
type regexpCache struct {
	env     *Env
	entries []cachedRegexp
}

type cachedRegexp struct {
	pattern string
	options regex.Options
	re      *regex.Regexp
}

const maxCachedRegexps = 32

func (c *regexpCache) compile(pattern []byte, o regex.Options) (*regex.Regexp, error) {
	for i := range c.entries {
		if e := &c.entries[i]; e.options == o && e.pattern == string(pattern) {
			return e.re, nil
		}
	}
	re, err := regex.Compile(c.env.Ctx, string(pattern), o)
	if err == nil {
		c.entries = slices.Insert(c.entries[:min(len(c.entries), maxCachedRegexps-1)], 0, cachedRegexp{string(pattern), o, re})
	}
	return re, err
}

// regexpFamily is a function of a text, a pattern and a list of options that may stop short.
type regexpFamily struct {
	name, doc string
	ret       types.OID
	// Either row appends to buf, or set starts the rows.
	row func(buf []byte, s *regexpSearch) (types.Datum, []byte, error)
	set func(s *regexpSearch) nextRow
	// global allows the flag g, and replaces adds a replacement after the pattern.
	global, replaces bool
}

// regexpOption is an optional argument, its value in the example, and the result once it is added.
type regexpOption struct{ name, example, want string }

func (f regexpFamily) register(example, want string, options ...regexpOption) {
	register(patterns, f.entry(example, want, nil))
	for k, o := range options {
		register(patterns, f.entry(example, o.want, options[:k+1]))
	}
}

func (f regexpFamily) entry(example, want string, options []regexpOption) *Func {
	e := &Func{Name: f.name, Args: sig(tText, tText), Ret: f.ret, Doc: f.doc, Want: want}
	if f.replaces {
		e.Args = append(e.Args, tText)
	}
	var names []string
	for _, o := range options {
		names, example = append(names, o.name), example+", "+o.example
		if e.Args = append(e.Args, tInt4); o.name == "flags" {
			e.Args[len(e.Args)-1] = tText
		}
	}
	if e.Example = f.name + "(" + example + ")"; len(names) > 0 {
		e.Doc = "The same, with " + strings.Join(names, ", ") + "."
	}
	if f.set != nil {
		e.Set = func(c *Call) Generator {
			s := &regexpSearch{cache: regexpCache{env: c.Env}}
			return generate(func(_ *Call, args []types.Datum) (nextRow, error) {
				err := s.begin(&f, names, args)
				return f.set(s), err
			})(c)
		}
		return e
	}
	e.Scalar = rowwise(func(c *Call) rowFunc {
		s := &regexpSearch{cache: regexpCache{env: c.Env}}
		return func(buf []byte, args []types.Datum) (types.Datum, []byte, error) {
			if err := s.begin(&f, names, args); err != nil {
				return built(buf, err)
			}
			return f.row(buf, s)
		}
	})
	return e
}

// begin reads one row's arguments, the last of which are the options named.
func (s *regexpSearch) begin(f *regexpFamily, options []string, args []types.Datum) error {
	s.regexpRow = regexpRow{text: args[0].Bytes, nth: 1}
	if f.replaces {
		s.replacement = args[2].Bytes
	}
	var letters []byte
	for k, d := range args[len(args)-len(options):] {
		valid := d.Int >= 0
		switch options[k] {
		case "start":
			valid, s.from = d.Int > 0, startOffset(s.text, d.Int)
		case "n":
			valid, s.nth, s.global = d.Int > 0 || d.Int == 0 && f.replaces, d.Int, d.Int == 0
		case "endoption":
			valid, s.side = d.Int == 0 || d.Int == 1, int(d.Int)
		case "subexpr":
			s.group = int(d.Int)
		case "flags":
			letters = d.Bytes
		}
		if !valid {
			return pgerr.New(pgerr.InvalidParameterValue, `invalid value for parameter "%s": %d`, options[k], d.Int)
		}
	}
	flags, global, err := f.readFlags(letters)
	if err != nil {
		return err
	}
	s.global = s.global || global && !slices.Contains(options, "n")
	s.re, err = s.cache.compile(args[1].Bytes, flags)
	return err
}

// startOffset is where the character at a position starts. Past the position just after the
// text, so is the offset.
func startOffset(text []byte, position int64) int {
	if position > 1 && position-1 > int64(utf8.RuneCount(text)) {
		return len(text) + 1
	}
	return skipChars(text, max(position-1, 0))
}

func (f *regexpFamily) readFlags(flags []byte) (o regex.Options, global bool, err error) {
	for _, flag := range string(flags) {
		if global = global || flag == 'g'; flag != 'g' && !o.Set(flag) {
			return o, false, pgerr.New(pgerr.InvalidParameterValue, `invalid regular expression option: "%c"`, flag)
		}
	}
	if global && !f.global {
		return o, false, pgerr.New(pgerr.InvalidParameterValue, `%s() does not support the "global" option`, f.name)
	}
	return o, global, nil
}
