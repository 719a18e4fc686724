-- The mapped table is left out where its key shows, since PostgreSQL cannot give it one.
CREATE TEMP VIEW made AS SELECT oid FROM pg_class WHERE relnamespace IN ('public'::regnamespace, 'billing'::regnamespace) AND relname <> 'logs_pkey';
SELECT oid::regclass, relnamespace::regnamespace, relowner, relam, relkind, relpersistence, relnatts, relchecks, relhasrules, relispopulated,
  relreplident, relacl, reloptions, relhasindex AND relname <> 'logs' FROM pg_class JOIN made USING (oid);
SELECT attrelid::regclass, attname, atttypid, attlen, attnum, atttypmod, attbyval, attalign, attstorage, attnotnull, atthasdef, atthasmissing,
  attidentity, attgenerated, attisdropped, attcollation, attfdwoptions, attmissingval FROM pg_attribute JOIN made ON attrelid = oid WHERE attnum > 0;
SELECT adrelid::regclass, adnum, pg_get_expr(adbin, adrelid) FROM pg_attrdef;
SELECT indexrelid::regclass, indrelid::regclass, indnatts, indnkeyatts, indisunique, indisprimary, indisvalid, indisready, indkey, indcollation, indclass, indoption,
  pg_get_expr(indexprs, indrelid), pg_get_expr(indpred, indrelid, true) FROM pg_index JOIN made ON indexrelid = oid;
SELECT conname, connamespace::regnamespace, contype, condeferrable, convalidated, conrelid::regclass, conindid::regclass, confrelid, confupdtype, connoinherit,
  conkey, confkey, pg_get_expr(conbin, conrelid), pg_get_constraintdef(c.oid) FROM pg_constraint c JOIN made ON conrelid = made.oid WHERE conname <> 'logs_pkey';
SELECT seqrelid::regclass, seqtypid, seqstart, seqincrement, seqmax, seqmin, seqcache, seqcycle FROM pg_sequence;
SELECT ev_class::regclass, rulename, ev_type, is_instead, pg_get_ruledef(r.oid) FROM pg_rewrite r JOIN made ON ev_class = made.oid;
SELECT nspname, nspowner, nspacl, obj_description(oid, 'pg_namespace') FROM pg_namespace WHERE nspname IN ('public', 'billing', 'pg_catalog');
SELECT objoid::regclass, objsubid, description FROM pg_description JOIN made ON objoid = oid WHERE classoid = 'pg_class'::regclass;
SELECT ftrelid::regclass, ftoptions, srvname, fdwname FROM pg_foreign_table JOIN pg_foreign_server s ON s.oid = ftserver JOIN pg_foreign_data_wrapper w ON w.oid = srvfdw;
SELECT classid::regclass, refobjid::regclass, refobjsubid, deptype FROM pg_depend JOIN made ON refobjid = oid
  WHERE refclassid = 'pg_class'::regclass AND classid <> 'pg_type'::regclass AND refobjid <> 'logs'::regclass
  AND objid NOT IN (SELECT oid FROM pg_class WHERE relkind = 't');
SELECT oid, typname, typnamespace, typlen, typbyval, typtype, typcategory, typispreferred, typdelim, typrelid, typelem, typarray, typinput, typoutput,
  typalign, typstorage, typbasetype, typtypmod, typcollation FROM pg_type WHERE ltrim(typname, '_') = ANY (string_to_array(
  'bool bytea char name int8 int2 int2vector int4 regproc text oid xid oidvector json pg_node_tree cidr float4 float8 unknown inet aclitem bpchar varchar date time ' ||
  'timestamp timestamptz interval numeric regprocedure regclass regtype record anyarray void uuid jsonb regnamespace regrole', ' '));
SELECT datname, datdba, encoding, datlocprovider, datistemplate, datallowconn, datconnlimit, dattablespace, datcollate, datctype, datacl FROM pg_database WHERE datname = current_database();
SELECT oid::regprocedure, pronamespace, prokind, proretset, provolatile, pronargs, prorettype, proargtypes, provariadic, proargmodes, proargnames,
  pg_get_function_arguments(oid), pg_get_function_result(oid) FROM pg_proc WHERE proname IN ('sqrt', 'now', 'bool_and', 'ntile', 'concat', 'pg_get_keywords', 'regexp_matches');
SELECT oprname, oprkind, oprleft, oprright, oprresult FROM pg_operator WHERE oprleft = 'uuid'::regtype;
SELECT castsource, casttarget, castcontext FROM pg_cast WHERE castsource IN (20, 26) AND casttarget IN (20, 21, 23, 26, 700, 701, 1700, 2205);
SELECT aggfnoid::regprocedure, aggkind, aggnumdirectargs FROM pg_aggregate WHERE aggfnoid::text IN ('bool_and', 'mode');
SELECT opcname, opcintype, opcfamily FROM pg_opclass WHERE oid IN (1978, 3126, 3127);
SELECT schemaname, tablename, tableowner, tablespace, hasindexes, hasrules FROM pg_tables WHERE schemaname IN ('public', 'billing');
SELECT * FROM pg_views WHERE schemaname = 'public';
SELECT * FROM pg_matviews;
SELECT * FROM pg_indexes WHERE schemaname IN ('public', 'billing') AND tablename <> 'logs';
SELECT nextval('tickets'), nextval('tickets');
SELECT * FROM pg_sequences;
SELECT pg_get_serial_sequence('customers', 'id'), pg_get_serial_sequence('billing.usage', 'calls'), pg_get_serial_sequence('customers', 'name');
SELECT * FROM pg_timezone_names WHERE name IN ('UTC', 'Asia/Kolkata', 'America/New_York', 'Australia/Sydney');
SELECT * FROM pg_timezone_abbrevs WHERE abbrev IN ('CEST', 'NPT', 'MSK');
SELECT * FROM pg_get_keywords() WHERE word IN ('abort', 'left', 'select', 'year', 'null', 'character');
SELECT relname, pg_table_is_visible(oid), pg_relation_is_updatable(oid, false) FROM pg_class WHERE relname IN ('usage', 'notes', 'totals', 'tickets');
SELECT pg_table_is_visible(0), pg_my_temp_schema() = relnamespace, pg_is_other_temp_schema(relnamespace), relpersistence FROM pg_class WHERE oid = 'made'::regclass;
SELECT tableoid::regclass FROM pg_am WHERE oid = 403;
SELECT a.tableoid, n.tableoid FROM pg_am a LEFT JOIN pg_namespace n ON n.oid = a.oid WHERE a.oid = 403;
SELECT count(*) FROM pg_enum FULL JOIN pg_trigger ON false FULL JOIN pg_inherits ON false;

INSERT INTO billing.usage (customer, month, small, share)
  SELECT md5(i::text)::uuid, date '2024-01-01' + i, CASE WHEN i <= 60 THEN 1 WHEN i <= 90 THEN 2 END, 1 FROM generate_series(1, 100) i;
ANALYZE billing.usage;
SELECT reltuples FROM pg_class WHERE relname IN ('usage', 'notes', 'tickets');
SELECT attname, null_frac, n_distinct, most_common_vals, most_common_vals::text::text[], most_common_freqs FROM pg_stats WHERE tablename = 'usage' AND attname IN ('small', 'month', 'share');

-- A transaction sees its own definitions, and a rollback takes them away.
BEGIN;
CREATE TABLE fleeting (a int PRIMARY KEY);
SELECT relname FROM pg_class WHERE relname LIKE 'fleeting%';
ROLLBACK;
SELECT relname FROM pg_class WHERE relname LIKE 'fleeting%';

-- The system's names come first, unless the search path says otherwise.
CREATE TABLE public.pg_class (mine int);
SELECT count(*) > 0 FROM pg_class;
SET search_path = public, pg_catalog;
SELECT *, 'pg_catalog.pg_class'::regclass FROM pg_class;
DROP TABLE pg_class;
RESET search_path;

-- Refused.
DROP TABLE pg_class;
ALTER TABLE pg_class RENAME TO other;
ALTER TABLE pg_class ADD COLUMN a int;
TRUNCATE pg_type;
CREATE INDEX ON pg_class (relname);
CREATE TABLE pg_catalog.mine (a int);
CREATE SCHEMA information_schema;
DROP SCHEMA pg_catalog;
SELECT * FROM pg_catalog.nothing;
SELECT pg_get_serial_sequence('customers', 'nothing');
