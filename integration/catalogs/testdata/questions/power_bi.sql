-- Statements of the kinds that Npgsql sends as it connects, and then Power BI's navigator.
-- Npgsql tells an array by the name of its receive function, and needs each element's type to be listed.
SELECT nspname, t.oid, typname, typrelid, typbasetype, typnotnull, CASE WHEN proname = 'array_recv' THEN 'a' ELSE typtype END AS kind,
  CASE WHEN proname = 'array_recv' THEN typelem WHEN typtype = 'r' THEN rngsubtype WHEN typtype = 'm' THEN (SELECT rngtypid FROM pg_range WHERE rngmultitypid = t.oid) ELSE 0 END AS element,
  CASE WHEN proname IN ('array_recv', 'oidvectorrecv') THEN 3 ELSE 0 END AS turn
  FROM pg_type t JOIN pg_namespace n ON n.oid = typnamespace JOIN pg_proc p ON p.oid = typreceive LEFT OUTER JOIN pg_class c ON c.oid = typrelid LEFT OUTER JOIN pg_range ON rngtypid = t.oid
  WHERE ltrim(typname, '_') IN ('bool', 'int4', 'int8', 'text', 'name', 'oid', 'oidvector', 'numeric', 'timestamptz', 'uuid', 'jsonb', 'record', 'void') ORDER BY turn, t.oid;
SELECT typname FROM pg_type t WHERE typelem <> 0 AND NOT EXISTS (SELECT FROM pg_type e WHERE e.oid = t.typelem);
SELECT t.oid, attname, atttypid FROM pg_type t JOIN pg_class c ON c.oid = typrelid JOIN pg_attribute ON attrelid = typrelid WHERE typtype = 'c' AND relkind = 'c' AND NOT attisdropped ORDER BY t.oid, attnum;
SELECT pg_type.oid, enumlabel FROM pg_enum JOIN pg_type ON pg_type.oid = enumtypid ORDER BY oid, enumsortorder;
select CHARACTER_SET_NAME from INFORMATION_SCHEMA.CHARACTER_SETS;
select TABLE_SCHEMA, TABLE_NAME, TABLE_TYPE from INFORMATION_SCHEMA.TABLES where TABLE_SCHEMA not in ('information_schema', 'pg_catalog', 'pghbase') ORDER BY 1, 2;
select COLUMN_NAME, ORDINAL_POSITION, IS_NULLABLE, case when DATA_TYPE like '%with time%' then DATA_TYPE || '!' else DATA_TYPE end as DATA_TYPE
  from INFORMATION_SCHEMA.COLUMNS where TABLE_SCHEMA = 'public' and TABLE_NAME = 'customers' ORDER BY ORDINAL_POSITION;
select P.TABLE_NAME, F.COLUMN_NAME, R.CONSTRAINT_SCHEMA || '_' || R.CONSTRAINT_NAME as LINK
  from (select distinct CONSTRAINT_SCHEMA, CONSTRAINT_NAME, UNIQUE_CONSTRAINT_SCHEMA, UNIQUE_CONSTRAINT_NAME from INFORMATION_SCHEMA.REFERENTIAL_CONSTRAINTS) R
  inner join INFORMATION_SCHEMA.KEY_COLUMN_USAGE F on F.CONSTRAINT_NAME = R.CONSTRAINT_NAME
  inner join INFORMATION_SCHEMA.KEY_COLUMN_USAGE P on P.CONSTRAINT_NAME = R.UNIQUE_CONSTRAINT_NAME and P.ORDINAL_POSITION = F.ORDINAL_POSITION ORDER BY LINK;
select C.CONSTRAINT_SCHEMA || '_' || C.CONSTRAINT_NAME as LABEL, COLUMN_NAME, ORDINAL_POSITION, case when CONSTRAINT_TYPE = 'PRIMARY KEY' then 'Y' else 'N' end
  from INFORMATION_SCHEMA.TABLE_CONSTRAINTS C inner join INFORMATION_SCHEMA.KEY_COLUMN_USAGE K on K.CONSTRAINT_SCHEMA = C.CONSTRAINT_SCHEMA and K.CONSTRAINT_NAME = C.CONSTRAINT_NAME
  where C.TABLE_NAME = 'usage' and CONSTRAINT_TYPE in ('PRIMARY KEY', 'UNIQUE') ORDER BY LABEL, ORDINAL_POSITION;
INSERT INTO customers (name, credit) VALUES ('Ann', 120), ('Bob', 5);
select "rows"."tier" as "tier", sum(cast("rows"."credit" as decimal)) as "a0" from (select "$Table"."tier", "$Table"."credit" from "public"."customers" "$Table") "rows" group by "tier" limit 1000001;

-- Npgsql resets a pooled connection in one of these two ways.
DISCARD ALL;
SET SESSION AUTHORIZATION DEFAULT; RESET ALL; CLOSE ALL; UNLISTEN *; SELECT pg_advisory_unlock_all(); DISCARD SEQUENCES; DISCARD TEMP;
