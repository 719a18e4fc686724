package format

import (
	"slices"
	"strings"

	"pghbase/internal/pgerr"
)

// Option is an option of COPY as it was written. Value is "true" for a bare
// name. The FORCE options have Columns, or a Value of "*".
type Option struct {
	Name, Value string
	Columns     []string
}

// Copy is a checked set of COPY options over some columns.
type Copy struct {
	Binary  bool
	Columns []Column

	table                    string
	csv                      bool
	delimiter, quote, escape byte
	null                     string
	header, matchHeader      bool
	// These have an entry for each column.
	forceQuote, forceNotNull, forceNull []bool
}

// NewCopy checks options as PostgreSQL does, for COPY FROM if in, else COPY TO.
// The table's name is for messages.
func NewCopy(table string, columns []Column, options []Option, in bool) (*Copy, error) {
	c := &Copy{Columns: columns, table: table}
	given := map[string]Option{}
	for _, o := range options {
		if _, repeated := given[o.Name]; repeated {
			return nil, pgerr.New(pgerr.SyntaxError, "conflicting or redundant options")
		}
		given[o.Name] = o
		if err := c.take(o, in); err != nil {
			return nil, err
		}
	}
	err := c.combine(given, in)
	force := func(name string) (flags []bool) {
		if err == nil {
			flags, err = c.flags(given[name])
		}
		return flags
	}
	c.forceQuote, c.forceNotNull, c.forceNull = force("force_quote"), force("force_not_null"), force("force_null")
	if err != nil {
		return nil, err
	}
	return c, nil
}

// optionBoolean reads the spellings that PostgreSQL allows in an option.
func optionBoolean(text string) (value, ok bool) {
	i := slices.Index([]string{"true", "on", "1", "false", "off", "0"}, strings.ToLower(text))
	return 0 <= i && i < 3, i >= 0
}

// take checks one option by itself.
func (c *Copy) take(o Option, in bool) error {
	on, isBoolean := optionBoolean(o.Value)
	switch o.Name {
	case "format":
		if c.csv, c.Binary = o.Value == "csv", o.Value == "binary"; !c.csv && !c.Binary && o.Value != "text" {
			return pgerr.New(pgerr.InvalidParameterValue, `COPY format "%s" not recognized`, o.Value)
		}
	case "header":
		c.matchHeader = strings.EqualFold(o.Value, "match")
		if c.header = on || c.matchHeader; c.matchHeader && !in {
			return pgerr.New(pgerr.FeatureNotSupported, `cannot use "%s" with HEADER in COPY TO`, o.Value)
		} else if !isBoolean && !c.matchHeader {
			return pgerr.New(pgerr.SyntaxError, `header requires a Boolean value or "match"`)
		}
	case "freeze":
		if !isBoolean {
			return pgerr.New(pgerr.SyntaxError, "freeze requires a Boolean value")
		} else if on {
			return pgerr.Unsupported("COPY FREEZE")
		}
	case "encoding":
		if !slices.Contains([]string{"utf8", "utf-8", "utf_8", "unicode"}, strings.ToLower(o.Value)) {
			return pgerr.Unsupported(`COPY encoding "%s"`, o.Value).WithHint("Convert the data to UTF8.")
		}
	case "force_quote", "force_not_null", "force_null":
		if len(o.Columns) == 0 && (o.Value != "*" || o.Name != "force_quote") {
			return pgerr.New(pgerr.InvalidParameterValue, `argument to option "%s" must be a list of column names`, o.Name)
		}
	case "delimiter", "null", "quote", "escape":
	default:
		return pgerr.New(pgerr.SyntaxError, `option "%s" not recognized`, o.Name)
	}
	return nil
}

// combine fills in the defaults and checks the options against each other, in
// PostgreSQL's order.
func (c *Copy) combine(given map[string]Option, in bool) error {
	has := func(name string) bool { return given[name].Name != "" }
	value := func(name, inText, inCSV string) string {
		if has(name) {
			return given[name].Value
		} else if c.csv {
			return inCSV
		}
		return inText
	}
	delimiter, quote := value("delimiter", "\t", ","), value("quote", `"`, `"`)
	escape := value("escape", quote, quote)
	c.null = value("null", `\N`, "")

	const syntax, invalid, unsupported = pgerr.SyntaxError, pgerr.InvalidParameterValue, pgerr.FeatureNotSupported
	for _, rule := range []struct {
		broken  bool
		code    pgerr.Code
		message string
	}{
		{c.Binary && has("delimiter"), syntax, "cannot specify DELIMITER in BINARY mode"},
		{c.Binary && has("null"), syntax, "cannot specify NULL in BINARY mode"},
		{len(delimiter) != 1, unsupported, "COPY delimiter must be a single one-byte character"},
		{strings.ContainsAny(delimiter, "\r\n"), invalid, "COPY delimiter cannot be newline or carriage return"},
		{strings.ContainsAny(c.null, "\r\n"), invalid, "COPY null representation cannot use newline or carriage return"},
		{!c.csv && strings.ContainsAny(delimiter, `\.abcdefghijklmnopqrstuvwxyz0123456789`), invalid, `COPY delimiter cannot be "` + delimiter + `"`},
		{c.Binary && c.header, unsupported, "cannot specify HEADER in BINARY mode"},
		{!c.csv && has("quote"), unsupported, "COPY quote available only in CSV mode"},
		{len(quote) != 1, unsupported, "COPY quote must be a single one-byte character"},
		{c.csv && delimiter == quote, invalid, "COPY delimiter and quote must be different"},
		{!c.csv && has("escape"), unsupported, "COPY escape available only in CSV mode"},
		{len(escape) != 1, unsupported, "COPY escape must be a single one-byte character"},
		{!c.csv && has("force_quote"), unsupported, "COPY force quote available only in CSV mode"},
		{in && has("force_quote"), unsupported, "COPY force quote only available using COPY TO"},
		{!c.csv && has("force_not_null"), unsupported, "COPY force not null available only in CSV mode"},
		{!in && has("force_not_null"), unsupported, "COPY force not null only available using COPY FROM"},
		{!c.csv && has("force_null"), unsupported, "COPY force null available only in CSV mode"},
		{!in && has("force_null"), unsupported, "COPY force null only available using COPY FROM"},
		{strings.Contains(c.null, delimiter), unsupported, "COPY delimiter must not appear in the NULL specification"},
		{c.csv && strings.Contains(c.null, quote), unsupported, "CSV quote character must not appear in the NULL specification"},
		{strings.ContainsAny(quote+escape, "\r\n"), unsupported, "a line break as COPY quote or escape is not supported"},
	} {
		if rule.broken {
			return pgerr.New(rule.code, "%s", rule.message)
		}
	}
	c.delimiter, c.quote, c.escape = delimiter[0], quote[0], escape[0]
	return nil
}

// flags marks the columns that a FORCE option lists.
func (c *Copy) flags(o Option) ([]bool, error) {
	flags := slices.Repeat([]bool{o.Value == "*"}, len(c.Columns))
	for _, name := range o.Columns {
		i := slices.IndexFunc(c.Columns, func(column Column) bool { return column.Name == name })
		if i < 0 {
			return nil, pgerr.New(pgerr.InvalidColumnReference, `%s column "%s" not referenced by COPY`, strings.ToUpper(o.Name), name)
		} else if flags[i] {
			return nil, pgerr.New(pgerr.DuplicateColumn, `column "%s" specified more than once`, name)
		}
		flags[i] = true
	}
	return flags, nil
}
