package owned

import (
	"context"

	"pghbase/internal/txn"
)

// Size estimates, from a sample, how many entries a statement sees, and the bytes of their keys and values.
func (ix *Index) Size(ctx context.Context, statement *txn.Statement) (entries, bytes int, _ error) {
	reader, err := statement.Reader(ctx, ix.name)
	if err != nil {
		return 0, 0, err
	}
	defer reader.Close()
	survey, err := ix.keys.Survey(ctx, ix.store)
	if err != nil {
		return 0, 0, err
	}
	const maxSampled = 4096
	var keys [][]byte
	for _, run := range survey.Runs {
		if len(keys) < maxSampled {
			keys = append(keys, run.Keys...)
		}
	}
	if keys == nil {
		return 0, 0, nil
	}
	found, err := reader.Get(ctx, keys)
	for i := range found {
		bytes += len(found[i].Key) + len(found[i].Value)
	}
	weight := survey.Rows / float64(len(keys))
	return int(weight*float64(len(found)) + 0.5), int(weight*float64(bytes) + 0.5), err
}
