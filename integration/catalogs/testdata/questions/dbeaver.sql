-- Statements of the kinds with which DBeaver fills its navigator. It reads whole rows of the catalogs, and passes OIDs as bigint.
SELECT current_schema(), session_user;
SELECT count(*) FROM (SELECT d.oid, d.* FROM pg_catalog.pg_database d WHERE datallowconn AND NOT datistemplate AND datname = current_database()) d;
SELECT name, vartype FROM pg_catalog.pg_settings WHERE name = 'standard_conforming_strings';
SELECT position('select' IN string_agg(word, ',')) > 0 FROM pg_catalog.pg_get_keywords() WHERE word <> ALL ('{a,abs,absolute}'::text[]);
SELECT nspname, description FROM (SELECT n.*, description FROM pg_catalog.pg_namespace n
  LEFT OUTER JOIN pg_catalog.pg_description d ON objoid = n.oid AND objsubid = 0 AND classoid = 'pg_namespace'::regclass) n WHERE nspname IN ('public', 'billing') ORDER BY nspname;
SELECT typcategory FROM pg_catalog.pg_type WHERE 1 <> 1 LIMIT 1;
SELECT t.oid, t.typname, t.typlen, relkind, format_type(nullif(t.typbasetype, 0), t.typtypmod) FROM pg_type t LEFT OUTER JOIN pg_type e ON e.oid = t.typelem
  LEFT OUTER JOIN pg_class c ON c.oid = t.typrelid LEFT OUTER JOIN pg_description d ON objoid = t.oid
  WHERE (relkind IS NULL OR relkind = 'c') AND (e.typcategory IS NULL OR e.typcategory <> 'C') AND t.typnamespace = 11::bigint AND t.typname ~ '^_?(int4|inet|jsonb)$';
SELECT relname, relkind, description, pg_get_expr(relpartbound, c.oid), pg_get_partkeydef(c.oid) FROM pg_class c
  LEFT OUTER JOIN pg_description ON objoid = c.oid AND objsubid = 0 AND classoid = 'pg_class'::regclass WHERE relnamespace = 2200::bigint AND relkind NOT IN ('i', 'I', 'c');
SELECT relname, attname, atttypmod, attfdwoptions, pg_get_expr(adbin, adrelid, true), description, objid::regclass FROM pg_attribute INNER JOIN pg_class c ON c.oid = attrelid
  LEFT OUTER JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum LEFT OUTER JOIN pg_description ON objoid = c.oid AND objsubid = attnum
  LEFT OUTER JOIN pg_depend ON refobjid = attrelid AND deptype = 'i' AND refobjsubid = attnum AND classid = refclassid
  WHERE NOT attisdropped AND attnum > 0 AND relkind NOT IN ('i', 'I', 'c') AND relname IN ('customers', 'usage', 'logs') ORDER BY relname, attnum;
SELECT conname, conkey, t.relname, r.relnamespace, description, CASE WHEN contype = 'c' THEN "substring"(pg_get_constraintdef(k.oid), 7) ELSE NULL END
  FROM pg_constraint k INNER JOIN pg_class t ON t.oid = conrelid LEFT OUTER JOIN pg_class r ON r.oid = confrelid LEFT OUTER JOIN pg_description ON objoid = k.oid
  WHERE conrelid = 'customers'::regclass::bigint;
SELECT c.relname, indkey AS keys, indclass, indoption, c.relam, description, pg_get_expr(indpred, indrelid), pg_get_expr(indexprs, indrelid, true), pg_get_indexdef(indexrelid::bigint, 1, true),
  pg_relation_size(indexrelid) IS NULL OR true, pg_stat_get_numscans(indexrelid) IS NULL OR true
  FROM pg_index INNER JOIN pg_class c ON c.oid = indexrelid LEFT OUTER JOIN pg_description ON objoid = indexrelid WHERE indrelid = 'customers'::regclass ORDER BY 1;
SELECT proname, proargtypes, pg_get_expr(proargdefaults, 0) FROM pg_proc p LEFT OUTER JOIN pg_description ON objoid = p.oid WHERE pronamespace = 2200::bigint;
SELECT i.*, relnamespace FROM pg_inherits i, pg_class c WHERE c.oid = inhparent ORDER BY inhseqno;
SELECT tgname, proname FROM pg_trigger LEFT OUTER JOIN pg_proc p ON p.oid = tgfoid WHERE tgrelid = 'customers'::regclass AND NOT tgisinternal;
SELECT rulename FROM pg_rewrite WHERE ev_class = 'customers'::regclass AND rulename <> '_RETURN'::name;
SELECT last_value, min_value, increment_by, cycle FROM pg_catalog.pg_sequences WHERE schemaname = 'public' AND sequencename = 'tickets';
SELECT DISTINCT deptype, classid::regclass, coalesce(c.relname, conname, rulename) FROM pg_depend LEFT JOIN pg_class c ON c.oid = objid LEFT JOIN pg_constraint k ON k.oid = objid
  LEFT JOIN pg_rewrite r ON r.oid = objid AND classid = 'pg_rewrite'::regclass WHERE refobjid = 'billing.usage'::regclass AND classid <> 'pg_type'::regclass AND c.relkind IS DISTINCT FROM 't';
SELECT (aclexplode(relacl)).privilege_type FROM pg_class WHERE relname = 'notes';
SELECT relname FROM pg_class WHERE relkind IN ('r', 'v', 'm', 'f') AND relname ILIKE 'CUST%' AND relnamespace IN (2200::bigint) ORDER BY relname LIMIT 100;
SELECT pg_encoding_to_char(6), spcname, pg_tablespace_location(oid) FROM pg_tablespace WHERE oid = 1663;
