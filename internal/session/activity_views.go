package session

import (
	"pghbase/catalog"
	"pghbase/internal/system"
	"pghbase/internal/types"
	"pghbase/internal/usage"
)

const hidden = "<insufficient privilege>"

func init() {
	system.Register(system.Relation{
		Name: "pg_stat_activity", OID: 12222, Rows: ofSession((*Session).listActivity),
		Columns: `datid oid, datname name, pid int4, leader_pid int4 = null, usesysid oid, usename name, application_name text,
			client_addr inet, client_hostname text = null, client_port int4, backend_start xact_start query_start state_change timestamptz,
			wait_event_type wait_event state text, backend_xid backend_xmin xid = null, query_id int8, query backend_type text,
			rows_read memory_bytes spill_bytes int8`,
	}, system.Relation{
		Name: "pg_stat_statements", OID: 15100, Rows: ofSession((*Session).listUsage),
		Columns: `userid dbid oid, toplevel bool = true, queryid int8, query text,
			plans int8 = 0, total_plan_time min_plan_time max_plan_time mean_plan_time stddev_plan_time float8 = 0,
			calls int8, total_exec_time min_exec_time max_exec_time mean_exec_time stddev_exec_time float8, rows int8,
			shared_blks_hit shared_blks_read shared_blks_dirtied shared_blks_written local_blks_hit local_blks_read local_blks_dirtied
			local_blks_written temp_blks_read temp_blks_written int8 = null,
			blk_read_time blk_write_time temp_blk_read_time temp_blk_write_time float8 = null, wal_records wal_fpi int8 = null, wal_bytes numeric = null,
			jit_functions int8 = 0, jit_generation_time float8 = 0, jit_inlining_count int8 = 0, jit_inlining_time float8 = 0,
			jit_optimization_count int8 = 0, jit_optimization_time float8 = 0, jit_emission_count int8 = 0, jit_emission_time float8 = 0`,
	})
	// The binder keeps this to superusers.
	system.Define(system.Function{
		Signatures: "pg_stat_statements_reset() void; pg_stat_statements_reset(oid, oid, int8) void", Volatile: true, Call: resetUsage,
		Doc:     "Forgets the entries of `pg_stat_statements`: all, or those of a role, database and query ID, of which 0 is any.",
		Example: "pg_stat_statements_reset(10, 0, 1) IS NULL", Want: "f",
	})
}

func (s *Session) listActivity(add system.Add) {
	rights := s.Rights()
	for _, other := range s.host.all() {
		role := other.initial.who.login
		var name any
		if r := rights.Catalog.RoleByID(role); r != nil {
			name = r.Name
		}
		known := []any{system.DatabaseOID, DatabaseName, other.id, role, name, other.application()}
		if rights.Inherits(role) || rights.Inherits(catalog.ReadAllStats) {
			add(append(known, other.details()...)...)
		} else {
			add(append(known, nil, nil, nil, nil, nil, nil, nil, nil, nil, nil, hidden, nil, nil, nil, nil)...)
		}
	}
}

// details are the columns of pg_stat_activity that not everyone may see.
func (s *Session) details() []any {
	now := s.activity.look()
	var address, waitType, wait any
	if from := s.login.From.Addr(); from.IsValid() {
		address = from.Unmap().WithZone("").String()
	}
	if now.state != implicit {
		waitType, wait = "Client", "ClientRead"
	}
	return []any{
		address, s.login.From.Port(), s.activity.connected, types.Datum{Int: now.transaction, Null: now.transaction == 0}, now.began, now.changed,
		waitType, wait, stateNames[now.state], system.NullIfZero(now.queryID), presentable(now.query), "client backend",
		s.activity.rowsRead.Load(), s.share.Memory.Load(), s.share.Disk.Load(),
	}
}

func (s *Session) listUsage(add system.Add) {
	rights := s.Rights()
	for _, e := range s.host.statements.All() {
		var id any
		text := hidden
		if e.Role == rights.Role.ID || rights.Inherits(catalog.ReadAllStats) {
			id, text = e.ID, presentable(e.Text)
		}
		add(e.Role, system.DatabaseOID, id, text, e.Calls, e.Total(), e.Min, e.Max, e.Mean, e.Deviation(), e.Rows)
	}
}

func resetUsage(c *system.Context, args system.Arguments) (any, error) {
	var match usage.Key
	if len(args.Values) > 0 {
		if database := args.OID(1); database != 0 && database != system.DatabaseOID {
			return types.Datum{}, nil
		}
		match = usage.Key{Role: args.OID(0), ID: args.Values[2].Int}
	}
	if s, ok := c.Session.(*Session); ok {
		s.host.statements.Forget(match)
	}
	return types.Datum{}, nil
}
