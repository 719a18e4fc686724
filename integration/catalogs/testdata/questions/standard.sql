SELECT * FROM information_schema.information_schema_catalog_name;
SELECT * FROM information_schema.schemata WHERE schema_name IN ('public', 'billing', 'pg_catalog', 'information_schema');
SELECT * FROM information_schema.tables WHERE table_schema IN ('public', 'billing') AND table_type = 'BASE TABLE';
SELECT table_type FROM information_schema.tables WHERE table_name IN ('logs', 'good_customers', 'pg_class', 'pg_tables');
SELECT * FROM information_schema.columns WHERE table_name IN ('customers', 'usage', 'totals');
SELECT column_name, ordinal_position, is_nullable, data_type, udt_name FROM information_schema.columns WHERE table_name IN ('logs', 'good_customers');
SELECT * FROM information_schema.element_types WHERE object_name = 'customers';
SELECT * FROM information_schema.column_udt_usage WHERE table_name = 'customers';
SELECT table_name, view_definition, check_option FROM information_schema.views WHERE table_schema = 'public';
SELECT * FROM information_schema.view_table_usage WHERE view_schema = 'public';
SELECT * FROM information_schema.view_column_usage WHERE view_schema = 'public';
SELECT * FROM information_schema.sequences;
SELECT regexp_replace(constraint_name, '^\d+_\d+', '') AS name, table_schema, table_name, constraint_type, is_deferrable, initially_deferred, enforced, nulls_distinct
  FROM information_schema.table_constraints WHERE table_name IN ('customers', 'usage');
SELECT * FROM information_schema.key_column_usage WHERE table_name IN ('customers', 'usage');
SELECT * FROM information_schema.constraint_column_usage WHERE table_name IN ('customers', 'usage');
SELECT * FROM information_schema.constraint_table_usage WHERE table_name IN ('customers', 'usage');
SELECT table_name, check_clause FROM information_schema.check_constraints JOIN information_schema.table_constraints USING (constraint_schema, constraint_name)
  WHERE table_name IN ('customers', 'usage');
SELECT * FROM information_schema.referential_constraints;
SELECT * FROM information_schema.foreign_tables;
SELECT * FROM information_schema.foreign_table_options;
SELECT * FROM information_schema.column_options;
SELECT * FROM information_schema.foreign_servers WHERE foreign_server_name = 'hbase';
SELECT * FROM information_schema.foreign_data_wrappers WHERE foreign_data_wrapper_name = 'hbase';
SELECT * FROM information_schema.collations WHERE collation_name = 'C';
SELECT character_set_name, character_repertoire, form_of_use FROM information_schema.character_sets;
SELECT routine_schema, routine_name, routine_type, r.data_type, type_udt_name, routine_body, external_language, is_deterministic, is_null_call, security_type,
  ordinal_position, parameter_mode, parameter_name, p.data_type, p.udt_name
  FROM information_schema.routines r JOIN information_schema.parameters p USING (specific_schema, specific_name) WHERE routine_name IN ('sqrt', 'pg_get_keywords');
SELECT * FROM information_schema.table_privileges WHERE table_name IN ('customers', 'notes');

-- A role sees only what it has some privilege on.
INSERT INTO customers (name) VALUES ('secret'), ('secret');
ANALYZE customers;
GRANT SELECT ON good_customers TO pg_database_owner;
SET ROLE pg_database_owner;
SELECT table_name FROM information_schema.tables WHERE table_schema IN ('public', 'billing');
SELECT table_name, column_name FROM information_schema.columns WHERE table_schema IN ('public', 'billing');
SELECT table_name, view_definition FROM information_schema.views WHERE table_schema = 'public';
SELECT schema_name FROM information_schema.schemata WHERE schema_name IN ('public', 'billing');
SELECT count(*) FROM information_schema.key_column_usage WHERE table_schema = 'public';
SELECT count(*) FROM information_schema.foreign_table_options;
SELECT count(*) FROM pg_stats WHERE tablename = 'customers';
SELECT sequencename, last_value FROM pg_sequences;
SELECT relname FROM pg_class WHERE relname = 'usage';

-- Refused.
SELECT 'billing.usage'::regclass;
SELECT pg_sequence_last_value('customers_id_seq');
COMMENT ON TABLE notes IS 'mine';
COMMENT ON SCHEMA billing IS 'mine';

RESET ROLE;
SELECT most_common_vals FROM pg_stats WHERE tablename = 'customers' AND attname = 'name';
