CREATE TABLE t (a int, id int PRIMARY KEY, b text UNIQUE CHECK (t.b <> 'bad'), CONSTRAINT sum CHECK (a + id < 100));
----
CREATE TABLE

CREATE TABLE keyless (a int);
----
CREATE TABLE

INSERT INTO t VALUES (1, 1, 'one'), (NULL, 2, 'two');
----
INSERT 0 2

-- Existing rows keep the default that a column was added with.
ALTER TABLE t ADD c int, ADD d float8 NOT NULL DEFAULT 'NaN', ADD e text DEFAULT '';
----
ALTER TABLE

ALTER TABLE t ALTER e SET DEFAULT 'new', ALTER d DROP DEFAULT;
----
ALTER TABLE

INSERT INTO t (id) VALUES (3);
----
ERROR 23502

INSERT INTO t (id, d) VALUES (3, 0);
----
INSERT 0 1

UPDATE t SET e = NULL WHERE id = 1;
----
UPDATE 1

SELECT * FROM t;
----
a integer|id integer|b text|c integer|d double precision|e text
1|1|one|NULL|NaN|NULL
NULL|2|two|NULL|NaN|
NULL|3|NULL|NULL|0|new

SELECT id FROM t WHERE e = '';
----
id integer
2

ALTER TABLE t ADD c text;
----
ERROR 42701

ALTER TABLE t ADD IF NOT EXISTS c text;
----
ALTER TABLE

ALTER TABLE t ADD f int NOT NULL;
----
ERROR 23502

ALTER TABLE t ADD f int DEFAULT 0 CHECK (f > 0);
----
ERROR 23514

ALTER TABLE t ADD f int DEFAULT 1 / 0;
----
ERROR 22012

ALTER TABLE keyless ADD f int NOT NULL;
----
ALTER TABLE

ALTER TABLE t ADD n serial, ADD u uuid DEFAULT gen_random_uuid(), ADD at timestamptz DEFAULT now();
----
ALTER TABLE

SELECT sum(n), count(DISTINCT u) AS uuids, count(DISTINCT at) AS times FROM t;
----
sum bigint|uuids bigint|times bigint
6|3|1

ALTER TABLE t DROP n, DROP u, DROP at, DROP IF EXISTS missing;
----
ALTER TABLE

SELECT nextval('t_n_seq');
----
ERROR 42P01

-- A column added under an old name does not get the old values.
ALTER TABLE t DROP d, ADD d int;
----
ALTER TABLE

SELECT * FROM t;
----
a integer|id integer|b text|c integer|e text|d integer
1|1|one|NULL|NULL|NULL
NULL|2|two|NULL||NULL
NULL|3|NULL|NULL|new|NULL

ALTER TABLE t DROP missing;
----
ERROR 42703

ALTER TABLE missing DROP a;
----
ERROR 42P01

ALTER TABLE IF EXISTS missing DROP a;
----
ALTER TABLE

-- Constraints are tested on the rows that exist.
ALTER TABLE t ALTER a SET NOT NULL;
----
ERROR 23502

UPDATE t SET a = id;
----
UPDATE 3

ALTER TABLE t ALTER a SET NOT NULL;
----
ALTER TABLE

INSERT INTO t (id) VALUES (4);
----
ERROR 23502

ALTER TABLE t ALTER a DROP NOT NULL;
----
ALTER TABLE

ALTER TABLE t ALTER id DROP NOT NULL;
----
ERROR 42P16

ALTER TABLE t ALTER a SET DEFAULT 'x';
----
ERROR 22P02

ALTER TABLE t ADD CHECK (a < 3);
----
ERROR 23514

ALTER TABLE t ADD CHECK (a < 4), ADD CONSTRAINT positive CHECK (c > 0);
----
ALTER TABLE

ALTER TABLE t ADD CONSTRAINT positive CHECK (true);
----
ERROR 42710

INSERT INTO t (id, a) VALUES (4, 4);
----
ERROR 23514

ALTER TABLE t DROP CONSTRAINT t_a_check, DROP CONSTRAINT IF EXISTS missing;
----
ALTER TABLE

ALTER TABLE t DROP CONSTRAINT missing;
----
ERROR 42704

INSERT INTO t (id, a) VALUES (4, 3);
----
INSERT 0 1

ALTER TABLE t ADD UNIQUE (a);
----
ERROR 23505

ALTER TABLE t ADD UNIQUE (a, id), ADD CONSTRAINT one_c UNIQUE (c);
----
ALTER TABLE

UPDATE t SET c = 1;
----
ERROR 23505

ALTER TABLE t DROP CONSTRAINT one_c, DROP CONSTRAINT t_a_id_key;
----
ALTER TABLE

UPDATE t SET c = 1;
----
UPDATE 4

ALTER TABLE t ADD g int;
----
ALTER TABLE

ALTER TABLE t ADD UNIQUE (g);
----
ALTER TABLE

UPDATE t SET g = 1;
----
ERROR 23505

-- Checks and indexes follow a rename, and go with their column.
ALTER TABLE t RENAME b TO "Order";
----
ALTER TABLE

ALTER TABLE t RENAME TO u;
----
ALTER TABLE

ALTER TABLE u RENAME a TO b;
----
ALTER TABLE

SELECT * FROM t;
----
ERROR 42P01

UPDATE u SET "Order" = 'bad' WHERE id = 1;
----
ERROR 23514

UPDATE u SET "Order" = 'same';
----
ERROR 23505

UPDATE u SET b = 99 WHERE id = 1;
----
ERROR 23514

SELECT id FROM u WHERE "Order" = 'two';
----
id integer
2

ALTER TABLE u RENAME b TO c;
----
ERROR 42701

ALTER TABLE u RENAME missing TO z;
----
ERROR 42703

ALTER TABLE u RENAME TO keyless;
----
ERROR 42P07

ALTER TABLE u RENAME TO t_pkey;
----
ERROR 42P07

ALTER TABLE t RENAME TO z;
----
ERROR 42P01

ALTER TABLE IF EXISTS t RENAME TO z;
----
ALTER TABLE

ALTER VIEW u RENAME TO z;
----
ERROR 42809

ALTER TABLE u RENAME CONSTRAINT sum TO total;
----
ALTER TABLE

ALTER TABLE u RENAME CONSTRAINT total TO positive;
----
ERROR 42710

ALTER TABLE u RENAME CONSTRAINT missing TO z;
----
ERROR 42704

ALTER TABLE u RENAME CONSTRAINT t_pkey TO keyless;
----
ERROR 42P07

ALTER INDEX t_pkey RENAME TO u_pkey;
----
ALTER INDEX

ALTER INDEX t_b_key RENAME TO u_order_key;
----
ALTER INDEX

INSERT INTO u (id) VALUES (1);
----
ERROR 23505

INSERT INTO u (id, "Order") VALUES (5, 'two');
----
ERROR 23505

ALTER TABLE u DROP b, DROP "Order";
----
ALTER TABLE

INSERT INTO u (id) VALUES (200);
----
INSERT 0 1

ALTER TABLE u DROP CONSTRAINT total;
----
ERROR 42704

SELECT * FROM u;
----
id integer|c integer|e text|d integer|g integer
1|1|NULL|NULL|NULL
200|NULL|new|NULL|NULL
2|1||NULL|NULL
3|1|new|NULL|NULL
4|1|new|NULL|NULL

SELECT e FROM u WHERE id = 200;
----
e text
new

-- In a transaction, with its own rows.
BEGIN;
----
BEGIN

INSERT INTO u (id, d) VALUES (300, -1);
----
INSERT 0 1

SAVEPOINT s;
----
SAVEPOINT

ALTER TABLE u ADD CHECK (d > 0);
----
ERROR 23514

ROLLBACK TO s;
----
ROLLBACK

UPDATE u SET d = id;
----
UPDATE 6

ALTER TABLE u RENAME d TO positive;
----
ALTER TABLE

ALTER TABLE u ADD CHECK (positive > 0), ALTER positive SET NOT NULL;
----
ALTER TABLE

ALTER TABLE u ADD h int DEFAULT 7;
----
ALTER TABLE

INSERT INTO u (id, positive) VALUES (301, 1) RETURNING h;
----
h integer
7

SAVEPOINT s;
----
SAVEPOINT

ALTER TABLE u DROP h;
----
ALTER TABLE

ROLLBACK TO s;
----
ROLLBACK

COMMIT;
----
COMMIT

SELECT id, positive, h FROM u;
----
id integer|positive integer|h integer
1|1|7
200|200|7
2|2|7
300|300|7
301|1|7
3|3|7
4|4|7

INSERT INTO u (id, positive) VALUES (302, 0);
----
ERROR 23514

BEGIN;
----
BEGIN

ALTER TABLE u ADD CHECK (h = 7);
----
ALTER TABLE

ALTER TABLE u RENAME TO undone;
----
ALTER TABLE

ROLLBACK;
----
ROLLBACK

INSERT INTO u (id, positive, h) VALUES (302, 1, 8);
----
INSERT 0 1

BEGIN;
----
BEGIN

CREATE TABLE fresh AS SELECT n FROM generate_series(1, 3) AS n;
----
SELECT 3

ALTER TABLE fresh ADD UNIQUE (n), ADD id serial UNIQUE, ALTER n SET NOT NULL;
----
ALTER TABLE

COMMIT;
----
COMMIT

INSERT INTO fresh VALUES (2);
----
ERROR 23505
