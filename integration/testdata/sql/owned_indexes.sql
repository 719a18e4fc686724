CREATE TABLE t (id int PRIMARY KEY, a int, b text, c numeric, d varchar(10), e inet, j json, at timestamptz, f float8, p char(4));
----
CREATE TABLE

INSERT INTO t SELECT i, nullif(i % 7, 0), 'Name' || i % 5, (i % 4)::numeric / 2, 'v' || i % 3, ('10.0.' || i % 3 || '.' || i)::inet, '{}',
  timestamptz '2024-01-01 00:00+00' + i * interval '1 hour', CASE i WHEN 1 THEN '-0' WHEN 2 THEN 0 WHEN 3 THEN 'NaN' ELSE i END::float8, 'p' || i % 2
FROM generate_series(1, 30) i;
----
ERROR 22P02

-- Default names, which the drops then show.
CREATE INDEX ON t (a);
----
CREATE INDEX

CREATE INDEX ON t (a);
----
CREATE INDEX

CREATE INDEX ON t (a, a, b DESC) INCLUDE (c);
----
CREATE INDEX

CREATE INDEX ON t (lower(b), (a + 1), (a * 2), (d::text));
----
CREATE INDEX

DROP INDEX t_a_idx1, t_a_a1_b_c_idx, t_lower_expr_expr1_d_idx;
----
DROP INDEX

DROP INDEX t_a_idx1;
----
ERROR 42704

DROP INDEX IF EXISTS t_a_idx1, nowhere.i;
----
DROP INDEX

DROP INDEX nowhere.i;
----
ERROR 3F000

DROP INDEX t;
----
ERROR 42809

DROP INDEX t_pkey;
----
ERROR 2BP01

DROP TABLE t_a_idx;
----
ERROR 42809

CREATE INDEX t_a_idx ON t (b);
----
ERROR 42P07

CREATE INDEX t ON t (b);
----
ERROR 42P07

CREATE INDEX t_pkey ON t (b);
----
ERROR 42P07

CREATE INDEX IF NOT EXISTS t_a_idx ON t (b);
----
CREATE INDEX

CREATE TABLE t_a_idx (x int);
----
ERROR 42P07

-- What cannot be indexed.
CREATE INDEX ON missing (a);
----
ERROR 42P01

CREATE INDEX ON t (missing);
----
ERROR 42703

CREATE INDEX ON t (a) INCLUDE (missing);
----
ERROR 42703

CREATE INDEX ON t (a) INCLUDE ((a + 1));
----
ERROR 0A000

CREATE INDEX ON t (a) INCLUDE (b DESC);
----
ERROR 42P17

CREATE INDEX ON t (j);
----
ERROR 42704

CREATE INDEX ON t ((a + random()));
----
ERROR 42P17

CREATE INDEX ON t ((at::date));
----
ERROR 42P17

CREATE INDEX ON t (date_trunc('day', at));
----
ERROR 42P17

CREATE INDEX ON t (a) WHERE at > now();
----
ERROR 42P17

CREATE INDEX ON t (a) WHERE a;
----
ERROR 42804

CREATE INDEX ON t (a) WHERE a IN (SELECT 1);
----
ERROR 0A000

CREATE INDEX ON t (sum(a));
----
ERROR 42803

CREATE INDEX ON t (generate_series(1, a));
----
ERROR 0A000

CREATE INDEX ON t (a) WITH (nonsense = 1);
----
ERROR 22023

CREATE INDEX ON t (a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a);
----
ERROR 54011

CREATE VIEW v AS SELECT 1 AS one;
----
CREATE VIEW

CREATE INDEX ON v (one);
----
ERROR 42809

-- A failed build leaves its name free, and no trace for writers.
CREATE INDEX failing ON t ((1 / (id - 9)));
----
CREATE INDEX

CREATE UNIQUE INDEX failing ON t (b);
----
ERROR 42P07

INSERT INTO t (id, b) VALUES (31, 'Name1');
----
INSERT 0 1

CREATE UNIQUE INDEX failing ON t (e);
----
ERROR 42P07

INSERT INTO t (id, e) VALUES (32, '10.0.1.1');
----
INSERT 0 1

INSERT INTO t (id) VALUES (32), (33);
----
ERROR 23505

INSERT INTO t (id, e) VALUES (34, '10.0.1.1') ON CONFLICT (e) DO UPDATE SET b = 'Seen' RETURNING id;
----
ERROR 42P10

REINDEX INDEX failing;
----
REINDEX

INSERT INTO t (id, e) VALUES (34, '10.0.1.1');
----
INSERT 0 1

DROP INDEX failing;
----
DROP INDEX

INSERT INTO t (id, e) VALUES (34, '10.0.1.1');
----
ERROR 23505

-- Constraints.
ALTER TABLE t ADD UNIQUE (e);
----
ERROR 23505

ALTER TABLE t ADD UNIQUE (at), ADD UNIQUE (a);
----
ALTER TABLE

ALTER TABLE t ADD UNIQUE (at), ADD CONSTRAINT pair UNIQUE (id, a);
----
ALTER TABLE

DROP INDEX t_at_key;
----
ERROR 2BP01

REINDEX TABLE t;
----
REINDEX

DROP INDEX pair;
----
ERROR 2BP01

UPDATE t SET at = '2024-01-01 01:00+00' WHERE id = 2;
----
UPDATE 0

ALTER TABLE t DROP CONSTRAINT t_at_key;
----
ALTER TABLE

UPDATE t SET at = '2024-01-01 01:00+00' WHERE id = 2;
----
UPDATE 0

ALTER TABLE t DROP CONSTRAINT pair;
----
ALTER TABLE

REINDEX INDEX t_pkey;
----
REINDEX

REINDEX INDEX t;
----
ERROR 42809

REINDEX TABLE t_a_idx;
----
ERROR 42809

REINDEX INDEX missing;
----
ERROR 42P01

REINDEX TABLE v;
----
ERROR 42809

-- Entries give values back as they were written.
CREATE INDEX CONCURRENTLY ON t (c DESC NULLS LAST) INCLUDE (j);
----
CREATE INDEX

CREATE INDEX ON t (f);
----
CREATE INDEX

CREATE INDEX ON t (p);
----
CREATE INDEX

CREATE INDEX ON t (d text_pattern_ops);
----
CREATE INDEX

CREATE INDEX ON t (e);
----
CREATE INDEX

CREATE INDEX ON t (lower(b)) WHERE a > 2;
----
CREATE INDEX

INSERT INTO t (id, c) VALUES (40, 1), (41, 1.0), (42, 1.000);
----
INSERT 0 3

SELECT id, c, j FROM t WHERE c = 1;
----
id integer|c numeric|j json
40|1|NULL
41|1.0|NULL
42|1.000|NULL

SELECT id, f FROM t WHERE f = 0;
----
id integer|f double precision

SELECT id, f FROM t WHERE f > 29;
----
id integer|f double precision

SELECT count(*), min(p) FROM t WHERE p = 'p1  ';
----
count bigint|min character
0|NULL

SELECT id FROM t WHERE d LIKE 'v2%' AND id < 12;
----
id integer

SELECT id FROM t WHERE e <<= '10.0.2.0/28';
----
id integer

SELECT id FROM t WHERE a IS NULL;
----
id integer
31
32
34
40
41
42

SELECT id, a FROM t WHERE a IN (1, 6, NULL) AND b <> 'Name1';
----
id integer|a integer

SELECT id FROM t WHERE lower(b) = 'name3' AND a >= 3;
----
id integer

SELECT id FROM t WHERE lower(b) = 'name3' AND a >= 2;
----
id integer

SELECT id FROM t WHERE lower(b) = 'name3' AND (a > 2 OR a IS NULL);
----
id integer

SELECT id FROM t WHERE a = 3 ORDER BY id DESC;
----
id integer

SELECT a FROM t ORDER BY a DESC LIMIT 3;
----
a integer
NULL
NULL
NULL

SELECT a FROM t ORDER BY a DESC NULLS LAST LIMIT 3 OFFSET 2;
----
a integer
NULL
NULL
NULL

SELECT a, id FROM t WHERE b = 'Name2' ORDER BY a, id LIMIT 2;
----
a integer|id integer

SELECT a FROM t WHERE a > 0 ORDER BY a FETCH FIRST 1 ROW WITH TIES;
----
a integer

SELECT min(a), max(a), max(f), min(e) FROM t;
----
min integer|max integer|max double precision|min inet
NULL|NULL|NULL|10.0.1.1

SELECT max(a) FROM t WHERE a > 100;
----
max integer
NULL

SELECT x, (SELECT max(a) FROM t WHERE a < x) FROM generate_series(1, 4) x;
----
x integer|max integer
1|NULL
2|NULL
3|NULL
4|NULL

SELECT id FROM t WHERE a > 0 AND CASE WHEN b = 'Name3' THEN 1 / (a - 2) = 1 END AND id < 20;
----
id integer

UPDATE t SET a = a + 1 WHERE a BETWEEN 1 AND 2;
----
UPDATE 0

DELETE FROM t WHERE a = 3;
----
DELETE 0

SELECT a, count(*) FROM t WHERE a < 5 GROUP BY a;
----
a integer|count bigint

-- In a transaction.
BEGIN;
----
BEGIN

CREATE INDEX CONCURRENTLY ON t (b);
----
ERROR 25001

ROLLBACK;
----
ROLLBACK

BEGIN;
----
BEGIN

CREATE INDEX undone ON t (b);
----
CREATE INDEX

DROP INDEX t_a_idx;
----
DROP INDEX

ROLLBACK;
----
ROLLBACK

DROP INDEX undone;
----
ERROR 42704

BEGIN;
----
BEGIN

INSERT INTO t (id, a, b) VALUES (50, 50, 'new');
----
INSERT 0 1

SELECT b FROM t WHERE a = 50;
----
b text
new

CREATE INDEX later ON t (b);
----
CREATE INDEX

CREATE INDEX brief ON t (b);
----
CREATE INDEX

DROP INDEX brief;
----
DROP INDEX

REINDEX INDEX t_a_idx;
----
REINDEX

UPDATE t SET b = 'newer' WHERE id = 50;
----
UPDATE 1

COMMIT;
----
COMMIT

SELECT id FROM t WHERE b = 'newer';
----
id integer
50

DROP INDEX later, t_a_idx;
----
DROP INDEX

BEGIN;
----
BEGIN

CREATE TABLE fresh (k int, v int);
----
CREATE TABLE

INSERT INTO fresh VALUES (1, 1), (2, 1);
----
INSERT 0 2

CREATE UNIQUE INDEX ON fresh (k);
----
CREATE INDEX

SAVEPOINT s;
----
SAVEPOINT

CREATE UNIQUE INDEX ON fresh (v);
----
ERROR 23505

ROLLBACK TO s;
----
ROLLBACK

INSERT INTO fresh VALUES (2, 5);
----
ERROR 23505

ROLLBACK TO s;
----
ROLLBACK

DELETE FROM fresh WHERE k = 1;
----
DELETE 1

ALTER TABLE fresh ADD COLUMN w int UNIQUE, ADD UNIQUE (v);
----
ALTER TABLE

REINDEX TABLE fresh;
----
REINDEX

COMMIT;
----
COMMIT

SELECT * FROM fresh WHERE k >= 1;
----
k integer|v integer|w integer
2|1|NULL

INSERT INTO fresh VALUES (3, 1);
----
ERROR 23505

TRUNCATE fresh;
----
TRUNCATE TABLE

INSERT INTO fresh VALUES (2, 1);
----
INSERT 0 1

ALTER TABLE fresh RENAME k TO n;
----
ALTER TABLE

SELECT v FROM fresh WHERE n = 2;
----
v integer
1
