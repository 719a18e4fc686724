-- Fixture: customers
SELECT name, (SELECT count(*) FROM calls WHERE customer = c.id), (SELECT sum(n) + c.id FROM calls WHERE customer = c.id) FROM customer c;
----
name text|count bigint|?column? bigint
ada|2|16
bo|2|9
cy|1|3
di|0|NULL
ed|0|NULL

SELECT name, (SELECT name FROM customer p WHERE p.id = c.parent), (SELECT coalesce(p.credit, -1) FROM customer p WHERE p.id = c.parent) FROM customer c;
----
name text|name text|coalesce numeric
ada|NULL|NULL
bo|ada|100.00
cy|ada|100.00
di|bo|20.50
ed|NULL|NULL

SELECT name, (SELECT n FROM calls WHERE customer = c.id) FROM customer c;
----
ERROR 21000

SELECT name, CASE WHEN id > 2 THEN (SELECT n FROM calls WHERE customer = c.id) END FROM customer c;
----
name text|case integer
ada|NULL
bo|NULL
cy|0
di|NULL
ed|NULL

SELECT name, (SELECT sum(10 / n) FROM calls WHERE customer = c.id) FROM customer c WHERE id < 3;
----
name text|sum bigint
ada|3
bo|1

SELECT name, (SELECT 10 / n FROM calls WHERE id = c.id) FROM customer c WHERE id < 3;
----
name text|?column? integer
ada|1
bo|2

SELECT name, (SELECT count(*) FROM calls WHERE n < c.credit) FROM customer c;
----
name text|count bigint
ada|6
bo|6
cy|0
di|0
ed|5

SELECT name, (SELECT count(*) FROM calls WHERE customer = c.id HAVING count(*) > 1) FROM customer c;
----
name text|count bigint
ada|2
bo|2
cy|NULL
di|NULL
ed|NULL

SELECT name FROM customer c WHERE EXISTS (SELECT 1 / 0 FROM calls WHERE customer = c.id AND n < c.credit);
----
name text
ada
bo

SELECT name FROM customer c WHERE NOT EXISTS (SELECT FROM calls WHERE customer = c.id);
----
name text
di
ed

SELECT name FROM customer c WHERE id = 5 OR EXISTS (SELECT FROM calls WHERE customer = c.id AND method = 'PUT');
----
name text
ada
ed

SELECT name FROM customer c WHERE EXISTS (SELECT count(*) FROM calls WHERE customer = c.id);
----
name text
ada
bo
cy
di
ed

SELECT name FROM customer WHERE id IN (SELECT customer FROM calls);
----
name text
ada
bo
cy

SELECT name FROM customer WHERE id NOT IN (SELECT customer FROM calls);
----
name text

SELECT name FROM customer WHERE parent NOT IN (SELECT customer FROM calls WHERE customer > 1);
----
name text
bo
cy

SELECT name FROM customer WHERE parent NOT IN (SELECT customer FROM calls WHERE false);
----
name text
ada
bo
cy
di
ed

SELECT name FROM customer c WHERE 7 NOT IN (SELECT n FROM calls WHERE customer = c.id);
----
name text
ada
cy
di
ed

SELECT name FROM customer c WHERE 5 NOT IN (SELECT n FROM calls WHERE customer = c.id);
----
name text
cy
di
ed

SELECT id, id IN (SELECT customer FROM calls), (id, 7) IN (SELECT customer, n FROM calls), id <> ALL (SELECT n FROM calls WHERE n > 0) FROM customer;
----
id integer|?column? boolean|?column? boolean|?column? boolean
1|t|f|t
2|t|t|f
3|t|f|t
4|NULL|f|t
5|NULL|f|f

SELECT name FROM customer c WHERE credit > ALL (SELECT n FROM calls WHERE customer = c.id);
----
name text
ada
di
ed

SELECT name FROM customer WHERE credit < ANY (SELECT n FROM calls);
----
name text
di
ed

SELECT id FROM calls k WHERE n = (SELECT max(n) FROM calls WHERE method = k.method);
----
id integer
1
2
5
7

SELECT id FROM calls WHERE id > (SELECT avg(id) FROM calls);
----
id integer
5
6
7

SELECT id FROM calls WHERE (customer, n) = (SELECT 1, 5);
----
id integer
2

SELECT name FROM customer c WHERE EXISTS (SELECT FROM customer p WHERE p.id = c.parent AND EXISTS (SELECT FROM calls WHERE customer = p.id AND n < c.credit));
----
name text
bo

SELECT region, (SELECT count(*) FROM customer o WHERE o.region = c.region), (SELECT max(c.id)) FROM customer c GROUP BY region;
----
region text|count bigint|max integer
ASIA|1|5
EU|2|2
NULL|0|4
US|1|3

SELECT sum((SELECT count(*) FROM calls WHERE customer = c.id)) FROM customer c;
----
sum numeric
5

SELECT name, ARRAY(SELECT n FROM calls WHERE customer = c.id ORDER BY id DESC) FROM customer c;
----
name text|array integer[]
ada|{5,10}
bo|{NULL,7}
cy|{0}
di|{}
ed|{}

SELECT c.id, k.id FROM customer c LEFT JOIN calls k ON k.customer = c.id AND k.n = (SELECT min(n) FROM calls WHERE customer = c.id);
----
id integer|id integer
1|2
2|3
3|5
4|NULL
5|NULL

SELECT name FROM customer c ORDER BY (SELECT count(*) FROM calls WHERE customer = c.id), id DESC;
----
name text
ed
di
cy
bo
ada

SELECT id FROM customer c WHERE (SELECT count(*) FROM calls WHERE customer = c.id) BETWEEN 1 AND 1;
----
id integer
3

SELECT (SELECT c.name) FROM customer c GROUP BY region;
----
ERROR 42803

SELECT (SELECT 1, 2);
----
ERROR 42601

SELECT 1 IN (SELECT 1, 2);
----
ERROR 42601

-- Set operations.
SELECT customer FROM calls UNION SELECT parent FROM customer ORDER BY 1;
----
customer integer
1
2
3
9
NULL

SELECT 1 AS a, NULL UNION ALL SELECT 2.5, 'x' UNION ALL SELECT '3', NULL;
----
a numeric|?column? text
1|NULL
2.5|x
3|NULL

SELECT customer FROM calls INTERSECT SELECT parent FROM customer;
----
customer integer
1
2
NULL

SELECT customer FROM calls INTERSECT ALL SELECT parent FROM customer;
----
customer integer
1
1
2
NULL

SELECT customer FROM calls EXCEPT SELECT parent FROM customer;
----
customer integer
3
9

SELECT customer FROM calls EXCEPT ALL SELECT parent FROM customer;
----
customer integer
2
3
9

SELECT * FROM ((SELECT id, 'k' AS kind FROM calls ORDER BY id DESC LIMIT 2) UNION ALL SELECT id, 'c' FROM customer) s WHERE id IN (1, 7);
----
id integer|kind text
1|c
7|k

SELECT id FROM calls UNION SELECT id FROM customer ORDER BY id + 1;
----
ERROR 0A000

SELECT 1 UNION SELECT 1, 2;
----
ERROR 42601

SELECT day FROM calls UNION SELECT id FROM calls;
----
ERROR 42804

-- WITH.
WITH eu AS (SELECT * FROM customer WHERE region = 'EU'), ids(i) AS (SELECT id FROM eu) SELECT * FROM ids WHERE i > 1;
----
i integer
2

WITH sums AS (SELECT customer, sum(n) s FROM calls GROUP BY 1) SELECT customer, (SELECT count(*) FROM sums) FROM sums WHERE s = (SELECT max(s) FROM sums);
----
customer integer|count bigint
1|5

WITH r AS (SELECT random() x) SELECT a.x = b.x FROM r a, r b;
----
?column? boolean
t

WITH unused AS (SELECT 1 / 0), calls AS MATERIALIZED (SELECT id FROM calls WHERE id < 3) SELECT * FROM calls;
----
id integer
1
2

SELECT id, (WITH mine AS (SELECT n FROM calls WHERE customer = c.id) SELECT (SELECT sum(n) FROM mine)) FROM customer c;
----
id integer|sum bigint
1|15
2|7
3|0
4|NULL
5|NULL

WITH RECURSIVE tree AS (SELECT id, name AS path FROM customer WHERE parent IS NULL
  UNION ALL SELECT c.id, path || '/' || name FROM customer c JOIN tree ON c.parent = tree.id) SELECT * FROM tree;
----
id integer|path text
1|ada
2|ada/bo
3|ada/cy
4|ada/bo/di
5|ed

WITH RECURSIVE ring(n) AS (VALUES (0) UNION SELECT (n + step) % 5 FROM ring, steps), steps(step) AS (VALUES (2)) SELECT * FROM ring;
----
n integer
0
1
2
3
4

WITH RECURSIVE endless(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM endless) SELECT * FROM endless LIMIT 3;
----
n integer
1
2
3

WITH RECURSIVE plain AS (SELECT 1 UNION SELECT 2) SELECT * FROM plain;
----
?column? integer
1
2

WITH RECURSIVE r(n) AS (SELECT n FROM r UNION SELECT 1) SELECT * FROM r;
----
ERROR 42P19

WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT n + 0.5 FROM r) SELECT * FROM r;
----
ERROR 42804

WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT max(n) FROM r) SELECT * FROM r;
----
ERROR 42P19

WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT a.n FROM r a, r b) SELECT * FROM r;
----
ERROR 42P19

WITH a AS (SELECT 1), a AS (SELECT 2) SELECT 1;
----
ERROR 42712

-- Grouping sets and windows.
SELECT method, customer, sum(n), grouping(method, customer) FROM calls GROUP BY ROLLUP (method, customer);
----
method text|customer integer|sum bigint|grouping integer
GET|1|10|0
GET|2|7|0
GET|NULL|19|1
GET|NULL|2|0
HEAD|3|0|0
HEAD|NULL|0|1
NULL|NULL|31|3
POST|9|7|0
POST|NULL|7|1
PUT|1|5|0
PUT|NULL|5|1

SELECT method, n > 5, count(*), max(method) FROM calls GROUP BY CUBE (method, n > 5) HAVING grouping(method) = 1 OR method = 'GET';
----
method text|?column? boolean|count bigint|max text
GET|NULL|1|GET
GET|NULL|4|GET
GET|f|1|GET
GET|t|2|GET
NULL|NULL|1|GET
NULL|NULL|7|PUT
NULL|f|3|PUT
NULL|t|3|POST

SELECT method, count(*) FROM calls WHERE false GROUP BY GROUPING SETS ((), (method), ());
----
method text|count bigint
NULL|0
NULL|0

SELECT method, customer, count(*) FROM calls GROUP BY DISTINCT method, ROLLUP (method, customer) ORDER BY grouping(customer), 1, 2;
----
method text|customer integer|count bigint
GET|1|1
GET|2|2
GET|NULL|1
HEAD|3|1
POST|9|1
PUT|1|1
GET|NULL|4
HEAD|NULL|1
POST|NULL|1
PUT|NULL|1

SELECT count(*) FROM calls GROUP BY ();
----
count bigint
7

SELECT grouping(n) FROM calls GROUP BY method;
----
ERROR 42803

SELECT method, sum(n), rank() OVER (ORDER BY sum(n) DESC), sum(sum(n)) OVER () FROM calls GROUP BY method;
----
method text|sum bigint|rank bigint|sum numeric
GET|19|1|31
HEAD|0|4|31
POST|7|2|31
PUT|5|3|31

SELECT id, lag(n) OVER w, sum(n) OVER (w ROWS 1 PRECEDING), count(*) OVER (ORDER BY day RANGE '1 day' PRECEDING) FROM calls WINDOW w AS (PARTITION BY method ORDER BY id);
----
id integer|lag integer|sum bigint|count bigint
1|NULL|10|1
2|NULL|5|3
3|10|17|3
4|7|7|1
5|NULL|0|1
6|NULL|2|1
7|NULL|7|2

SELECT id, sum(n) OVER (ORDER BY id DESC RANGE BETWEEN 1 PRECEDING AND 2 FOLLOWING EXCLUDE CURRENT ROW) FROM calls ORDER BY id;
----
id integer|sum bigint
1|5
2|17
3|15
4|12
5|9
6|7
7|2

SELECT id, row_number() OVER (ORDER BY id) FROM calls ORDER BY id LIMIT 2;
----
id integer|row_number bigint
1|1
2|2

SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY n), mode() WITHIN GROUP (ORDER BY method DESC) FROM calls;
----
percentile_cont double precision|mode text
6|GET

SELECT id FROM calls WHERE rank() OVER () = 1;
----
ERROR 42P20

SELECT rank() FROM calls;
----
ERROR 42809

SELECT rank() OVER nothing FROM calls;
----
ERROR 42704

SELECT sum(n) OVER (RANGE 1 PRECEDING) FROM calls;
----
ERROR 42P20
