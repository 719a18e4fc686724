package function

import (
	"context"
	"runtime"
	"slices"
	"time"

	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/internal/vector"
)

func init() {
	const name, nameArray = types.Name, types.OID(1003)
	user := sessionText(Session.User)
	login := sessionText(func(s Session) string {
		name, _ := s.Setting("session_authorization") // every session has it
		return name
	})
	register("Session",
		scalar("version", sig(), tText, constant(version), "The PostgreSQL version that is imitated, and the server's own name.",
			"version() LIKE 'PostgreSQL 15.%'", "t").stable(),
		scalar("current_user", sig(), name, user, "The role whose rights the session has.", "current_user = session_user", "t").stable(),
		scalar("session_user", sig(), name, login, "The user who logged in.", "session_user <> ''", "t").stable(),
		scalar("current_database", sig(), name, sessionText(Session.Database), "The database's name.", "current_database() <> ''", "t").stable(),
		scalar("current_schema", sig(), name, constant(currentSchema), "The first schema of the search path that exists.",
			"current_schema() = (current_schemas(false))[1]", "t").stable(),
		scalar("current_schemas", sig(tBool), nameArray, perCall(currentSchemas),
			"The schemas of the search path that exist, with pg_catalog in front if asked.", "(current_schemas(true))[1]", "pg_catalog").stable(),
		scalar("current_setting", sig(tText), tText, rowwise(currentSetting), "A setting's value.", "current_setting('client_encoding')", "UTF8").stable(),
		scalar("current_setting", sig(tText, tBool), tText, rowwise(currentSetting), "The same, but null if asked and there is no such setting.",
			"current_setting('my.missing', true)", "NULL").stable(),
		scalar("set_config", sig(tText, tText, tBool), tText, rowwise(setConfig), "Sets a setting, for the transaction alone if asked, and returns its value.",
			"set_config('application_name', 'report', true)", "report").volatile().calledOnNull(),
		scalar("pg_backend_pid", sig(), tInt4, constant(func(c *Call) types.Datum { return types.Datum{Int: int64(c.Env.Session.ProcessID())} }),
			"The connection's number.", "pg_backend_pid() > 0", "t").stable(),
		scalar("pg_client_encoding", sig(), name, sessionText(func(Session) string { return "UTF8" }), "The client's encoding.",
			"pg_client_encoding()", "UTF8").stable(),
		scalar("pg_is_in_recovery", sig(), tBool, constant(func(*Call) types.Datum { return types.Datum{} }),
			"False, because every gateway takes writes. Drivers ask this to find a primary.", "pg_is_in_recovery()", "f").stable(),
		scalar("pg_advisory_unlock_all", sig(), types.Void, constant(func(*Call) types.Datum { return types.Datum{} }),
			"Does nothing, as no advisory lock can be held. Connection pools call it.", "pg_advisory_unlock_all()", "").volatile(),
		scalar("pg_sleep", sig(tFloat8), types.Void, perCall(sleep), "Waits for a number of seconds.", "pg_sleep(0.001)", "").volatile(),
		scalar("pg_typeof", sig(Any), types.Regtype, typeOf, "A value's type.", "pg_typeof(1 + 1.5)::text", "numeric").calledOnNull(),
		scalar("pg_typeof", sig(types.Unknown), types.Regtype, typeOf, "A value's type.", "pg_typeof('a')::text", "unknown").calledOnNull(),
		scalar("num_nulls", sig(Any), tInt4, countArguments(true), "How many arguments are null.", "num_nulls(1, NULL, 'a')", "1").variadic().calledOnNull(),
		scalar("num_nonnulls", sig(Any), tInt4, countArguments(false), "How many arguments are not null.",
			"num_nonnulls(1, NULL, 'a')", "2").variadic().calledOnNull(),
	)
}

func textDatum(s string) types.Datum { return types.Datum{Bytes: []byte(s)} }

func version(*Call) types.Datum {
	return textDatum("PostgreSQL 15.0 (pghbase) on " + runtime.GOARCH + "-" + runtime.GOOS + ", compiled by " + runtime.Version())
}

func sessionText(ask func(Session) string) kernelMaker {
	return constant(func(c *Call) types.Datum { return textDatum(ask(c.Env.Session)) })
}

func currentSchema(c *Call) types.Datum {
	if path := c.Env.Session.SearchPath(); len(path) > 0 {
		return textDatum(path[0])
	}
	return types.Null
}

func currentSchemas(c *Call) kernelMaker {
	return appendUnary(func(dst []byte, withImplicit int64) ([]byte, error) {
		var b types.ArrayBuilder
		b.Reset(types.Name.Type())
		path := c.Env.Session.SearchPath()
		if withImplicit != 0 && !slices.Contains(path, "pg_catalog") {
			b.Add(textDatum("pg_catalog"))
		}
		for _, schema := range path {
			b.Add(textDatum(schema))
		}
		return b.Append(dst)
	})
}

func currentSetting(c *Call) rowFunc {
	return func(buf []byte, args []types.Datum) (types.Datum, []byte, error) {
		value, err := c.Env.Session.Setting(string(args[0].Bytes))
		if len(args) > 1 && args[1].Int != 0 && pgerr.Is(err, pgerr.UndefinedObject) {
			err = errNull
		}
		return built(append(buf, value...), err)
	}
}

func setConfig(c *Call) rowFunc {
	read := currentSetting(c)
	return func(buf []byte, args []types.Datum) (types.Datum, []byte, error) {
		switch {
		case args[0].Null:
			return built(buf, pgerr.New(pgerr.NullValueNotAllowed, "SET requires parameter name"))
		case args[1].Null:
			return built(buf, pgerr.Unsupported("set_config with a null value").WithHint("Use RESET."))
		}
		if err := c.Env.Session.SetSetting(string(args[0].Bytes), string(args[1].Bytes), args[2].Int != 0); err != nil {
			return built(buf, err)
		}
		return read(buf, args[:1])
	}
}

func sleep(c *Call) kernelMaker {
	const longest = 1e9 // seconds, which a Duration can hold
	return unary(func(seconds float64) ([]byte, error) {
		if !(seconds > 0) {
			return nil, nil
		}
		select {
		case <-time.After(time.Duration(min(seconds, longest) * float64(time.Second))):
			return nil, nil
		case <-c.Env.Ctx.Done():
			return nil, context.Cause(c.Env.Ctx)
		}
	})
}

var typeOf = constant(func(c *Call) types.Datum { return types.Datum{Int: int64(c.Args[0].OID)} })

func countArguments(null bool) kernelMaker {
	return always(func(out *vector.Vector, args []*vector.Vector, sel []int32) error {
		clear(out.Ints)
		for _, arg := range args {
			for _, i := range sel {
				out.Ints[i] += truth(arg.Nulls[i] == null)
			}
		}
		return nil
	})
}
