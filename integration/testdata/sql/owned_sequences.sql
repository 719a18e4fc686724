CREATE SEQUENCE s;
----
CREATE SEQUENCE

CREATE SEQUENCE s;
----
ERROR 42P07

CREATE SEQUENCE IF NOT EXISTS s;
----
CREATE SEQUENCE

SELECT lastval();
----
ERROR 55000

SELECT currval('s');
----
ERROR 55000

SELECT nextval('s'), nextval('S'::text), nextval('"s"'::regclass), currval('s'), lastval();
----
nextval bigint|nextval bigint|nextval bigint|currval bigint|lastval bigint
1|2|3|3|3

SELECT nextval(name) FROM (VALUES ('s'), (NULL), ('s')) AS v (name);
----
nextval bigint
4
5
NULL

SELECT count(DISTINCT n), max(n) FROM (SELECT nextval('s') AS n FROM generate_series(1, 5000)) AS drawn;
----
count bigint|max bigint
5000|5005

SELECT setval('s', 10), currval('s'), nextval('s');
----
setval bigint|currval bigint|nextval bigint
10|10|11

SELECT setval('s', 20, false), currval('s'), nextval('s');
----
setval bigint|currval bigint|nextval bigint
20|11|20

SELECT setval('s', 0);
----
ERROR 22003

SELECT nextval('missing');
----
ERROR 42P01

SELECT nextval('a b');
----
ERROR 42602

SELECT nextval('missing'::text);
----
ERROR 42P01

-- Values are never given back, but definitions are.
BEGIN;
----
BEGIN

SELECT nextval('s');
----
nextval bigint
21

ALTER SEQUENCE s RESTART WITH 100 INCREMENT 2;
----
ALTER SEQUENCE

SELECT nextval('s'), nextval('s');
----
nextval bigint|nextval bigint
100|102

ROLLBACK;
----
ROLLBACK

SELECT nextval('s');
----
nextval bigint
22

BEGIN READ ONLY;
----
BEGIN

SELECT nextval('s');
----
ERROR 25006

ROLLBACK;
----
ROLLBACK

ALTER SEQUENCE s MAXVALUE 5;
----
ERROR 22023

ALTER SEQUENCE s RESTART WITH 0;
----
ERROR 22023

ALTER SEQUENCE s START 7 RESTART;
----
ALTER SEQUENCE

SELECT nextval('s');
----
nextval bigint
7

ALTER SEQUENCE s INCREMENT -3 MINVALUE 0;
----
ALTER SEQUENCE

SELECT nextval('s') FROM generate_series(1, 2);
----
nextval bigint
1
4

SELECT nextval('s');
----
ERROR 2200H

ALTER SEQUENCE IF EXISTS missing RESTART;
----
ALTER SEQUENCE

-- Bounds.
CREATE SEQUENCE round MINVALUE 2 MAXVALUE 7 START 5 INCREMENT 2 CYCLE;
----
CREATE SEQUENCE

SELECT array_agg(nextval('round')) FROM generate_series(1, 7);
----
array_agg bigint[]
{5,7,2,4,6,2,4}

CREATE SEQUENCE down AS smallint INCREMENT -20000;
----
CREATE SEQUENCE

SELECT nextval('down'), nextval('down');
----
nextval bigint|nextval bigint
-1|-20001

SELECT nextval('down');
----
ERROR 2200H

ALTER SEQUENCE down AS integer;
----
ALTER SEQUENCE

SELECT nextval('down');
----
nextval bigint
-40001

CREATE SEQUENCE top START 9223372036854775806 MINVALUE -9223372036854775808;
----
CREATE SEQUENCE

SELECT nextval('top'), nextval('top');
----
nextval bigint|nextval bigint
9223372036854775806|9223372036854775807

SELECT nextval('top');
----
ERROR 2200H

ALTER SEQUENCE top CYCLE;
----
ALTER SEQUENCE

SELECT nextval('top');
----
nextval bigint
-9223372036854775808

CREATE SEQUENCE cached CACHE 10 MAXVALUE 12;
----
CREATE SEQUENCE

SELECT nextval('cached');
----
nextval bigint
1

SELECT max(nextval('cached')) FROM generate_series(1, 11);
----
max bigint
12

SELECT nextval('cached');
----
ERROR 2200H

CREATE SEQUENCE bad INCREMENT 0;
----
ERROR 22023

CREATE SEQUENCE bad AS text;
----
ERROR 22023

CREATE SEQUENCE bad AS smallint MAXVALUE 40000;
----
ERROR 22023

CREATE SEQUENCE bad MINVALUE 5 MAXVALUE 5;
----
ERROR 22023

CREATE SEQUENCE bad START 0;
----
ERROR 22023

CREATE SEQUENCE bad START 1.5;
----
ERROR 22P02

CREATE SEQUENCE bad CACHE 0;
----
ERROR 22023

CREATE SEQUENCE bad CYCLE NO CYCLE;
----
ERROR 42601

CREATE SEQUENCE bad OWNED BY nothing;
----
ERROR 42601

-- Defaults and views follow a rename, and hold on to a sequence.
CREATE SEQUENCE tickets;
----
CREATE SEQUENCE

CREATE TABLE t (id int DEFAULT nextval('tickets'), v int);
----
CREATE TABLE

CREATE VIEW ticket AS SELECT nextval('tickets');
----
CREATE VIEW

ALTER SEQUENCE tickets RENAME TO numbers;
----
ALTER SEQUENCE

INSERT INTO t (v) VALUES (0) RETURNING id;
----
id integer
1

SELECT * FROM ticket;
----
nextval bigint
2

SELECT nextval('t');
----
ERROR 42809

INSERT INTO numbers VALUES (1);
----
ERROR 42809

ALTER SEQUENCE t RESTART;
----
ERROR 42809

DROP TABLE numbers;
----
ERROR 42809

DROP SEQUENCE numbers;
----
ERROR 2BP01

DROP SEQUENCE numbers CASCADE;
----
DROP SEQUENCE

SELECT lastval();
----
ERROR 55000

INSERT INTO t (v) VALUES (0) RETURNING id;
----
id integer
NULL

CREATE SEQUENCE bad OWNED BY t.missing;
----
ERROR 42703

CREATE SEQUENCE owned OWNED BY t.v;
----
CREATE SEQUENCE

ALTER SEQUENCE s OWNED BY t.id;
----
ALTER SEQUENCE

ALTER SEQUENCE round OWNED BY t.id;
----
ALTER SEQUENCE

ALTER SEQUENCE round OWNED BY NONE;
----
ALTER SEQUENCE

ALTER TABLE t DROP v;
----
ALTER TABLE

SELECT nextval('owned');
----
ERROR 42P01

CREATE TABLE borrower (n int DEFAULT nextval('s'));
----
CREATE TABLE

DROP TABLE t;
----
ERROR 2BP01

DROP TABLE t, borrower;
----
DROP TABLE

DROP SEQUENCE IF EXISTS s, round;
----
DROP SEQUENCE

CREATE TEMP SEQUENCE top;
----
CREATE SEQUENCE

SELECT nextval('top'), nextval('pg_temp.top'::text);
----
nextval bigint|nextval bigint
1|2
