CREATE TABLE payment (id int PRIMARY KEY, customer int, amount int);
----
CREATE TABLE

CREATE TABLE refund (id int PRIMARY KEY, payment int, reason int);
----
CREATE TABLE

INSERT INTO payment SELECT i, i % 4000, i % 500 FROM generate_series(1, 40000) i;
----
INSERT 0 40000

INSERT INTO refund SELECT i, i * 3, i % 10 FROM generate_series(1, 12000) i;
----
INSERT 0 12000

ANALYZE;
----
ANALYZE

-- Reading the copy is quicker than 1,200 lookups.
EXPLAIN SELECT amount FROM payment p JOIN refund r ON r.payment = p.id WHERE reason = 1;
----
QUERY PLAN text
Hash Join
  Hash Cond: (id = payment)
  ->  Columnar Scan on payment p
        Segments: 1 of 1
        Changed Rows: 0
        Narrowed by Join: id
  ->  Columnar Scan on refund r
        Segments: 1 of 1
        Changed Rows: 0
        Filter: (reason = 1)

-- It is quicker than reading rows in order too, though the join will spill.
SET work_mem = '1MB';
----
SET

EXPLAIN SELECT amount, reason FROM payment JOIN refund USING (id);
----
QUERY PLAN text
Hash Join
  Hash Cond: (id = id)
  ->  Columnar Scan on payment
        Segments: 1 of 1
        Changed Rows: 0
        Narrowed by Join: id
  ->  Columnar Scan on refund
        Segments: 1 of 1
        Changed Rows: 0

SET pghbase.columnar = off;
----
SET

EXPLAIN SELECT amount FROM payment p JOIN refund r ON r.payment = p.id WHERE reason = 1;
----
QUERY PLAN text
Lookup Join
  Lookup Cond: (payment = id)
  ->  Full Scan on refund r
        Filter: (reason = 1)
  ->  Full Scan on payment p
        Narrowed by Join: id

EXPLAIN SELECT amount, reason FROM payment JOIN refund USING (id);
----
QUERY PLAN text
Merge Join
  Merge Cond: (id = id)
  ->  Full Scan on refund
        Key Order: forward
  ->  Full Scan on payment
        Key Order: forward
