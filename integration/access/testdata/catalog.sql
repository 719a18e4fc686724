CREATE USER @a PASSWORD 'p' CONNECTION LIMIT 3 VALID UNTIL '2040-01-01' CREATEROLE
CREATE ROLE @b NOINHERIT; CREATE ROLE @crew ADMIN @a ROLE @b
ALTER ROLE @a SET statement_timeout = 5000; ALTER ROLE @a SET timezone = 'UTC'; ALTER ROLE @a SET search_path = a, "B"
SET lock_timeout = 1500; ALTER ROLE @a SET lock_timeout FROM CURRENT; RESET lock_timeout
CREATE SCHEMA s AUTHORIZATION @a
CREATE TABLE s.t (k serial, v text); ALTER TABLE s.t OWNER TO @a
GRANT SELECT, INSERT ON s.t TO @crew WITH GRANT OPTION; GRANT UPDATE ON s.t TO PUBLIC; GRANT USAGE ON s.t_k_seq TO @b
GRANT USAGE ON SCHEMA s TO PUBLIC
ALTER DEFAULT PRIVILEGES FOR ROLE @a IN SCHEMA s GRANT SELECT ON TABLES TO @b
ALTER DEFAULT PRIVILEGES FOR ROLE @a GRANT USAGE ON SEQUENCES TO @b

SELECT to_jsonb(r) - 'oid' FROM pg_roles r WHERE starts_with(rolname, '@') ORDER BY rolname
SELECT rolname, left(rolpassword, 18) FROM pg_authid WHERE starts_with(rolname, '@') ORDER BY 1
SELECT to_jsonb(u) - 'usesysid' FROM pg_user u WHERE starts_with(usename, '@')
SELECT groname, cardinality(grolist) FROM pg_group WHERE starts_with(groname, '@') ORDER BY 1
SELECT member::regrole::text, grantor::regrole, admin_option FROM pg_auth_members WHERE roleid = '@crew'::regrole ORDER BY 1
SELECT setdatabase, setconfig FROM pg_db_role_setting WHERE setrole = '@a'::regrole
SELECT defaclrole::regrole, defaclnamespace::regnamespace, defaclobjtype, defaclacl FROM pg_default_acl ORDER BY 3
SELECT grantee::regrole, privilege_type, is_grantable FROM aclexplode(acldefault('d', '@a'::regrole))
SELECT grantee::regrole, grantor::regrole, privilege_type, is_grantable FROM aclexplode('{@b=r*w/@a}')

SELECT has_table_privilege('@b', 's.t', 'select'), has_table_privilege('@crew', 's.t', 'DELETE, SELECT WITH GRANT OPTION'), has_table_privilege('public', 's.t', 'UPDATE')
SELECT has_table_privilege('@a'::regrole, 's.t'::regclass, 'TRUNCATE WITH GRANT OPTION'), has_table_privilege('@a', 1, 'SELECT') IS NULL
SELECT has_table_privilege('@nobody', 's.t', 'SELECT')
SELECT has_table_privilege('s.nothing', 'SELECT')
SELECT has_table_privilege('s.t', 'USAGE')
SELECT has_sequence_privilege('s.t', 'USAGE') -- code
SELECT has_column_privilege('s.t', 'nothing', 'SELECT')
SELECT has_schema_privilege('nothing', 'USAGE')
SELECT has_database_privilege('nothing', 'CONNECT')
SELECT has_server_privilege('nothing', 'USAGE')
SELECT pg_has_role('@b', '@crew', 'MEMBER'), pg_has_role('@b', '@crew', 'USAGE'), pg_has_role('@a', '@crew', 'MEMBER WITH ADMIN OPTION'), pg_has_role('@crew', '@a', 'MEMBER')

SELECT relname, relowner::regrole, relacl FROM pg_class WHERE relnamespace = 's'::regnamespace ORDER BY 1
SELECT nspowner::regrole, nspacl FROM pg_namespace WHERE nspname IN ('s', 'public') ORDER BY nspname
as @b
SELECT has_sequence_privilege('s.t_k_seq', 'USAGE'), has_sequence_privilege('s.t_k_seq', 'UPDATE'), has_schema_privilege('s', 'CREATE'), has_schema_privilege('pg_catalog', 'USAGE')
SELECT has_any_column_privilege('s.t', 'SELECT'), has_column_privilege('s.t', 'v', 'UPDATE'), has_column_privilege('s.t', 9::int2, 'UPDATE') IS NULL
SELECT has_database_privilege(current_database(), 'TEMP'), has_database_privilege(current_database(), 'CREATE'), has_function_privilege('now()', 'EXECUTE'), has_type_privilege('int', 'USAGE')
SELECT rolpassword FROM pg_authid -- code
SELECT passwd FROM pg_shadow -- code
SELECT * FROM information_schema.table_privileges WHERE table_schema = 's'
SELECT * FROM information_schema.role_table_grants WHERE table_schema = 's'
SELECT * FROM information_schema.usage_privileges WHERE object_schema = 's'
SELECT * FROM information_schema.enabled_roles
as @a
SELECT * FROM information_schema.role_table_grants WHERE table_schema = 's' ORDER BY grantee, privilege_type
SELECT * FROM information_schema.column_privileges WHERE table_schema = 's' ORDER BY grantee, column_name, privilege_type
SELECT * FROM information_schema.applicable_roles ORDER BY 1
SELECT * FROM information_schema.enabled_roles ORDER BY 1
