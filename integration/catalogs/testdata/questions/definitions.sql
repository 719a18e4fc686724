CREATE TABLE t (
  id serial PRIMARY KEY, a int DEFAULT -1, b bigint DEFAULT 5, c text DEFAULT 'it''s', d varchar(10) DEFAULT 'y', e numeric(10,2) DEFAULT 1.5,
  f timestamptz DEFAULT now(), g date DEFAULT current_date, h bool DEFAULT true, i int[] DEFAULT '{1, 2}', j float8 DEFAULT 1e3, k smallint DEFAULT '3',
  l text DEFAULT NULL, m timestamp DEFAULT current_timestamp, n jsonb DEFAULT '{"a":1}'::jsonb, o bigint DEFAULT 5000000000, p numeric DEFAULT -2.5,
  q char(3) DEFAULT 'a', r interval DEFAULT '24 hours', s text DEFAULT 1 + 2, u text[] DEFAULT ARRAY['a', 'b'], v numeric DEFAULT '5', w varchar(5) DEFAULT NULL,
  next bigint DEFAULT nextval('tickets'), y timestamptz DEFAULT '2020-01-01 00:00+02', z uuid DEFAULT gen_random_uuid(),
  CHECK (a > 0 AND b < 10 OR NOT h), CHECK (d IN ('a', 'b')), CHECK (a BETWEEN 1 AND 5), CHECK (c LIKE 'a%'), CHECK (e > 0), CHECK (length(d) > 1),
  CHECK (c IS NOT NULL), CHECK (b IN (1, 2)), CHECK (coalesce(a, 0) + b * 2 > -a), CHECK (CASE WHEN a > 1 THEN c ELSE 'z' END <> ''),
  CHECK (c NOT IN ('a', 'b')), CHECK (a::text <> c || d), CHECK (a IS DISTINCT FROM 3), CHECK (h IS TRUE), CHECK (extract(year FROM g) > 2000),
  CHECK (a = ANY (i)), CHECK (i[1] > 0), CHECK (nullif(a, 1) > greatest(a, b)), CHECK (n ->> 'a' ~ 'b'), CHECK (j > 0), CHECK (g > '2020-1-1'), CHECK (h),
  CHECK (a IN (1)), CHECK (k + k > a), CHECK (d <> 'a'), CHECK (f > g), CHECK (trim(c) = substring(c FROM 1 FOR 2)), CHECK (a NOT BETWEEN 1 AND 2),
  CHECK (CASE a WHEN 1 THEN true ELSE false END), CHECK (c SIMILAR TO 'a'), CHECK ((a + 1) * (a - (2 - a)) > 0), CHECK (q = 'a'), CHECK (t.a > 0 AND (h OR a IN (1, 2)))
);
CREATE INDEX t1 ON t (lower(c), (a + 1) DESC, b NULLS FIRST, d DESC NULLS LAST) INCLUDE (e) WHERE a > 0 AND c <> '';
CREATE INDEX t2 ON t ((c::int), (n ->> 'a'), coalesce(a, 1), (d::text));
CREATE TABLE u (id int, x text, "Odd ""name" int, UNIQUE (id, x) INCLUDE ("Odd ""name"));
CREATE INDEX u1 ON u ("Odd ""name");
SELECT adnum, pg_get_expr(adbin, adrelid), pg_get_expr(adbin, 0) FROM pg_attrdef WHERE adrelid = 't'::regclass;
SELECT conkey, pg_get_constraintdef(oid), pg_get_constraintdef(oid, true) FROM pg_constraint WHERE conrelid IN ('t'::regclass, 'u'::regclass);
SELECT pg_get_indexdef(indexrelid), pg_get_indexdef(indexrelid, 0, true), pg_get_indexdef(indexrelid, 2, false), pg_get_indexdef(indexrelid, 2, true), pg_get_indexdef(indexrelid, 5, true),
  pg_get_expr(indexprs, indrelid), indkey FROM pg_index WHERE indrelid IN ('t'::regclass, 'u'::regclass);
SELECT attrelid::regclass, attname, atttypid FROM pg_attribute WHERE attrelid IN ('t1'::regclass, 't2'::regclass);

CREATE VIEW v1 AS SELECT * FROM u WHERE id > 1 AND x <> 'a' ORDER BY 1 DESC LIMIT 5;
CREATE VIEW v2 AS SELECT u.x, count(*), sum(t.a) AS s, 1 AS one, 'a' AS lit, max(b) + 1 FROM u JOIN t ON t.id = u.id LEFT JOIN u u2 USING (x) GROUP BY u.x HAVING count(*) > 1;
CREATE VIEW v3 AS WITH w AS (SELECT id FROM u) SELECT DISTINCT id, (SELECT max(a) FROM t WHERE t.id = w.id) m, CASE WHEN id > 1 THEN 'a' ELSE 'b' END c
  FROM w, generate_series(1, 3) g WHERE EXISTS (SELECT 1 FROM u WHERE u.id = g) AND id IN (SELECT id FROM u);
CREATE VIEW v4 AS SELECT id FROM u UNION ALL SELECT a FROM t UNION SELECT 1 ORDER BY 1;
CREATE VIEW v5 AS SELECT s.id, row_number() OVER (PARTITION BY s.id ORDER BY x DESC) rn, sum(id) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND CURRENT ROW)
  FROM (SELECT * FROM u) s CROSS JOIN (VALUES (1, 'a'), (2, 'b')) v(a, b);
CREATE VIEW v6 (p, q) AS SELECT string_agg(x, ',' ORDER BY id), count(DISTINCT x) FILTER (WHERE id > 1)::int FROM u GROUP BY ROLLUP (id), x OFFSET 2;
CREATE VIEW v7 AS SELECT date_trunc('day', seen) AS day, sum(calls) AS calls FROM billing.usage WHERE seen > now() - interval '7 days' GROUP BY 1 ORDER BY calls DESC, day;
CREATE VIEW v8 AS SELECT id FROM u WHERE id = (SELECT max(id) FROM u);
CREATE VIEW v9 AS SELECT relname FROM pg_class WHERE oid = 't'::regclass;
SELECT relname, pg_get_viewdef(oid), pg_get_viewdef(oid, true) FROM pg_class WHERE relname ~ '^v\d';

-- Definitions show the names of today.
ALTER TABLE t RENAME TO renamed;
ALTER TABLE renamed RENAME a TO alpha;
ALTER SEQUENCE tickets RENAME TO coupons;
SET search_path = billing;
SELECT relname, pg_get_viewdef(oid, true) FROM pg_class WHERE relname ~ '^v[23479]';
SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = 'public.renamed'::regclass AND adnum IN (1, 24);
SELECT pg_get_indexdef('public.t1'::regclass, 0, true);
