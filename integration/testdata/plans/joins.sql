-- These are the plans for rows and entries.
SET pghbase.columnar = off;
----
SET

CREATE TABLE region (id int PRIMARY KEY, name text);
----
CREATE TABLE

CREATE TABLE customer (id int PRIMARY KEY, region int, name text);
----
CREATE TABLE

CREATE TABLE account (customer int PRIMARY KEY, balance int);
----
CREATE TABLE

CREATE TABLE payment (id int PRIMARY KEY, customer int, amount int, day date);
----
CREATE TABLE

INSERT INTO region SELECT i, 'r' || i FROM generate_series(1, 20) i;
----
INSERT 0 20

INSERT INTO customer SELECT i, i % 20 + 1, 'c' || i FROM generate_series(1, 4000) i;
----
INSERT 0 4000

INSERT INTO account SELECT i, i % 100 FROM generate_series(1, 4000) i;
----
INSERT 0 4000

INSERT INTO payment SELECT i, i % 4000 + 1, i % 500, date '2024-01-01' + i / 100 FROM generate_series(1, 26000) i;
----
INSERT 0 26000

CREATE TABLE refund AS SELECT i % 1100 * 7 AS payment, i % 3 AS reason FROM generate_series(1, 1200) i;
----
SELECT 1200

ANALYZE;
----
ANALYZE

-- The smaller side is hashed, whichever is written first.
EXPLAIN (COSTS) SELECT count(*) FROM region r JOIN customer c ON c.region = r.id;
----
QUERY PLAN text
Aggregate  (rows=1)
  ->  Hash Join  (rows=4000)
        Hash Cond: (region = id)
        ->  Full Scan on customer c  (rows=4000)
              Narrowed by Join: region
        ->  Full Scan on region r  (rows=20)

-- A few keys narrow the other side's scan.
EXPLAIN (COSTS) SELECT amount FROM payment p JOIN refund f ON f.payment = p.id WHERE reason = 1;
----
QUERY PLAN text
Hash Join  (rows=400)
  Hash Cond: (id = payment)
  ->  Full Scan on payment p  (rows=26000)
        Narrowed by Join: id
  ->  Full Scan on refund f  (rows=400)
        Filter: (reason = 1)

-- More are looked up in batches.
EXPLAIN (COSTS) SELECT amount FROM payment p JOIN refund f ON f.payment = p.id;
----
QUERY PLAN text
Lookup Join  (rows=1200)
  Lookup Cond: (payment = id)
  ->  Full Scan on refund f  (rows=1200)
  ->  Full Scan on payment p  (rows=26000)
        Narrowed by Join: id

EXPLAIN (COSTS) SELECT amount FROM refund f LEFT JOIN payment p ON f.payment = p.id;
----
QUERY PLAN text
Lookup Left Join  (rows=1200)
  Lookup Cond: (payment = id)
  ->  Full Scan on refund f  (rows=1200)
  ->  Full Scan on payment p  (rows=26000)
        Narrowed by Join: id

EXPLAIN (COSTS) SELECT reason FROM refund f WHERE NOT EXISTS (SELECT FROM payment p WHERE f.payment = p.id AND amount > 9);
----
QUERY PLAN text
Lookup Anti Join  (rows=60)
  Lookup Cond: (payment = id)
  ->  Full Scan on refund f  (rows=1200)
  ->  Full Scan on payment p  (rows=25570)
        Filter: (amount > 9)
        Narrowed by Join: id

EXPLAIN (COSTS) SELECT amount FROM payment WHERE id IN (SELECT payment FROM refund);
----
QUERY PLAN text
Lookup Join  (rows=1100)
  Lookup Cond: (payment = id)
  ->  HashAggregate  (rows=1100)
        Group Key: payment
        ->  Full Scan on refund  (rows=1200)
  ->  Full Scan on payment  (rows=26000)
        Narrowed by Join: id

-- Keys that cover most of a table are slower to fetch than the table.
EXPLAIN (COSTS) SELECT name, balance FROM customer c JOIN account a ON a.customer = c.id;
----
QUERY PLAN text
Hash Join  (rows=4000)
  Hash Cond: (id = customer)
  ->  Full Scan on customer c  (rows=4000)
  ->  Full Scan on account a  (rows=4000)

-- The filtered table is joined first, wherever it is written.
EXPLAIN (COSTS) SELECT sum(amount) FROM payment p JOIN customer c ON p.customer = c.id JOIN region r ON c.region = r.id WHERE r.name = 'r3';
----
QUERY PLAN text
Aggregate  (rows=1)
  ->  Hash Join  (rows=1300)
        Hash Cond: (customer = id)
        ->  Full Scan on payment p  (rows=26000)
              Narrowed by Join: customer
        ->  Hash Join  (rows=200)
              Hash Cond: (region = id)
              ->  Full Scan on customer c  (rows=4000)
                    Narrowed by Join: region
              ->  Full Scan on region r  (rows=1)
                    Filter: (name = 'r3'::text)

-- No term joins account to customer, but both are equal to payment's column.
EXPLAIN (COSTS) SELECT amount FROM account a, payment p, customer c WHERE a.customer = p.customer AND p.customer = c.id AND balance = 7 AND name LIKE 'c1%';
----
QUERY PLAN text
Hash Join  (rows=72)
  Hash Cond: (customer = customer)
  ->  Full Scan on payment p  (rows=26000)
        Narrowed by Join: customer
  ->  Hash Join  (rows=11)
        Hash Cond: (id = customer)
        ->  Full Scan on customer c  (rows=1101)
              Filter: (name ~~ 'c1%'::text)
              Narrowed by Join: id
        ->  Full Scan on account a  (rows=40)
              Filter: (balance = 7)

-- A test that few rows pass comes before a join.
EXPLAIN (COSTS) SELECT amount FROM payment p JOIN customer c ON p.customer = c.id WHERE c.region IN (SELECT id FROM region WHERE name = 'r3');
----
QUERY PLAN text
Hash Join  (rows=1300)
  Hash Cond: (customer = id)
  ->  Full Scan on payment p  (rows=26000)
        Narrowed by Join: customer
  ->  Hash Semi Join  (rows=200)
        Hash Cond: (region = id)
        ->  Full Scan on customer c  (rows=4000)
              Narrowed by Join: region
        ->  Full Scan on region  (rows=1)
              Filter: (name = 'r3'::text)

-- One that all pass comes after a join that few do.
EXPLAIN (COSTS) SELECT amount FROM payment p JOIN customer c ON p.customer = c.id WHERE c.name = 'c7' AND EXISTS (SELECT FROM account WHERE balance = p.amount % 100);
----
QUERY PLAN text
Hash Right Semi Join  (rows=3)
  Hash Cond: (balance = (amount % 100))
  ->  Full Scan on account  (rows=4000)
        Narrowed by Join: balance
  ->  Hash Join  (rows=6)
        Hash Cond: (customer = id)
        ->  Full Scan on payment p  (rows=26000)
              Narrowed by Join: customer
        ->  Full Scan on customer c  (rows=1)
              Filter: (name = 'c7'::text)

-- Two sides that are too large to hash are merged, if both tables have the order.
SET work_mem = '256kB';
----
SET

EXPLAIN (COSTS) SELECT name, balance FROM customer c JOIN account a ON a.customer = c.id;
----
QUERY PLAN text
Merge Join  (rows=4000)
  Merge Cond: (id = customer)
  ->  Full Scan on customer c  (rows=4000)
        Key Order: forward
  ->  Full Scan on account a  (rows=4000)
        Key Order: forward

RESET work_mem;
----
RESET

-- With no key, every pair is tried.
EXPLAIN (COSTS) SELECT count(*) FROM region a JOIN region b ON a.id < b.id;
----
QUERY PLAN text
Aggregate  (rows=1)
  ->  Nested Loop  (rows=133)
        Join Filter: (id < id)
        ->  Full Scan on region a  (rows=20)
        ->  Full Scan on region b  (rows=20)
