CREATE ROLE team;
CREATE USER ann VALID UNTIL '2999-01-01' CONNECTION LIMIT 3 IN ROLE team;
ALTER ROLE ann SET work_mem = '8MB';
CREATE SCHEMA lab AUTHORIZATION ann;
GRANT USAGE ON FOREIGN SERVER hbase TO team;
ALTER DEFAULT PRIVILEGES FOR ROLE ann GRANT SELECT ON TABLES TO team;

-- Every type, in a key and in a value.
CREATE TABLE keys (b bool, i2 int2, i4 int4, i8 int8, f4 float4, f8 float8, n numeric, t text, c char(3), y bytea, d date, tm time, ts timestamp,
  tz timestamptz, iv interval, u uuid, ip inet, net cidr, jb jsonb, a int[], PRIMARY KEY (b, i2, i4, i8, f4, f8, n, t, c, y, d, tm, ts, tz, iv, u, ip, net, jb, a));
INSERT INTO keys VALUES (true, -2, 70000, -5000000000, 1.5, -0.1, 12.50, 'é', 'a', '\x0001', '1999-12-31', '12:34:56.7', '2024-02-29 01:02:03',
  '2024-02-29 01:02:03+02', '1 mon 2 days 3 s', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '::1', '10.0.0.0/8', '{"k": [1.0, "x", null]}', '{1,NULL}');
CREATE TABLE cells AS SELECT *, '{"a" : 1}'::json AS j, NULL::text AS nothing, repeat('x', 300) AS long FROM keys;

-- Salt, expiry, a dropped and an added column, each kind of index entry, and a sequence.
CREATE TABLE people (id int GENERATED ALWAYS AS IDENTITY (START 10 INCREMENT 5) PRIMARY KEY, gone int, email text UNIQUE, age int CHECK (age >= 0))
  WITH (salt_buckets = 2, ttl = '150 years');
CREATE INDEX by_age ON people (age DESC) INCLUDE (email);
CREATE INDEX by_lower ON people (lower(email)) WHERE age > 20;
INSERT INTO people (gone, email, age) VALUES (1, 'A@x', 30), (2, NULL, NULL), (3, 'c@x', 10), (4, 'd@x', 40);
ALTER TABLE people DROP gone, ADD city text DEFAULT 'Oslo';
GRANT SELECT ON people TO team WITH GRANT OPTION;
COMMENT ON COLUMN people.age IS 'In years';
ANALYZE people;
CREATE VIEW adults AS SELECT id, email FROM people WHERE age >= 18;
CREATE MATERIALIZED VIEW census AS SELECT count(*) FROM people;

-- A columnar copy with each form of column. It gets a manifest and deleted rows here, and a log below.
CREATE TABLE facts (id int PRIMARY KEY, scattered int, runs int, price numeric(6,2), word text, spelled text, half float8);
INSERT INTO facts SELECT g, g * g % 251 * 10, g / 100, g / 4.0, 'w' || g % 3, 'name ' || g, nullif(g % 2, 0) / 2.0 FROM generate_series(1, 260) g;
VACUUM facts;
DELETE FROM facts WHERE id IN (7, 8);
VACUUM facts;

-- A mapping, with both kinds of index.
CREATE FOREIGN TABLE events (id text PRIMARY KEY, port int, host text) SERVER hbase
  OPTIONS (table 'fixture_0_1_0:events', family 'f', create 'true', server_timestamps 'true', no_deletes 'true');
INSERT INTO events VALUES ('a', 80, 'web'), ('b', 443, 'web'), ('c', 22, NULL);
SELECT pg_sleep(3);
CREATE INDEX by_port ON events (port) WITH (lag = 1);
CREATE INDEX events_copy ON events USING columnar (port, host) WITH (lag = 1);
CREATE TABLE calls (n int);
VACUUM;

-- The gateway restarts.
INSERT INTO facts (id) SELECT generate_series(1001, 1256);
UPDATE facts SET word = 'changed' WHERE id = 9;
UPDATE people SET age = 31, city = 'Rome' WHERE id = 10;
DELETE FROM people WHERE id = 25;
BEGIN;
UPDATE people SET age = 99 WHERE id = 20;
INSERT INTO facts (id) VALUES (5000);
SELECT pg_sleep(1);
