-- Tables with and without a key.
CREATE TABLE plain (a int, b text);
----
CREATE TABLE

CREATE TABLE plain (a int);
----
ERROR 42P07

CREATE TABLE IF NOT EXISTS plain (z int);
----
CREATE TABLE

INSERT INTO plain VALUES (1, ''), (1, ''), (NULL, NULL);
----
INSERT 0 3

SELECT a, b, b IS NULL AS missing FROM plain;
----
a integer|b text|missing boolean
1||f
1||f
NULL|NULL|t

CREATE TABLE nothing ();
----
CREATE TABLE

INSERT INTO nothing DEFAULT VALUES;
----
INSERT 0 1

SELECT count(*) FROM nothing;
----
count bigint
1

CREATE TABLE bad (a int, a text);
----
ERROR 42701

CREATE TABLE bad (a int PRIMARY KEY, b int PRIMARY KEY);
----
ERROR 42P16

CREATE TABLE bad (a int, PRIMARY KEY (b));
----
ERROR 42703

CREATE TABLE bad (a int, UNIQUE (a, a));
----
ERROR 42701

CREATE TABLE bad (a json PRIMARY KEY);
----
ERROR 42704

CREATE TABLE bad (a record);
----
ERROR 42P16

CREATE TABLE bad (a nosuchtype);
----
ERROR 42704

CREATE TABLE bad (a int NULL NOT NULL);
----
ERROR 42601

CREATE TABLE bad (a int DEFAULT 1 DEFAULT 2);
----
ERROR 42601

CREATE TABLE bad (a serial DEFAULT 1);
----
ERROR 42601

CREATE TABLE bad (a int DEFAULT 'x');
----
ERROR 22P02

CREATE TABLE bad (a int DEFAULT true);
----
ERROR 42804

CREATE TABLE bad (a int, b int DEFAULT a);
----
ERROR 0A000

CREATE TABLE bad (a int DEFAULT (SELECT 1));
----
ERROR 0A000

CREATE TABLE bad (a int CHECK (a));
----
ERROR 42804

CREATE TABLE bad (a int CHECK (b > 0));
----
ERROR 42703

CREATE TABLE bad (a int CHECK (sum(a) > 0));
----
ERROR 42803

CREATE TABLE bad (a int CHECK (a IN (SELECT 1)));
----
ERROR 0A000

CREATE TABLE bad (a int CONSTRAINT c CHECK (a > 0), CONSTRAINT c CHECK (a < 9));
----
ERROR 42710

CREATE TABLE bad (a int CONSTRAINT plain UNIQUE);
----
ERROR 42P07

CREATE TABLE bad (a text GENERATED ALWAYS AS IDENTITY);
----
ERROR 22023

CREATE TABLE bad (a int DEFAULT 1 GENERATED ALWAYS AS IDENTITY);
----
ERROR 42601

CREATE TABLE bad (a int) ON COMMIT DROP;
----
ERROR 42P16

CREATE TABLE nowhere.bad (a int);
----
ERROR 3F000

SELECT * FROM bad;
----
ERROR 42P01

-- Constraints, in the order that PostgreSQL tests them.
CREATE TABLE item (id int PRIMARY KEY, code text UNIQUE, price numeric(6,2) NOT NULL DEFAULT 1 CHECK (price > 0), low int CHECK (low < high), high int DEFAULT 10, CONSTRAINT a_first CHECK (item.id <> 13), UNIQUE (low, high), UNIQUE (id));
----
CREATE TABLE

INSERT INTO item (id, code) VALUES (1, 'a'), (2, NULL), (3, NULL) RETURNING *;
----
id integer|code text|price numeric(6,2)|low integer|high integer
1|a|1.00|NULL|10
2|NULL|1.00|NULL|10
3|NULL|1.00|NULL|10

INSERT INTO item (id) VALUES (1);
----
ERROR 23505

INSERT INTO item (id, code) VALUES (4, 'a');
----
ERROR 23505

INSERT INTO item (id, price) VALUES (4, 0);
----
ERROR 23514

INSERT INTO item (id, price) VALUES (13, 0);
----
ERROR 23514

INSERT INTO item (id, price) VALUES (13, NULL);
----
ERROR 23502

INSERT INTO item (id, low) VALUES (4, 1), (5, 10);
----
ERROR 23514

INSERT INTO item (id, low) VALUES (4, 1), (5, 1);
----
ERROR 23505

UPDATE item SET low = id;
----
UPDATE 3

UPDATE item SET high = 2 WHERE id = 3;
----
ERROR 23514

UPDATE item SET price = price - 1;
----
ERROR 23514

INSERT INTO item (id) VALUES (1) ON CONFLICT (id) DO UPDATE SET high = 0;
----
ERROR 23514

INSERT INTO item (id, high) VALUES (2, 1) ON CONFLICT (id) DO UPDATE SET high = excluded.high;
----
ERROR 23514

MERGE INTO item USING (VALUES (1)) AS s (id) ON item.id = s.id WHEN MATCHED THEN UPDATE SET low = 99;
----
ERROR 23514

MERGE INTO item USING (VALUES (13)) AS s (id) ON item.id = s.id WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id);
----
ERROR 23514

SELECT * FROM item;
----
id integer|code text|price numeric(6,2)|low integer|high integer
1|a|1.00|1|10
2|NULL|1.00|2|10
3|NULL|1.00|3|10

CREATE TABLE item_pkey (a int);
----
ERROR 42P07

CREATE TABLE item_low_high_key (a int);
----
ERROR 42P07

CREATE TABLE named (a int CONSTRAINT the_key PRIMARY KEY, b int CONSTRAINT once UNIQUE, "C c" int UNIQUE CHECK ("C c" > 0) CHECK ("C c" < 9));
----
CREATE TABLE

INSERT INTO named VALUES (1, 1, 1), (1, 2, 2);
----
ERROR 23505

INSERT INTO named VALUES (1, 1, 1), (2, 1, 2);
----
ERROR 23505

INSERT INTO named VALUES (1, 1, 1), (2, 2, 1);
----
ERROR 23505

INSERT INTO named VALUES (1, 1, 9);
----
ERROR 23514

CREATE TABLE a_name_that_is_long_enough_to_be_cut_when_more_is_added_to_it (a_column_with_a_long_name_of_its_own int CHECK (a_column_with_a_long_name_of_its_own > 0));
----
CREATE TABLE

INSERT INTO a_name_that_is_long_enough_to_be_cut_when_more_is_added_to_it VALUES (0);
----
ERROR 23514

-- A literal keeps the zone in which it was written.
SET timezone = 'Asia/Tokyo';
----
SET

CREATE TABLE zoned (at timestamptz DEFAULT '2024-01-01 09:00' CHECK (at >= '2024-01-01 09:00'));
----
CREATE TABLE

SET timezone = 'UTC';
----
SET

INSERT INTO zoned VALUES (DEFAULT), ('2024-01-01 01:00') RETURNING *;
----
at timestamp with time zone
2024-01-01 00:00:00+00
2024-01-01 01:00:00+00

-- Serial and identity columns.
CREATE TABLE counted (s serial, b bigserial, a int GENERATED ALWAYS AS IDENTITY (START 10 INCREMENT 5), d smallint GENERATED BY DEFAULT AS IDENTITY, v text);
----
CREATE TABLE

INSERT INTO counted (v) VALUES ('x'), ('y') RETURNING *;
----
s integer|b bigint|a integer|d smallint|v text
1|1|10|1|x
2|2|15|2|y

INSERT INTO counted (a, v) VALUES (DEFAULT, 'z') RETURNING *;
----
s integer|b bigint|a integer|d smallint|v text
3|3|20|3|z

INSERT INTO counted (a) VALUES (1);
----
ERROR 428C9

INSERT INTO counted (a) VALUES (DEFAULT), (1);
----
ERROR 428C9

INSERT INTO counted (a) SELECT 1;
----
ERROR 428C9

INSERT INTO counted (a, d) OVERRIDING SYSTEM VALUE VALUES (1, 1) RETURNING *;
----
s integer|b bigint|a integer|d smallint|v text
4|4|1|1|NULL

INSERT INTO counted (a, d) OVERRIDING USER VALUE VALUES (1, 1) RETURNING *;
----
s integer|b bigint|a integer|d smallint|v text
5|5|25|4|NULL

INSERT INTO counted (v) SELECT 'many' FROM generate_series(1, 3000);
----
INSERT 0 3000

SELECT count(DISTINCT s), max(s) AS s, max(a) AS a, currval('counted_b_seq') FROM counted;
----
count bigint|s integer|a integer|currval bigint
3005|3005|15025|3005

UPDATE counted SET a = 1;
----
ERROR 428C9

UPDATE counted SET a = DEFAULT, d = 0 WHERE v = 'x' RETURNING a, d;
----
a integer|d smallint
15030|0

INSERT INTO counted (s) VALUES (NULL);
----
ERROR 23502

DROP SEQUENCE counted_s_seq;
----
ERROR 2BP01

DROP SEQUENCE counted_a_seq CASCADE;
----
ERROR 2BP01

TRUNCATE counted;
----
TRUNCATE TABLE

INSERT INTO counted DEFAULT VALUES RETURNING s, a;
----
s integer|a integer
3006|15040

TRUNCATE counted, counted, plain RESTART IDENTITY;
----
TRUNCATE TABLE

INSERT INTO counted DEFAULT VALUES RETURNING *;
----
s integer|b bigint|a integer|d smallint|v text
1|1|10|1|NULL

SELECT * FROM plain;
----
a integer|b text

DROP TABLE counted;
----
DROP TABLE

SELECT nextval('counted_s_seq');
----
ERROR 42P01

-- Tables made of queries.
CREATE TABLE copied AS SELECT id, price, 'x' AS literal, price * 2 AS twice FROM item;
----
SELECT 3

SELECT * FROM copied;
----
id integer|price numeric(6,2)|literal text|twice numeric
1|1.00|x|2.00
2|1.00|x|2.00
3|1.00|x|2.00

CREATE TABLE IF NOT EXISTS copied AS SELECT 1;
----
CREATE TABLE AS

CREATE TABLE empty (x, y) AS SELECT id, code, price FROM item WITH NO DATA;
----
CREATE TABLE AS

SELECT * FROM empty;
----
x integer|y text|price numeric(6,2)

CREATE TABLE bad (x, y) AS SELECT 1;
----
ERROR 42601

CREATE TABLE bad AS SELECT 1, 2;
----
ERROR 42701

CREATE TABLE bad AS SELECT 1 / (3000 - n) AS n FROM generate_series(1, 3000) AS n;
----
ERROR 22012

SELECT * FROM bad;
----
ERROR 42P01

SELECT 1 AS n INTO merged UNION SELECT 2;
----
SELECT 2

SELECT * FROM merged;
----
n integer
1
2

CREATE TABLE moved AS WITH gone AS (DELETE FROM merged WHERE n = 1 RETURNING n) SELECT * FROM gone;
----
SELECT 1

SELECT (SELECT n FROM moved) AS moved, (SELECT n FROM merged) AS kept;
----
moved integer|kept integer
1|2

-- Temporary tables come first.
CREATE TEMP TABLE item (note text, n serial);
----
CREATE TABLE

INSERT INTO item VALUES ('temporary');
----
INSERT 0 1

SELECT * FROM item;
----
note text|n integer
temporary|1

SELECT * FROM pg_temp.item;
----
note text|n integer
temporary|1

DROP TABLE item;
----
DROP TABLE

SELECT count(*) FROM item;
----
count bigint
3

CREATE TEMP TABLE public.bad (a int);
----
ERROR 42P16

BEGIN;
----
BEGIN

CREATE TEMP TABLE brief ON COMMIT DROP AS SELECT 1 AS n;
----
SELECT 1

SELECT * FROM brief;
----
n integer
1

COMMIT;
----
COMMIT

SELECT * FROM brief;
----
ERROR 42P01

-- All of it is part of the transaction.
BEGIN;
----
BEGIN

CREATE TABLE undone (a int PRIMARY KEY);
----
CREATE TABLE

INSERT INTO undone VALUES (1);
----
INSERT 0 1

SAVEPOINT s;
----
SAVEPOINT

TRUNCATE undone, item;
----
TRUNCATE TABLE

INSERT INTO undone VALUES (1), (2);
----
INSERT 0 2

DROP TABLE copied;
----
DROP TABLE

SELECT count(*) FROM item;
----
count bigint
0

ROLLBACK TO s;
----
ROLLBACK

SELECT (SELECT count(*) FROM undone) AS undone, (SELECT count(*) FROM item) AS item, (SELECT count(*) FROM copied) AS copied;
----
undone bigint|item bigint|copied bigint
1|3|3

ROLLBACK;
----
ROLLBACK

SELECT * FROM undone;
----
ERROR 42P01

BEGIN;
----
BEGIN

INSERT INTO item (id, code) VALUES (7, 'lost');
----
INSERT 0 1

TRUNCATE item;
----
TRUNCATE TABLE

INSERT INTO item (id, code) VALUES (1, 'a');
----
INSERT 0 1

INSERT INTO copied (id) VALUES (0);
----
INSERT 0 1

DROP TABLE copied;
----
DROP TABLE

CREATE TABLE copied AS SELECT 'again' AS word;
----
SELECT 1

COMMIT;
----
COMMIT

SELECT * FROM item, copied;
----
id integer|code text|price numeric(6,2)|low integer|high integer|word text
1|a|1.00|NULL|10|again

DROP TABLE item, bad;
----
ERROR 42P01

DROP TABLE item_pkey;
----
ERROR 42809

DROP TABLE IF EXISTS item, bad;
----
DROP TABLE

BEGIN READ ONLY;
----
BEGIN

CREATE TABLE bad (a int);
----
ERROR 25006

ROLLBACK;
----
ROLLBACK
