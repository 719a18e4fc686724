-- Fixture: customers
CREATE TABLE totals (customer int PRIMARY KEY, n bigint NOT NULL DEFAULT 40 + 2, note varchar(3));
----
CREATE TABLE

INSERT INTO totals (customer) VALUES (1), (2) RETURNING *;
----
customer integer|n bigint|note character varying(3)
1|42|NULL
2|42|NULL

INSERT INTO totals VALUES (3, DEFAULT, 'a'), (4, 1.5, NULL) RETURNING n + 1 AS next;
----
next bigint
3
43

INSERT INTO totals SELECT 5, '6';
----
INSERT 0 1

INSERT INTO totals VALUES (1);
----
ERROR 23505

INSERT INTO totals VALUES (8, NULL);
----
ERROR 23502

INSERT INTO totals VALUES (8, 1, 'long');
----
ERROR 22001

INSERT INTO totals VALUES (8, true);
----
ERROR 42804

INSERT INTO totals VALUES (8, 1, 'a', 2);
----
ERROR 42601

INSERT INTO totals (customer, n) VALUES (8);
----
ERROR 42601

INSERT INTO totals (customer, customer) VALUES (8, 8);
----
ERROR 42701

INSERT INTO totals (nothing) VALUES (8);
----
ERROR 42703

INSERT INTO totals VALUES (1), (9) ON CONFLICT DO NOTHING RETURNING customer;
----
customer integer
9

INSERT INTO totals AS t SELECT customer, sum(n) FROM calls WHERE customer < 4 GROUP BY 1
  ON CONFLICT (customer) DO UPDATE SET n = t.n + excluded.n WHERE excluded.n > 0 RETURNING *;
----
customer integer|n bigint|note character varying(3)
1|57|NULL
2|49|NULL

INSERT INTO totals VALUES (1), (1) ON CONFLICT ON CONSTRAINT totals_pkey DO UPDATE SET n = excluded.n;
----
ERROR 21000

INSERT INTO totals VALUES (1) ON CONFLICT (n) DO NOTHING;
----
ERROR 42P10

INSERT INTO totals VALUES (1) ON CONFLICT DO UPDATE SET n = 1;
----
ERROR 42601

UPDATE totals SET n = n + 1, note = DEFAULT WHERE customer IN (3, 4) RETURNING *;
----
customer integer|n bigint|note character varying(3)
3|43|NULL
4|3|NULL

UPDATE totals t SET note = c.name FROM customer c WHERE c.id = t.customer AND c.region = 'EU' RETURNING t.customer, c.credit;
----
customer integer|credit numeric(8,2)
1|100.00
2|20.50

UPDATE totals SET (n, note) = (SELECT count(*), min(lower(left(method, 1))) FROM calls WHERE calls.customer = totals.customer) WHERE customer < 3;
----
UPDATE 2

UPDATE totals SET (customer, n) = (customer + 100, 0) WHERE customer = 9;
----
UPDATE 1

UPDATE totals SET n = 1, n = 2;
----
ERROR 42601

UPDATE totals SET n = sum(n);
----
ERROR 42803

SELECT * FROM totals;
----
customer integer|n bigint|note character varying(3)
109|0|NULL
1|2|g
2|2|g
3|43|NULL
4|3|NULL
5|6|NULL

MERGE INTO totals t USING customer c ON t.customer = c.id * 2
  WHEN MATCHED AND c.id = 1 THEN DELETE
  WHEN MATCHED THEN UPDATE SET note = c.name
  WHEN NOT MATCHED AND c.id = 3 THEN DO NOTHING
  WHEN NOT MATCHED THEN INSERT (customer, note) VALUES (c.id * 2, c.name);
----
MERGE 4

MERGE INTO totals t USING calls k ON t.customer = k.customer WHEN MATCHED THEN UPDATE SET n = 0;
----
ERROR 21000

SELECT * FROM totals;
----
customer integer|n bigint|note character varying(3)
109|0|NULL
10|42|ed
1|2|g
3|43|NULL
4|3|bo
5|6|NULL
8|42|di

WITH gone AS (DELETE FROM totals WHERE customer > 5 RETURNING *), kept AS (INSERT INTO calls (id) SELECT customer + 10 FROM gone) SELECT count(*) FROM gone;
----
count bigint
3

DELETE FROM totals t USING calls k WHERE k.customer = t.customer RETURNING t.customer;
----
customer integer
1
3

DELETE FROM calls WHERE NOT EXISTS (SELECT FROM customer WHERE id = calls.customer) RETURNING id;
----
id integer
119
18
20
6
7

SELECT * FROM totals;
----
customer integer|n bigint|note character varying(3)
4|3|bo
5|6|NULL
