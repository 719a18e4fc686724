-- Statements of the kinds that Metabase's PostgreSQL driver builds: its sync, and then its questions.
SHOW timezone;
SELECT typname FROM pg_type t JOIN pg_namespace n ON n.oid = typnamespace WHERE t.oid IN (SELECT DISTINCT enumtypid FROM pg_enum);
INSERT INTO customers (name, credit, since, "Mixed Case") VALUES ('Ann', 120, '2024-01-31 10:00+00', '{"a": {"b": 1}}'), ('Bob', 5, '2024-03-02 23:30+00', NULL);
SELECT "n"."nspname", "c"."relname", CASE "c"."relkind" WHEN 'r' THEN 'table' WHEN 'p' THEN 'partitioned' WHEN 'f' THEN 'foreign' ELSE NULL END AS "kind", "d"."description",
  NULLIF("s"."n_live_tup", 0) IS NULL OR "c"."relname" = 'customers' AS "uncounted"
  FROM "pg_catalog"."pg_class" "c" JOIN "pg_catalog"."pg_namespace" "n" ON "n"."oid" = "c"."relnamespace"
  LEFT JOIN "pg_description" "d" ON "d"."objoid" = "c"."oid" AND "d"."objsubid" = 0 AND "d"."classoid" = 'pg_class'::regclass
  LEFT JOIN "pg_stat_user_tables" "s" ON "s"."schemaname" = "n"."nspname" AND "s"."relname" = "c"."relname"
  WHERE "c"."relkind" IN ('r', 'p', 'v', 'f', 'm') AND "n"."nspname" !~ '^pg_' AND "n"."nspname" IN ('public', 'billing') ORDER BY "kind", 1, 2;
WITH listed AS (SELECT schemaname, tablename AS name FROM pg_tables UNION SELECT schemaname, viewname FROM pg_views UNION SELECT schemaname, matviewname FROM pg_matviews)
  SELECT schemaname, name, has_table_privilege(current_user, '"' || replace(schemaname, '"', '""') || '"."' || name || '"', 'select'),
  has_any_column_privilege(current_user, format('%I.%I', schemaname, name), 'update') FROM listed
  WHERE schemaname IN ('public', 'billing') AND has_schema_privilege(current_user, schemaname, 'usage');
SELECT c.table_name AS relation, c.ordinal_position - 1 AS place, c.column_name, format('%s', udt_name) AS type, k.column_name IS NOT NULL AS in_key,
  col_description(CAST(CAST(format('%I.%I', CAST(c.table_schema AS text), CAST(c.table_name AS text)) AS regclass) AS oid), c.ordinal_position),
  lower(column_default) LIKE '%nextval(%' OR is_identity <> 'NO' AS counts, column_default, is_generated = 'ALWAYS' AS generated
  FROM information_schema.columns c LEFT JOIN (SELECT t.table_schema, t.table_name, u.column_name FROM information_schema.table_constraints t
    JOIN information_schema.key_column_usage u ON (t.constraint_name, t.table_schema, t.table_name) = (u.constraint_name, u.table_schema, u.table_name)
    WHERE constraint_type = 'PRIMARY KEY' AND t.table_name <> 'logs') k ON c.table_schema = k.table_schema AND c.table_name = k.table_name AND c.column_name = k.column_name
  WHERE c.table_schema !~ '^information_schema|pg_' AND c.table_schema IN ('public', 'billing')
  UNION ALL SELECT relname, attnum - 1, attname, format('%s', typname), false, col_description(r.oid, attnum), false, NULL, false
  FROM pg_class r JOIN pg_attribute ON attrelid = r.oid JOIN pg_type y ON y.oid = atttypid WHERE relkind = 'm' AND attnum >= 1 ORDER BY relation, place;
SELECT conname, mine.attname, theirs.attname FROM pg_constraint JOIN pg_attribute mine ON mine.attrelid = conrelid JOIN pg_attribute theirs ON theirs.attrelid = confrelid
  WHERE contype = 'f'::char AND mine.attnum = ANY (conkey) AND theirs.attnum = ANY (confkey);
SELECT relname, trim(BOTH '"' FROM pg_get_indexdef(indexrelid, place, false)) FROM (SELECT relname, indexrelid, (information_schema._pg_expandarray(indkey)).n AS place
  FROM pg_index JOIN pg_class c ON c.oid = indrelid WHERE pg_get_expr(indpred, indrelid) IS NULL AND relname IN ('customers', 'usage')) i WHERE place = 1;
SELECT TRUE AS "_" FROM "public"."customers" WHERE 1 <> 1 LIMIT 0;
SELECT substring("name", 1, 1234), ("Mixed Case" #>> ARRAY['a', 'b']::text[])::decimal FROM "public"."customers" TABLESAMPLE SYSTEM (100) WHERE coalesce(length(CAST("Mixed Case" AS text)), 0) < 50000 LIMIT 10000;
BEGIN READ ONLY;
SET SESSION TIMEZONE TO 'America/Chicago';
SELECT CAST(date_trunc('week', since + INTERVAL '1 day') AS date) + INTERVAL '-1 day' AS week, CAST(extract(dow FROM since) AS integer) + 1, count(*),
  percentile_cont(0.5) WITHIN GROUP (ORDER BY credit), CAST(sum(credit) AS double precision) / NULLIF(count(*), 0), floor(min(credit) / 12.5) * 12.5
  FROM customers WHERE since < date_trunc('month', now() + INTERVAL '1 month') AND lower(name) LIKE '%' GROUP BY 1, 2 ORDER BY 1;
COMMIT;
