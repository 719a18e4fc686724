SELECT rolname, rolsuper, rolinherit, rolcreaterole, rolcanlogin, rolconnlimit, rolpassword, rolvaliduntil, shobj_description(oid, 'pg_authid') FROM pg_authid;
SELECT rolname, rolconfig FROM pg_roles;
SELECT roleid::regrole, member::regrole, grantor::regrole, admin_option FROM pg_auth_members;
SELECT defaclrole::regrole, defaclnamespace::regnamespace, defaclobjtype, unnest(defaclacl) FROM pg_default_acl;
SELECT datname, shobj_description(oid, 'pg_database'), unnest(datacl) FROM pg_database;
SELECT srvname, srvacl, obj_description(oid, 'pg_foreign_server') FROM pg_foreign_server;
SELECT nspname, nspowner::regrole, nspacl, obj_description(oid, 'pg_namespace') FROM pg_namespace WHERE nspname !~ '^pg_temp';
SELECT oid::regclass, relkind, relowner::regrole, relacl IS NULL, reloptions, relispopulated, obj_description(oid, 'pg_class') FROM pg_class WHERE oid >= 16384;
SELECT oid::regclass, unnest(relacl) FROM pg_class WHERE oid >= 16384;
SELECT attrelid::regclass, row_number() OVER (PARTITION BY attrelid ORDER BY attnum), attname, format_type(atttypid, atttypmod), attnotnull, attidentity,
  attfdwoptions, col_description(attrelid, attnum), pg_get_expr(adbin, adrelid), pg_get_serial_sequence(attrelid::regclass::text, attname)
FROM pg_attribute LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
WHERE NOT attisdropped AND attrelid IN (SELECT oid FROM pg_class WHERE oid >= 16384 AND relkind NOT IN ('i', 'S'));
SELECT conrelid::regclass, conname, pg_get_constraintdef(oid), obj_description(oid, 'pg_constraint') FROM pg_constraint;
SELECT pg_get_indexdef(indexrelid), indisvalid FROM pg_index;
SELECT ftrelid::regclass, ftoptions FROM pg_foreign_table;
SELECT oid::regclass, pg_get_viewdef(oid) FROM pg_class WHERE oid >= 16384 AND relkind IN ('v', 'm');
SELECT * FROM pg_sequences;
SELECT schema_name, table_name, index_name, method, state FROM pghbase.indexes
