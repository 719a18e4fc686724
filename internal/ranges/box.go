package ranges

import "slices"

// Box is the rows whose every column is in its set. A nil set allows anything.
type Box []*Set

const (
	// maxBoxes bounds the boxes of one answer.
	maxBoxes = 4096
	// maxWork bounds the intervals that one AND may visit.
	maxWork = 1 << 20
)

// Hull returns the least box around one or more boxes.
func Hull(boxes []Box) Box {
	if len(boxes) == 1 {
		return boxes[0]
	}
	hull := make(Box, len(boxes[0]))
	sets := make([]*Set, len(boxes))
	for column := range hull {
		for i, box := range boxes {
			sets[i] = box[column]
		}
		if !slices.Contains(sets, nil) {
			hull[column] = unite(sets)
		}
	}
	return hull
}

// either returns the union of the boxes. Those that speak of the same single
// column become one, so that a long OR costs what an IN list does.
func either(boxes []Box) []Box {
	var result []Box
	var single [][]Box
	for _, box := range boxes {
		switch column, count := box.constrained(); count {
		case 0:
			return []Box{box}
		case 1:
			if single == nil {
				single = make([][]Box, len(box))
			}
			single[column] = append(single[column], box)
		default:
			result = append(result, box)
		}
	}
	for _, group := range single {
		if group != nil {
			result = append(result, Hull(group))
		}
	}
	if len(result) > maxBoxes {
		return []Box{Hull(result)}
	}
	return result
}

// constrained counts the columns that have a set, and returns the last of them.
func (b Box) constrained() (last, count int) {
	for column, set := range b {
		if set != nil {
			last, count = column, count+1
		}
	}
	return last, count
}

// both returns the intersection of two unions of boxes.
func both(a, b []Box) []Box {
	if len(a) < len(b) {
		a, b = b, a
	}
	if len(a)*len(b) > maxBoxes {
		b = []Box{Hull(b)}
	}
	if len(b) > 0 && len(a) > 1 && len(a)*weight(b)+len(b)*weight(a) > maxWork {
		a, b = []Box{Hull(a)}, []Box{Hull(b)}
	}
	var result []Box
	for _, x := range a {
		for _, y := range b {
			if box, ok := x.intersect(y); ok {
				result = append(result, box)
			}
		}
	}
	return result
}

func weight(boxes []Box) (intervals int) {
	for _, box := range boxes {
		for _, set := range box {
			if set != nil {
				intervals += len(set.Intervals)
			}
		}
	}
	return intervals
}

func (b Box) intersect(other Box) (Box, bool) {
	result := slices.Clone(b)
	for column, set := range other {
		if set == nil {
			continue
		}
		if result[column] != nil {
			set = set.intersect(result[column])
		}
		if set.Empty() {
			return nil, false
		}
		result[column] = set
	}
	return result, true
}
