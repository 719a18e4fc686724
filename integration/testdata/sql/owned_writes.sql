-- Rows, keys and unique indexes.
CREATE TABLE people (id int PRIMARY KEY, email text UNIQUE, name text NOT NULL DEFAULT '', score numeric(6,2), a int, b int, UNIQUE (a, b));

INSERT INTO people VALUES (1, 'a@x', 'Ann', 1.5, 1, 1), (2, 'b@x', '', NULL, 1, NULL), (3, NULL, 'Cy', 0, 1, NULL), (4, NULL, 'Di', -2, 2, 1) RETURNING *;

SELECT id, name = '' AS empty, name IS NULL AS missing FROM people WHERE id = 2;

INSERT INTO people (id) VALUES (5), (1);

INSERT INTO people (id, email) VALUES (5, 'n@x'), (6, 'n@x');

INSERT INTO people (id, a, b) VALUES (5, 2, 1);

-- The duplicate comes before the NULL.
INSERT INTO people (id, name) VALUES (1, 'x'), (7, NULL);

SELECT count(*) FROM people;

UPDATE people SET email = 'a@x' WHERE id = 2;

UPDATE people SET email = 'c@x' WHERE id = 1 RETURNING id, email, name;

UPDATE people SET email = 'a@x' WHERE id = 2;

-- Keys move one row at a time.
UPDATE people SET id = id + 10 RETURNING id, email;

UPDATE people SET id = 12 WHERE id = 11;

CREATE TABLE steps (n int PRIMARY KEY);

INSERT INTO steps SELECT generate_series(1, 5);

UPDATE steps SET n = n + 1;

UPDATE steps SET n = n - 1 RETURNING n;

-- A row is changed once, however many others it joins.
UPDATE people SET score = score + 1 FROM generate_series(1, 1500) g WHERE id IN (11, 14);

DELETE FROM people USING steps WHERE id = 13 RETURNING id, score;

SELECT * FROM people;

-- ON CONFLICT, on the key or a unique index.
INSERT INTO people (id, email) VALUES (11, 'z@x'), (20, 'a@x'), (21, 'new@x'), (21, 'other@x'), (22, 'new@x'), (22, 'z@x') ON CONFLICT DO NOTHING RETURNING id, email;

INSERT INTO people (id, email) VALUES (30, 'a@x') ON CONFLICT (id) DO NOTHING;

INSERT INTO people (id, email, name) VALUES (30, 'a@x', 'Bo'), (31, 'q@x', 'Q') ON CONFLICT (email) DO UPDATE SET name = people.name || excluded.name RETURNING id, name;

INSERT INTO people (id, a, b) VALUES (40, 2, 1) ON CONFLICT (b, a) DO UPDATE SET id = excluded.id RETURNING id, name;

INSERT INTO people (id, email) VALUES (41, 'q@x') ON CONFLICT ON CONSTRAINT people_email_key DO UPDATE SET score = 9 WHERE people.id > 100;

INSERT INTO people (id, email) VALUES (41, 'q@x'), (42, 'q@x') ON CONFLICT (email) DO UPDATE SET score = 9;

INSERT INTO people (id, email) VALUES (41, 'r@x'), (42, 'r@x') ON CONFLICT (email) DO UPDATE SET score = 9;

-- The first row's update frees the address that the second needs.
INSERT INTO people (id, email) VALUES (31, 's@x'), (43, 'q@x') ON CONFLICT (id) DO UPDATE SET email = excluded.email RETURNING id, email;

INSERT INTO people (id) VALUES (1) ON CONFLICT (name) DO NOTHING;

INSERT INTO people (id) VALUES (1) ON CONFLICT (nothing_here) DO NOTHING;

INSERT INTO people (id) VALUES (1) ON CONFLICT ON CONSTRAINT nothing_here DO NOTHING;

INSERT INTO steps SELECT g % 7 FROM generate_series(1, 5000) g ON CONFLICT DO NOTHING;

MERGE INTO people p USING (VALUES (11, 'gone'), (12, 'kept'), (50, 'new')) s (id, name) ON p.id = s.id
WHEN MATCHED AND s.name = 'gone' THEN DELETE
WHEN MATCHED THEN UPDATE SET name = s.name
WHEN NOT MATCHED THEN INSERT (id, name) VALUES (s.id, s.name);

MERGE INTO people p USING (VALUES (12), (12)) s (id) ON p.id = s.id WHEN MATCHED THEN UPDATE SET score = 1;

SELECT * FROM people;

-- A table without a key keeps equal rows apart, and in the order written.
CREATE TABLE notes (t text, n int UNIQUE);

INSERT INTO notes VALUES ('b', NULL), ('a', 1), ('b', NULL);

INSERT INTO notes SELECT t || t, n + 1 FROM notes;

SELECT string_agg(t, ',') FROM notes;

INSERT INTO notes VALUES ('c', 2) ON CONFLICT (n) DO UPDATE SET t = notes.t || excluded.t RETURNING *;

WITH gone AS (DELETE FROM notes WHERE n IS NULL RETURNING t) INSERT INTO notes SELECT upper(t) FROM gone;

SELECT * FROM notes;

-- A transaction reads its own writes, and savepoints undo them with their entries.
BEGIN;

DELETE FROM notes WHERE n = 1;

SAVEPOINT s;

INSERT INTO notes VALUES ('again', 1);

INSERT INTO notes VALUES ('fine', 7), ('twice', 1);

SELECT 1;

ROLLBACK TO s;

INSERT INTO notes VALUES ('third', 1), ('fine', 7);

SELECT * FROM notes WHERE n > 0;

ROLLBACK;

SELECT * FROM notes WHERE n > 0;

SELECT n FROM steps WHERE n > 1 ORDER BY n DESC LIMIT 2 OFFSET 1 FOR UPDATE;

SELECT n + 1 AS m FROM steps s WHERE n < 2 FOR UPDATE OF s;

SELECT count(*) FROM steps FOR UPDATE;

-- Isolation levels.
BEGIN ISOLATION LEVEL REPEATABLE READ;

SHOW transaction_isolation;

SELECT count(*) FROM steps;

COMMIT AND CHAIN;

SHOW transaction_isolation;

SELECT 1;

SET TRANSACTION ISOLATION LEVEL READ COMMITTED;

ROLLBACK;

SHOW transaction_isolation;

SET default_transaction_isolation = 'repeatable read';

SHOW transaction_isolation;
