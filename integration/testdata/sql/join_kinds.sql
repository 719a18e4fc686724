CREATE TABLE l (id int PRIMARY KEY, k int, s text, n numeric);
----
CREATE TABLE

CREATE TABLE r (id int PRIMARY KEY, k bigint, s varchar(5), n numeric);
----
CREATE TABLE

INSERT INTO l VALUES (1, 1, 'a', 1.0), (2, 2, 'b', 2), (3, 2, NULL, 2.50), (4, NULL, 'd', NULL), (5, 5, 'e', 'NaN');
----
INSERT 0 5

INSERT INTO r VALUES (1, 2, 'b', 1.00), (2, 2, 'x', 2.5), (3, NULL, NULL, NULL), (4, 5, 'e', 'NaN'), (6, 6, 'f', 0);
----
INSERT 0 5

SELECT l.id, r.id FROM l JOIN r ON l.k = r.k;
----
id integer|id integer
2|1
2|2
3|1
3|2
5|4

SELECT l.id, r.id FROM l LEFT JOIN r ON l.k = r.k AND l.id > r.id;
----
id integer|id integer
1|NULL
2|1
3|1
3|2
4|NULL
5|4

SELECT l.id, r.id FROM l RIGHT JOIN r ON l.k = r.k AND l.s = r.s;
----
id integer|id integer
2|1
5|4
NULL|2
NULL|3
NULL|6

SELECT l.id, r.id FROM l FULL JOIN r ON l.k = r.k AND l.id <> r.id;
----
id integer|id integer
1|NULL
2|1
3|1
3|2
4|NULL
5|4
NULL|3
NULL|6

SELECT * FROM l FULL JOIN r USING (id, s);
----
id integer|s text|k integer|n numeric|k bigint|n numeric
1|a|1|1.0|NULL|NULL
1|b|NULL|NULL|2|1.00
2|b|2|2|NULL|NULL
2|x|NULL|NULL|2|2.5
3|NULL|2|2.50|NULL|NULL
3|NULL|NULL|NULL|NULL|NULL
4|d|NULL|NULL|NULL|NULL
4|e|NULL|NULL|5|NaN
5|e|5|NaN|NULL|NULL
6|f|NULL|NULL|6|0

SELECT l.id, r.id FROM l FULL JOIN r ON false;
----
id integer|id integer
1|NULL
2|NULL
3|NULL
4|NULL
5|NULL
NULL|1
NULL|2
NULL|3
NULL|4
NULL|6

-- Keys that are equal, though spelled differently.
SELECT l.n, r.n FROM l JOIN r ON l.n = r.n;
----
n numeric|n numeric
1.0|1.00
2.50|2.5
NaN|NaN

SELECT a, b FROM (VALUES (0::float8), ('NaN')) x (a) JOIN (VALUES ('-0'::float8), ('NaN')) y (b) ON a = b;
----
a double precision|b double precision
0|-0
NaN|NaN

SELECT a, b FROM (VALUES (interval '1 day')) x (a) JOIN (VALUES (interval '24 hours')) y (b) ON a = b;
----
a interval|b interval
1 day|24:00:00

SELECT l.id, r.id FROM l JOIN r ON l.k IS NOT DISTINCT FROM r.k;
----
id integer|id integer
2|1
2|2
3|1
3|2
4|3
5|4

SELECT l.id, r.id FROM l JOIN r ON l.k < r.k AND r.id < 5;
----
id integer|id integer
1|1
1|2
1|4
2|4
3|4

SELECT count(*) FROM l, r, l AS third;
----
count bigint
125

-- A join on the other table's key.
SELECT l.id, r.s FROM l LEFT JOIN r ON r.id = l.k;
----
id integer|s character varying(5)
1|b
2|x
3|x
4|NULL
5|NULL

SELECT l.id, r.s FROM l JOIN r USING (id) ORDER BY l.id;
----
id integer|s character varying(5)
1|b
2|x
3|NULL
4|e

SELECT v, r.s FROM (VALUES (6), (6), (7), (NULL)) x (v) LEFT JOIN r ON r.id = v;
----
v integer|s character varying(5)
6|f
6|f
7|NULL
NULL|NULL

-- One side is empty.
SELECT l.id, e.id FROM l LEFT JOIN (SELECT * FROM r WHERE s = 'none') e ON l.k = e.k;
----
id integer|id integer
1|NULL
2|NULL
3|NULL
4|NULL
5|NULL

SELECT l.id, e.id FROM (SELECT * FROM r WHERE s = 'none') e FULL JOIN l ON l.k = e.k;
----
id integer|id integer
1|NULL
2|NULL
3|NULL
4|NULL
5|NULL

-- Semi and anti joins, and the null rules of IN.
SELECT id FROM l WHERE EXISTS (SELECT FROM r WHERE r.k = l.k AND r.id <> l.id);
----
id integer
2
3
5

SELECT id FROM l WHERE NOT EXISTS (SELECT FROM r WHERE r.k = l.k);
----
id integer
1
4

SELECT id FROM l WHERE k NOT IN (SELECT k FROM r);
----
id integer

SELECT id FROM l WHERE k NOT IN (SELECT k FROM r WHERE k IS NOT NULL);
----
id integer
1

SELECT id, k IN (SELECT k FROM r), k IN (SELECT k FROM r WHERE false), (k, s) IN (SELECT k, s FROM r WHERE id <> 3) FROM l;
----
id integer|?column? boolean|?column? boolean|?column? boolean
1|NULL|f|f
2|t|f|t
3|t|f|NULL
4|NULL|f|f
5|t|f|t

SELECT id, k > ALL (SELECT k FROM r WHERE id < 3), k < ANY (SELECT k FROM r WHERE r.id > l.id) FROM l;
----
id integer|?column? boolean|?column? boolean
1|f|t
2|f|t
3|f|t
4|NULL|NULL
5|t|t

SELECT id, (SELECT s FROM r WHERE r.id = l.id), (SELECT count(*) FROM r WHERE r.k = l.k) FROM l;
----
id integer|s character varying(5)|count bigint
1|b|0
2|x|2
3|NULL|2
4|e|0
5|NULL|1

SELECT id, (SELECT s FROM r WHERE r.k = l.k) FROM l;
----
ERROR 21000

SELECT id, CASE WHEN id < 0 THEN (SELECT id FROM r) END FROM l;
----
id integer|case integer
1|NULL
2|NULL
3|NULL
4|NULL
5|NULL

SELECT n, (SELECT x.n::text FROM r LIMIT 1) FROM (VALUES (1.0), (1.00)) x (n);
----
n numeric|n text
1.00|1.00
1.0|1.0

-- LATERAL.
SELECT l.id, x.id FROM l, LATERAL (SELECT id FROM r WHERE r.k >= l.k ORDER BY id DESC LIMIT 2) x;
----
id integer|id integer
1|4
1|6
2|4
2|6
3|4
3|6
5|4
5|6

SELECT l.id, x.id FROM l LEFT JOIN LATERAL (SELECT id FROM r WHERE r.k > l.k ORDER BY id LIMIT 1) x ON x.id > 1;
----
id integer|id integer
1|NULL
2|4
3|4
4|NULL
5|6

SELECT id, g FROM l LEFT JOIN generate_series(2, k) g ON g <> 3;
----
id integer|g integer
1|NULL
2|2
3|2
4|NULL
5|2
5|4
5|5

-- Recursion.
WITH RECURSIVE walk (id) AS (SELECT 3 UNION SELECT l.k FROM walk JOIN l USING (id)) SELECT * FROM walk;
----
id integer
2
3

WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT * FROM n LIMIT 3;
----
i integer
1
2
3

WITH RECURSIVE n (i) AS (VALUES (1), (2) UNION ALL (SELECT DISTINCT i / 2 + 3 FROM n WHERE i < 4)) SELECT * FROM n;
----
i integer
1
2
3
4
4

WITH once AS (SELECT random() AS x FROM l) SELECT count(*) FROM once a JOIN once b USING (x);
----
count bigint
5
