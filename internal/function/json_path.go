package function

import (
	"bytes"

	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/internal/types/jsonb"
)

func init() {
	const object = `'{"a": [1, 2]}'::jsonb`
	args := sig(tJSONB, tTextArray, tJSONB, tBool)
	register(jsonTitle,
		operator("#-", args[:2], tJSONB, editingPath(deleteAtPath, 0), "Drops the value at a path.", object+" #- '{a,0}'", `{"a": [2]}`),
		scalar("jsonb_set", args[:3], tJSONB, editingPath(createAtPath, 0), "Sets the value at a path, of which only the last step may be missing.",
			"jsonb_set("+object+", '{a,0}', '9')", `{"a": [9, 2]}`),
		scalar("jsonb_set", args, tJSONB, editingPath(replaceAtPath, createAtPath), "The same, but with false adds nothing that is missing.",
			"jsonb_set("+object+", '{b}', '9', false)", `{"a": [1, 2]}`),
		scalar("jsonb_insert", args[:3], tJSONB, editingPath(insertBeforePath, 0), "Adds a key, or an element before the one at a path.",
			"jsonb_insert("+object+", '{a,1}', '9')", `{"a": [1, 9, 2]}`),
		scalar("jsonb_insert", args, tJSONB, editingPath(insertBeforePath, insertAfterPath), "The same, but with true after the element.",
			"jsonb_insert("+object+", '{a,1}', '9', true)", `{"a": [1, 2, 9]}`),
	)
}

// pathAction is what is done at the end of a path. Those from createAtPath on may add a member.
type pathAction uint8

const (
	deleteAtPath pathAction = iota + 1
	replaceAtPath
	createAtPath
	insertBeforePath
	insertAfterPath
)

// pathEdit copies a value with one change.
type pathEdit struct {
	*jsonb.Builder
	path   types.Array
	action pathAction
	value  jsonb.Value
}

// editingPath does the usual action, or the other if the fourth argument is true.
func editingPath(usual, other pathAction) kernelMaker {
	return editingJSONB(func(b *jsonb.Builder, args []types.Datum) error {
		v, e := jsonb.Value(args[0].Bytes), pathEdit{b, args[1].Bytes, usual, nil}
		if len(args) > 2 {
			e.value = args[2].Bytes
		}
		if len(args) > 3 && args[3].Int != 0 {
			e.action = other
		}
		switch {
		case e.path.NDims() > 1:
			return errJSONSubscripts
		case v.Kind().Scalar() && e.action == deleteAtPath:
			return jsonRefusal("cannot delete path in scalar")
		case v.Kind().Scalar():
			return jsonRefusal("cannot set path in scalar")
		case e.path.Len() == 0 || (v.Len() == 0 && e.action < createAtPath):
			b.Value(v)
			return nil
		}
		return e.copy(v, 0)
	})
}

func (e *pathEdit) copy(v jsonb.Value, level int) error {
	step := e.path.At(level)
	if step.Null {
		return pgerr.New(pgerr.NullValueNotAllowed, "path element at position %d is null", level+1)
	}
	if v.Kind().Scalar() {
		e.Value(v)
		return nil
	}
	at, found, err := findPathStep(v, step.Bytes, level)
	if err != nil {
		return err
	}
	e.Begin(v.Kind())
	addMembers(e.Builder, v, 0, at)
	switch last := level == e.path.Len()-1; {
	case found && !last:
		key, member := v.Member(at)
		if at++; key != nil {
			e.Key(key)
		}
		if err := e.copy(member, level+1); err != nil {
			return err
		}
	case found && e.action >= insertBeforePath && v.Kind() == jsonb.Object:
		return jsonRefusal("cannot replace existing key").WithHint("Try using the function jsonb_set to replace key value.")
	case found && e.action != insertBeforePath:
		if e.action == insertAfterPath {
			e.Value(v.At(at))
		}
		if at++; e.action != deleteAtPath {
			e.Member(step.Bytes, e.value)
		}
	case last && e.action >= createAtPath:
		e.Member(step.Bytes, e.value)
	}
	addMembers(e.Builder, v, at, v.Len())
	e.End()
	return nil
}

// findPathStep returns the position of the member that a step names, or else where one would be added.
func findPathStep(v jsonb.Value, step []byte, level int) (at int, found bool, _ error) {
	if v.Kind() == jsonb.Object {
		for i := range v.Len() {
			if key, _ := v.Member(i); bytes.Equal(key, step) {
				return i, true, nil
			}
		}
		return v.Len(), false, nil
	}
	i, ok := pathIndex(step)
	if !ok {
		return 0, false, pgerr.New(pgerr.InvalidTextRepresentation, `path element at position %d is not an integer: "%s"`, level+1, step)
	}
	if i < 0 {
		i += v.Len()
	}
	return max(min(i, v.Len()), 0), i >= 0 && i < v.Len(), nil
}
