CREATE TABLE t (id int PRIMARY KEY, a text, b int, spare int);
----
CREATE TABLE

CREATE TABLE u (id int, c text);
----
CREATE TABLE

INSERT INTO t VALUES (1, 'x', 10, 0), (2, 'y', 20, 0), (3, 'x', NULL, 0);
----
INSERT 0 3

INSERT INTO u VALUES (1, 'one'), (2, 'two');
----
INSERT 0 2

CREATE VIEW everything AS SELECT * FROM u;
----
CREATE VIEW

CREATE VIEW joined (key, word) AS SELECT id, a, c, 'literal' AS l FROM t NATURAL JOIN u WHERE EXISTS (SELECT FROM t AS o (i, j, k) WHERE k = t.b);
----
CREATE VIEW

CREATE VIEW summed AS WITH g AS (SELECT word, count(*) AS n FROM joined GROUP BY 1) SELECT word, n, rank() OVER (ORDER BY word) FROM g;
----
CREATE VIEW

CREATE VIEW keyed AS SELECT t.id, a, sum(b) FROM t GROUP BY id;
----
CREATE VIEW

SELECT * FROM joined;
----
key integer|word text|c text|l text
1|x|one|literal
2|y|two|literal

SELECT s.*, (SELECT sum(key) FROM joined WHERE word = s.word) FROM summed AS s;
----
word text|n bigint|rank bigint|sum bigint
x|1|1|1
y|1|2|2

SELECT j.k FROM joined AS j (k), joined WHERE j.k < joined.key;
----
k integer
1

WITH t AS (SELECT 0 AS id) SELECT key FROM joined, t;
----
key integer
1
2

CREATE VIEW joined AS SELECT 1;
----
ERROR 42P07

CREATE VIEW bad (a, b) AS SELECT 1;
----
ERROR 42601

CREATE VIEW bad AS SELECT id, id FROM t;
----
ERROR 42701

CREATE VIEW bad AS SELECT * FROM missing;
----
ERROR 42P01

CREATE VIEW bad AS WITH d AS (DELETE FROM t RETURNING id) SELECT * FROM d;
----
ERROR 0A000

CREATE RECURSIVE VIEW upto (n) AS SELECT 1 UNION ALL SELECT n + 1 FROM upto WHERE n < 3;
----
CREATE VIEW

SELECT * FROM upto;
----
n integer
1
2
3

-- Names keep the meaning that they had.
ALTER TABLE u ADD a text DEFAULT 'no match';
----
ALTER TABLE

ALTER TABLE t RENAME a TO renamed;
----
ALTER TABLE

ALTER TABLE t RENAME b TO a;
----
ALTER TABLE

ALTER TABLE t DROP spare;
----
ALTER TABLE

ALTER TABLE t RENAME TO moved;
----
ALTER TABLE

ALTER VIEW joined RENAME COLUMN word TO letter;
----
ALTER VIEW

ALTER VIEW joined RENAME TO linked;
----
ALTER VIEW

CREATE TEMP TABLE u (id int, c text);
----
CREATE TABLE

CREATE TABLE t (other int);
----
CREATE TABLE

SELECT * FROM everything;
----
id integer|c text
1|one
2|two

SELECT * FROM linked;
----
key integer|letter text|c text|l text
1|x|one|literal
2|y|two|literal

SELECT * FROM summed;
----
word text|n bigint|rank bigint
x|1|1
y|1|2

SELECT * FROM keyed;
----
id integer|a text|sum bigint
1|x|10
2|y|20
3|x|NULL

CREATE VIEW passing AS SELECT * FROM u;
----
CREATE VIEW

SELECT * FROM pg_temp.passing;
----
id integer|c text

CREATE MATERIALIZED VIEW bad AS SELECT * FROM passing;
----
ERROR 0A000

DROP TABLE u CASCADE;
----
DROP TABLE

-- Replacing.
CREATE OR REPLACE VIEW everything AS SELECT id FROM u;
----
ERROR 42P16

CREATE OR REPLACE VIEW everything AS SELECT id, a FROM u;
----
ERROR 42P16

CREATE OR REPLACE VIEW everything AS SELECT id::bigint, c FROM u;
----
ERROR 42P16

CREATE OR REPLACE VIEW u AS SELECT 1;
----
ERROR 42809

CREATE VIEW above AS SELECT * FROM everything;
----
CREATE VIEW

CREATE OR REPLACE VIEW everything AS SELECT -id AS id, c, a FROM u;
----
CREATE VIEW

SELECT * FROM above;
----
id integer|c text
-1|one
-2|two

CREATE OR REPLACE VIEW everything AS SELECT id, c, c AS a FROM above;
----
CREATE VIEW

SELECT * FROM above;
----
ERROR 42P17

DROP VIEW everything CASCADE;
----
DROP VIEW

-- Dependencies.
DROP TABLE moved;
----
ERROR 2BP01

ALTER TABLE moved DROP a;
----
ERROR 2BP01

DROP VIEW linked;
----
ERROR 2BP01

DROP TABLE linked;
----
ERROR 42809

DROP VIEW u;
----
ERROR 42809

DROP VIEW missing;
----
ERROR 42P01

TRUNCATE linked;
----
ERROR 42809

ALTER TABLE linked ADD z int;
----
ERROR 42809

ALTER TABLE u DROP c CASCADE;
----
ALTER TABLE

SELECT * FROM summed;
----
ERROR 42P01

DROP VIEW keyed, upto;
----
DROP VIEW

-- Materialized views.
CREATE MATERIALIZED VIEW totals (letter) AS SELECT renamed, sum(a) FROM moved GROUP BY 1;
----
SELECT 2

CREATE MATERIALIZED VIEW IF NOT EXISTS totals AS SELECT 1;
----
CREATE MATERIALIZED VIEW

CREATE MATERIALIZED VIEW later AS SELECT * FROM totals WITH NO DATA;
----
CREATE MATERIALIZED VIEW

CREATE VIEW on_later AS SELECT * FROM later;
----
CREATE VIEW

SELECT * FROM on_later;
----
ERROR 55000

INSERT INTO moved VALUES (4, 'z', 40);
----
INSERT 0 1

SELECT * FROM totals;
----
letter text|sum bigint
x|10
y|20

REFRESH MATERIALIZED VIEW CONCURRENTLY later;
----
ERROR 0A000

REFRESH MATERIALIZED VIEW CONCURRENTLY totals;
----
ERROR 55000

CREATE UNIQUE INDEX ON totals (letter);
----
CREATE INDEX

REFRESH MATERIALIZED VIEW CONCURRENTLY totals WITH NO DATA;
----
ERROR 42601

REFRESH MATERIALIZED VIEW CONCURRENTLY totals;
----
REFRESH MATERIALIZED VIEW

REFRESH MATERIALIZED VIEW later;
----
REFRESH MATERIALIZED VIEW

SELECT * FROM on_later;
----
letter text|sum bigint
x|10
y|20
z|40

SELECT sum FROM totals WHERE letter = 'z';
----
sum bigint
40

BEGIN;
----
BEGIN

DELETE FROM moved;
----
DELETE 4

REFRESH MATERIALIZED VIEW totals;
----
REFRESH MATERIALIZED VIEW

SELECT * FROM totals;
----
letter text|sum bigint

ROLLBACK;
----
ROLLBACK

SELECT * FROM totals;
----
letter text|sum bigint
x|10
y|20
z|40

INSERT INTO totals VALUES ('a', 1);
----
ERROR 42809

DELETE FROM totals;
----
ERROR 42809

COPY totals TO STDOUT;
----
ERROR 42809

SELECT * FROM totals FOR UPDATE;
----
ERROR 42809

TRUNCATE totals;
----
ERROR 42809

REFRESH MATERIALIZED VIEW moved;
----
ERROR 0A000

REFRESH MATERIALIZED VIEW totals WITH NO DATA;
----
REFRESH MATERIALIZED VIEW

SELECT * FROM totals;
----
ERROR 55000

REFRESH MATERIALIZED VIEW later;
----
ERROR 55000

ALTER MATERIALIZED VIEW later RENAME TO kept;
----
ALTER MATERIALIZED VIEW

SELECT * FROM kept;
----
letter text|sum bigint
x|10
y|20
z|40

DROP VIEW kept;
----
ERROR 42809

DROP MATERIALIZED VIEW totals;
----
ERROR 2BP01

DROP TABLE moved CASCADE;
----
DROP TABLE

SELECT * FROM on_later;
----
ERROR 42P01
