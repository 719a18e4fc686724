package system

import (
	"cmp"
	"fmt"

	"pghbase/catalog"
	"pghbase/internal/function"
)

func init() {
	Register(
		standard("routines", 13377, named("specific")+named("routine")+"routine_type varchar, "+unnamed("module")+unnamed("udt")+
			"data_type varchar, "+noMeasures+builtInType("type_udt")+scopeColumns+`routine_body varchar = EXTERNAL, routine_definition varchar,
			external_name varchar = null, external_language varchar = INTERNAL, parameter_style varchar = GENERAL, is_deterministic varchar,
			sql_data_access varchar = MODIFIES, is_null_call varchar, sql_path varchar = null, schema_level_routine varchar = YES,
			max_dynamic_result_sets int4 = 0, is_user_defined_cast is_implicitly_invocable varchar = null, security_type varchar = INVOKER, `+
			unnamed("to_sql_specific")+`as_locator varchar = NO, created last_altered timestamptz = null, new_savepoint_level varchar = null,
			is_udt_dependent varchar = NO, result_cast_from_data_type result_cast_as_locator varchar = null,
			result_cast_char_max_length result_cast_char_octet_length int4 = null, `+unnamed("result_cast_char_set")+unnamed("result_cast_collation")+
			`result_cast_numeric_precision result_cast_numeric_precision_radix result_cast_numeric_scale result_cast_datetime_precision int4 = null,
			result_cast_interval_type varchar = null, result_cast_interval_precision int4 = null, `+unnamed("result_cast_type_udt")+
			unnamed("result_cast_scope")+"result_cast_maximum_cardinality int4 = null, result_cast_dtd_identifier name = null", forRoutines(addRoutine)),
		standard("parameters", 13334, named("specific")+"ordinal_position int4, parameter_mode varchar, is_result as_locator varchar = NO, "+
			"parameter_name name, data_type varchar, "+noMeasures+builtInType("udt")+scopeColumns+"parameter_default varchar = null", forRoutines(addParameters)),
	)
}

func (r *routine) specificName() string { return fmt.Sprintf("%s_%d", r.Name, r.oid) }

func addRoutine(_ *Context, r *routine, add Add) {
	schema := catalog.HomeOf(r.Name)
	add(schema, r.specificName(), schema, r.Name, map[byte]any{'f': "FUNCTION"}[r.kind()], dataType(r.Ret), cmp.Or(pseudoTypes[r.Ret], r.Ret.Name()), 0,
		r.Name, r.Volatility == function.Immutable, !r.CalledOnNull)
}

func addParameters(_ *Context, r *routine, add Add) {
	for i, p := range r.parameters() {
		mode := "IN"
		if p.mode == 'o' {
			mode = "OUT"
		}
		add(catalog.HomeOf(r.Name), r.specificName(), i+1, mode, NullIfZero(p.name), dataType(p.oid), cmp.Or(pseudoTypes[p.oid], p.oid.Name()), i+1)
	}
}
