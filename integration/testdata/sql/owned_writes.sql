-- Rows, keys and unique indexes.
CREATE TABLE people (id int PRIMARY KEY, email text UNIQUE, name text NOT NULL DEFAULT '', score numeric(6,2), a int, b int, UNIQUE (a, b));
----
CREATE TABLE

INSERT INTO people VALUES (1, 'a@x', 'Ann', 1.5, 1, 1), (2, 'b@x', '', NULL, 1, NULL), (3, NULL, 'Cy', 0, 1, NULL), (4, NULL, 'Di', -2, 2, 1) RETURNING *;
----
id integer|email text|name text|score numeric(6,2)|a integer|b integer
1|a@x|Ann|1.50|1|1
2|b@x||NULL|1|NULL
3|NULL|Cy|0.00|1|NULL
4|NULL|Di|-2.00|2|1

SELECT id, name = '' AS empty, name IS NULL AS missing FROM people WHERE id = 2;
----
id integer|empty boolean|missing boolean
2|t|f

INSERT INTO people (id) VALUES (5), (1);
----
ERROR 23505

INSERT INTO people (id, email) VALUES (5, 'n@x'), (6, 'n@x');
----
ERROR 23505

INSERT INTO people (id, a, b) VALUES (5, 2, 1);
----
ERROR 23505

-- The duplicate comes before the NULL.
INSERT INTO people (id, name) VALUES (1, 'x'), (7, NULL);
----
ERROR 23505

SELECT count(*) FROM people;
----
count bigint
4

UPDATE people SET email = 'a@x' WHERE id = 2;
----
ERROR 23505

UPDATE people SET email = 'c@x' WHERE id = 1 RETURNING id, email, name;
----
id integer|email text|name text
1|c@x|Ann

UPDATE people SET email = 'a@x' WHERE id = 2;
----
UPDATE 1

-- Keys move one row at a time.
UPDATE people SET id = id + 10 RETURNING id, email;
----
id integer|email text
11|c@x
12|a@x
13|NULL
14|NULL

UPDATE people SET id = 12 WHERE id = 11;
----
ERROR 23505

CREATE TABLE steps (n int PRIMARY KEY);
----
CREATE TABLE

INSERT INTO steps SELECT generate_series(1, 5);
----
INSERT 0 5

UPDATE steps SET n = n + 1;
----
ERROR 23505

UPDATE steps SET n = n - 1 RETURNING n;
----
n integer
0
1
2
3
4

-- A row is changed once, however many others it joins.
UPDATE people SET score = score + 1 FROM generate_series(1, 1500) g WHERE id IN (11, 14);
----
UPDATE 2

DELETE FROM people USING steps WHERE id = 13 RETURNING id, score;
----
id integer|score numeric(6,2)
13|0.00

SELECT * FROM people;
----
id integer|email text|name text|score numeric(6,2)|a integer|b integer
11|c@x|Ann|2.50|1|1
12|a@x||NULL|1|NULL
14|NULL|Di|-1.00|2|1

-- ON CONFLICT, on the key or a unique index.
INSERT INTO people (id, email) VALUES (11, 'z@x'), (20, 'a@x'), (21, 'new@x'), (21, 'other@x'), (22, 'new@x'), (22, 'z@x') ON CONFLICT DO NOTHING RETURNING id, email;
----
id integer|email text
21|new@x
22|z@x

INSERT INTO people (id, email) VALUES (30, 'a@x') ON CONFLICT (id) DO NOTHING;
----
ERROR 23505

INSERT INTO people (id, email, name) VALUES (30, 'a@x', 'Bo'), (31, 'q@x', 'Q') ON CONFLICT (email) DO UPDATE SET name = people.name || excluded.name RETURNING id, name;
----
id integer|name text
12|Bo
31|Q

INSERT INTO people (id, a, b) VALUES (40, 2, 1) ON CONFLICT (b, a) DO UPDATE SET id = excluded.id RETURNING id, name;
----
id integer|name text
40|Di

INSERT INTO people (id, email) VALUES (41, 'q@x') ON CONFLICT ON CONSTRAINT people_email_key DO UPDATE SET score = 9 WHERE people.id > 100;
----
INSERT 0 0

INSERT INTO people (id, email) VALUES (41, 'q@x'), (42, 'q@x') ON CONFLICT (email) DO UPDATE SET score = 9;
----
ERROR 21000

INSERT INTO people (id, email) VALUES (41, 'r@x'), (42, 'r@x') ON CONFLICT (email) DO UPDATE SET score = 9;
----
ERROR 21000

-- The first row's update frees the address that the second needs.
INSERT INTO people (id, email) VALUES (31, 's@x'), (43, 'q@x') ON CONFLICT (id) DO UPDATE SET email = excluded.email RETURNING id, email;
----
id integer|email text
31|s@x
43|q@x

INSERT INTO people (id) VALUES (1) ON CONFLICT (name) DO NOTHING;
----
ERROR 42P10

INSERT INTO people (id) VALUES (1) ON CONFLICT (nothing_here) DO NOTHING;
----
ERROR 42703

INSERT INTO people (id) VALUES (1) ON CONFLICT ON CONSTRAINT nothing_here DO NOTHING;
----
ERROR 42704

INSERT INTO steps SELECT g % 7 FROM generate_series(1, 5000) g ON CONFLICT DO NOTHING;
----
INSERT 0 2

MERGE INTO people p USING (VALUES (11, 'gone'), (12, 'kept'), (50, 'new')) s (id, name) ON p.id = s.id
WHEN MATCHED AND s.name = 'gone' THEN DELETE
WHEN MATCHED THEN UPDATE SET name = s.name
WHEN NOT MATCHED THEN INSERT (id, name) VALUES (s.id, s.name);
----
MERGE 3

MERGE INTO people p USING (VALUES (12), (12)) s (id) ON p.id = s.id WHEN MATCHED THEN UPDATE SET score = 1;
----
ERROR 21000

SELECT * FROM people;
----
id integer|email text|name text|score numeric(6,2)|a integer|b integer
12|a@x|kept|NULL|1|NULL
21|new@x||NULL|NULL|NULL
22|z@x||NULL|NULL|NULL
31|s@x|Q|NULL|NULL|NULL
40|NULL|Di|-1.00|2|1
43|q@x||NULL|NULL|NULL
50|NULL|new|NULL|NULL|NULL

-- A table without a key keeps equal rows apart, and in the order written.
CREATE TABLE notes (t text, n int UNIQUE);
----
CREATE TABLE

INSERT INTO notes VALUES ('b', NULL), ('a', 1), ('b', NULL);
----
INSERT 0 3

INSERT INTO notes SELECT t || t, n + 1 FROM notes;
----
INSERT 0 3

SELECT string_agg(t, ',') FROM notes;
----
string_agg text
b,a,b,bb,aa,bb

INSERT INTO notes VALUES ('c', 2) ON CONFLICT (n) DO UPDATE SET t = notes.t || excluded.t RETURNING *;
----
t text|n integer
aac|2

WITH gone AS (DELETE FROM notes WHERE n IS NULL RETURNING t) INSERT INTO notes SELECT upper(t) FROM gone;
----
INSERT 0 4

SELECT * FROM notes;
----
t text|n integer
BB|NULL
BB|NULL
B|NULL
B|NULL
aac|2
a|1

-- A transaction reads its own writes, and savepoints undo them with their entries.
BEGIN;
----
BEGIN

DELETE FROM notes WHERE n = 1;
----
DELETE 1

SAVEPOINT s;
----
SAVEPOINT

INSERT INTO notes VALUES ('again', 1);
----
INSERT 0 1

INSERT INTO notes VALUES ('fine', 7), ('twice', 1);
----
ERROR 23505

SELECT 1;
----
ERROR 25P02

ROLLBACK TO s;
----
ROLLBACK

INSERT INTO notes VALUES ('third', 1), ('fine', 7);
----
INSERT 0 2

SELECT * FROM notes WHERE n > 0;
----
t text|n integer
aac|2
fine|7
third|1

ROLLBACK;
----
ROLLBACK

SELECT * FROM notes WHERE n > 0;
----
t text|n integer
aac|2
a|1

SELECT n FROM steps WHERE n > 1 ORDER BY n DESC LIMIT 2 OFFSET 1 FOR UPDATE;
----
n integer
5
4

SELECT n + 1 AS m FROM steps s WHERE n < 2 FOR UPDATE OF s;
----
m integer
1
2

SELECT count(*) FROM steps FOR UPDATE;
----
ERROR 0A000

-- Isolation levels.
BEGIN ISOLATION LEVEL REPEATABLE READ;
----
BEGIN

SHOW transaction_isolation;
----
transaction_isolation text
repeatable read

SELECT count(*) FROM steps;
----
count bigint
7

COMMIT AND CHAIN;
----
COMMIT

SHOW transaction_isolation;
----
transaction_isolation text
repeatable read

SELECT 1;
----
?column? integer
1

SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
----
ERROR 25001

ROLLBACK;
----
ROLLBACK

SHOW transaction_isolation;
----
transaction_isolation text
read committed

SET default_transaction_isolation = 'repeatable read';
----
SET

SHOW transaction_isolation;
----
transaction_isolation text
repeatable read
