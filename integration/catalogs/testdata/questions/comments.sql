COMMENT ON SEQUENCE tickets IS 'a sequence';
COMMENT ON MATERIALIZED VIEW billing.totals IS 'a materialized view';
COMMENT ON COLUMN billing.totals.calls IS 'its column';
COMMENT ON COLUMN good_customers.name IS 'a view''s column';
COMMENT ON INDEX customers_pkey IS 'the key''s index';
COMMENT ON CONSTRAINT one_client ON billing.usage IS 'a unique constraint';
COMMENT ON INDEX billing.one_client IS 'its index';
COMMENT ON CONSTRAINT customers_name_check ON customers IS E'a check\non two lines';
COMMENT ON SERVER hbase IS 'the cluster';
COMMENT ON COLUMN logs.src IS NULL;
COMMENT ON SCHEMA billing IS '';
BEGIN;
COMMENT ON TABLE customers IS 'undone';
ROLLBACK;

-- A comment stays with its object.
ALTER TABLE customers RENAME TO clients;
ALTER TABLE clients RENAME since TO first;
ALTER INDEX customers_lower RENAME TO by_name;
REINDEX TABLE clients;
TRUNCATE clients;
CREATE OR REPLACE VIEW good_customers AS SELECT id, name, credit, email FROM clients;
REFRESH MATERIALIZED VIEW billing.totals;
SELECT oid::regclass, obj_description(oid, 'pg_class'), obj_description(oid), col_description(oid, 2), col_description(oid, 8) FROM pg_class WHERE oid >= 16384 AND relkind <> 't' AND relname !~ 'toast|logs_';
SELECT conname, obj_description(oid, 'pg_constraint') FROM pg_constraint WHERE oid >= 16384 AND conname <> 'logs_pkey';
SELECT obj_description(oid, 'pg_foreign_server') FROM pg_foreign_server WHERE srvname = 'hbase';
SELECT obj_description('billing'::regnamespace, 'pg_namespace');

-- And goes with it.
DROP TABLE clients CASCADE;
CREATE TABLE clients (id int PRIMARY KEY);
SELECT description FROM pg_description WHERE objoid >= 16384 AND classoid IN ('pg_class'::regclass, 'pg_constraint'::regclass);

-- Refused.
COMMENT ON TABLE nothing IS 'x';
COMMENT ON TABLE no.thing IS 'x';
COMMENT ON TABLE logs IS 'x';
COMMENT ON VIEW notes IS 'x';
COMMENT ON INDEX notes IS 'x';
COMMENT ON TABLE clients_pkey IS 'x';
COMMENT ON COLUMN notes.nothing IS 'x';
COMMENT ON COLUMN notes IS 'x';
COMMENT ON CONSTRAINT nothing ON notes IS 'x';
COMMENT ON SCHEMA nothing IS 'x';
COMMENT ON ROLE nobody IS 'x';
COMMENT ON SERVER nothing IS 'x';
