package format

import (
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/internal/types/jsonb"
)

// jsonLines reads lines that each hold one JSON object, into a field for each column.
type jsonLines struct {
	names logFormat
	// fieldOf remembers the field of a key as it is spelled, or -1 for none.
	fieldOf map[string]int
	// adding gives each new key a field.
	adding bool
	// seen marks the fields whose key the line has.
	seen []bool
}

const jsonLinesHint = "Each line must be one whole JSON object. `jq -c '.[]'` makes such lines of an array."

func newJSONLines(columns []FileColumn) *jsonLines {
	j := &jsonLines{fieldOf: map[string]int{}, seen: make([]bool, len(columns))}
	for _, c := range columns {
		j.names.fields = append(j.names.fields, c.Column)
	}
	return j
}

func (j *jsonLines) parse(s *splitter, line []byte) error {
	if line[0] != '{' {
		return unreadable(line, badFile("the line is not a JSON object").WithHint("%s", jsonLinesHint))
	} else if err := jsonb.Validate(line); err != nil {
		return unreadable(line, pgerr.From(err).WithHint("%s", jsonLinesHint))
	}
	s.blank(len(j.names.fields))
	clear(j.seen)
	keys, used := 0, 0
	for member := jsonb.Members(line); member.Next(); keys++ {
		i, err := j.field(s, member.Key)
		switch {
		case err != nil:
			return err
		case i < 0:
			continue
		case j.seen[i]:
			return badFile(`two keys name column "%s"`, j.names.fields[i].Name)
		}
		if j.seen[i], used = true, used+1; string(member.Value) == "null" {
			continue
		}
		oid, start := j.names.fields[i].Type.OID, len(s.unescaped)
		if s.fields[i].text = member.Value; member.Value[0] == '"' && oid != types.JSON && oid != types.JSONB {
			if s.unescaped, err = jsonb.AppendUnquoted(s.unescaped, member.Value); err != nil {
				return err
			}
			if s.fields[i] = (field{s.unescaped[start:], true}); start == len(s.unescaped) {
				s.fields[i].text = line[:0] // Nil would be NULL.
			}
		}
	}
	if keys > 0 && used == 0 {
		return badFile("no key of the object names a column").WithDetail("The line is: %s", excerpt(line))
	}
	return nil
}

// checkLeftOut refuses to drop a value for an optional column that the file seemed to lack.
func (j *jsonLines) checkLeftOut(fieldOf []int) error {
	for i, position := range fieldOf {
		if position < 0 && j.seen[i] {
			return badFile(`the key of column "%s" is here, but the first lines lack it, and so the column takes its default`, j.names.fields[i].Name)
		}
	}
	return nil
}

// field finds the field of a key that is still in its quotes.
func (j *jsonLines) field(s *splitter, key []byte) (int, error) {
	if i, known := j.fieldOf[string(key)]; known {
		return i, nil
	}
	name, err := jsonb.AppendUnquoted(nil, key)
	if err != nil {
		return 0, err
	}
	i := j.names.position(string(name))
	if i < 0 && j.adding && len(j.seen) <= maxColumns {
		i, j.seen, s.fields = len(j.seen), append(j.seen, false), append(s.fields, field{})
		j.names.fields = append(j.names.fields, Column{string(name), types.Text.Type()})
	}
	if len(j.fieldOf) < maxFields && len(key) < 256 {
		j.fieldOf[string(key)] = i
	}
	return i, nil
}
