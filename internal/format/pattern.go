package format

import (
	"regexp"

	"pghbase/internal/types"
)

const patternHint = `Give a regular expression with a named group for each column, such as '(?<level>\w+) (?<message>.*)'.`

// takePattern makes the format of a regular expression, whose named groups are its fields.
func (f *File) takePattern(text string) (hint string) {
	if f.format != "regex" {
		return "The option is only for the format regex."
	}
	pattern, err := regexp.Compile(text)
	if err != nil {
		return err.Error()
	}
	log := new(logFormat)
	// Groups in different alternatives may share a name, and so a field.
	fieldOf := make([]int, pattern.NumSubexp()+1)
	for group, name := range pattern.SubexpNames() {
		if fieldOf[group] = -1; name == "" {
			continue
		}
		if fieldOf[group] = log.position(name); fieldOf[group] < 0 {
			fieldOf[group], log.fields = len(log.fields), append(log.fields, Column{name, types.Text.Type()})
		}
	}
	if len(log.fields) == 0 {
		return patternHint
	}
	log.parse = func(s *splitter, line []byte) error {
		match := pattern.FindSubmatchIndex(line)
		if match == nil {
			return badFile("the line does not match the pattern")
		}
		for group, i := range fieldOf {
			if i >= 0 && match[2*group] >= 0 {
				s.fields[i].text = line[match[2*group]:match[2*group+1]]
			}
		}
		return nil
	}
	f.log = log
	return ""
}
