package function

import (
	"context"

	"pghbase/internal/types"
)

// Indexes serves the functions on indexes. Its rows have the columns of those. It is safe for concurrent use.
type Indexes interface {
	List(ctx context.Context) ([][]types.Datum, error)
	Compare(env *Env, name string) ([][]types.Datum, error)
	// Audit returns why an index is out of use, or nothing.
	Audit(env *Env, name string) (string, error)
}

func init() {
	register("Indexes",
		setOf("pghbase_indexes", sig(), types.Record, listing(func(env *Env, _ []types.Datum) ([][]types.Datum, error) { return env.Indexes.List(env.Ctx) }),
			"Each index with its state, the progress of its build, and its watermark.",
			"SELECT state FROM pghbase_indexes() WHERE index_name = 'logs_src_idx'", "ready").volatile().
			columns(Output{"schema_name", tText}, Output{"table_name", tText}, Output{"index_name", tText}, Output{"state", tText},
				Output{"rows_done", tInt8}, Output{"watermark", types.Timestamptz}, Output{"problem", tText}),
		setOf("pghbase_compare_index", sig(tText), types.Record,
			listing(func(env *Env, args []types.Datum) ([][]types.Datum, error) {
				return env.Indexes.Compare(env, string(args[0].Bytes))
			}),
			"Up to 1,000 differences between an index and its table.", "SELECT count(*) FROM pghbase_compare_index('logs_src_idx')", "0").volatile().
			columns(Output{"difference", tText}, Output{"entry", tText}, Output{"row_key", types.Bytea}),
		scalar("pghbase_audit_index", sig(tText), tText, rowwise(auditIndex),
			"Takes the index of a foreign table out of use if the table's promises were broken, and says how. Otherwise null.",
			"pghbase_audit_index('logs_src_idx')", "NULL").volatile(),
	)
}

// listing adapts a function that returns all its rows at once.
func listing(list func(*Env, []types.Datum) ([][]types.Datum, error)) func(*Call) Generator {
	return generate(func(c *Call, args []types.Datum) (nextRow, error) {
		rows, err := list(c.Env, args)
		return func(row []types.Datum) (bool, error) {
			if len(rows) == 0 {
				return false, nil
			}
			copy(row, rows[0])
			rows = rows[1:]
			return true, nil
		}, err
	})
}

func auditIndex(c *Call) rowFunc {
	return func(buf []byte, args []types.Datum) (types.Datum, []byte, error) {
		problem, err := c.Env.Indexes.Audit(c.Env, string(args[0].Bytes))
		if err == nil && problem == "" {
			err = errNull
		}
		return built(append(buf, problem...), err)
	}
}
