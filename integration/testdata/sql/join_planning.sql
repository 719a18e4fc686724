-- Fixture: customers
SELECT c.name, k.id FROM customer c JOIN calls k ON k.customer = c.id;
----
name text|id integer
ada|1
ada|2
bo|3
bo|4
cy|5

SELECT c.name, k.id FROM customer c LEFT JOIN calls k ON k.customer = c.id AND k.n > 5 AND c.region = 'EU';
----
name text|id integer
ada|1
bo|3
cy|NULL
di|NULL
ed|NULL

SELECT c.name, k.id FROM customer c RIGHT JOIN calls k ON k.customer = c.id WHERE k.method = 'GET';
----
name text|id integer
NULL|6
ada|1
bo|3
bo|4

SELECT c.name, k.id FROM customer c FULL JOIN calls k ON k.customer = c.id AND n > 5;
----
name text|id integer
NULL|2
NULL|4
NULL|5
NULL|6
NULL|7
ada|1
bo|3
cy|NULL
di|NULL
ed|NULL

SELECT c.name, k.id FROM customer c FULL JOIN calls k ON k.customer = c.id WHERE c.id > 2;
----
name text|id integer
cy|5
di|NULL
ed|NULL

SELECT c.name FROM customer c LEFT JOIN calls k ON k.customer = c.id WHERE k.id IS NULL;
----
name text
di
ed

SELECT c.name, k.id FROM customer c LEFT JOIN calls k ON k.customer = c.id WHERE coalesce(k.n, 0) = 0 OR c.id = 1;
----
name text|id integer
ada|1
ada|2
bo|4
cy|5
di|NULL
ed|NULL

SELECT c.name, k.id FROM customer c LEFT JOIN calls k ON k.id = c.id WHERE c.id = 2;
----
name text|id integer
bo|2

SELECT c.id, s.one FROM customer c LEFT JOIN (SELECT customer, 1 AS one FROM calls) s ON s.customer = c.id WHERE s.one IS NULL;
----
id integer|one integer
4|NULL
5|NULL

SELECT * FROM customer JOIN calls USING (id) WHERE id < 3;
----
id integer|name text|region text|parent integer|credit numeric(8,2)|customer integer|method text|n integer|day date
1|ada|EU|NULL|100.00|1|GET|10|2013-10-01
2|bo|EU|1|20.50|1|PUT|5|2013-10-02

SELECT id, u.id FROM customer FULL JOIN calls USING (id) AS u;
----
id integer|id integer
1|1
2|2
3|3
4|4
5|5
6|6
7|7

SELECT * FROM customer NATURAL RIGHT JOIN calls;
----
id integer|name text|region text|parent integer|credit numeric(8,2)|customer integer|method text|n integer|day date
1|ada|EU|NULL|100.00|1|GET|10|2013-10-01
2|bo|EU|1|20.50|1|PUT|5|2013-10-02
3|cy|US|1|NULL|2|GET|7|2013-10-02
4|di|NULL|2|0.00|2|GET|NULL|2013-11-01
5|ed|ASIA|NULL|7.25|3|HEAD|0|2013-11-03
6|NULL|NULL|NULL|NULL|NULL|GET|2|NULL
7|NULL|NULL|NULL|NULL|9|POST|7|2013-11-04

SELECT j.a FROM (customer JOIN calls USING (id)) j(a) WHERE j.n = 7;
----
a integer
3

SELECT count(*) FROM customer CROSS JOIN calls, customer p;
----
count bigint
175

SELECT c.name, p.name, k.id FROM calls k, customer p, customer c WHERE c.parent = p.id AND k.customer = c.id AND c.id = 2;
----
name text|name text|id integer
bo|ada|3
bo|ada|4

SELECT c.id, k.id FROM customer c, calls k WHERE (c.id = k.customer AND c.region = 'EU' AND n > 5) OR (c.id = k.customer AND c.region = 'US' AND n = 0);
----
id integer|id integer
1|1
2|3
3|5

SELECT c.id, k.id FROM customer c JOIN calls k ON c.credit > k.n AND k.n > 5;
----
id integer|id integer
1|1
1|3
1|7
2|1
2|3
2|7
5|3
5|7

SELECT c.id, k.id FROM customer c JOIN calls k ON c.parent IS NOT DISTINCT FROM k.customer;
----
id integer|id integer
1|6
2|1
2|2
3|1
3|2
4|3
4|4
5|6

SELECT c.id, k.id FROM customer c JOIN calls k ON c.credit = k.n;
----
id integer|id integer
4|5

SELECT a.id, b.id, k.id FROM customer a LEFT JOIN (customer b JOIN calls k ON k.customer = b.id) ON b.parent = a.id;
----
id integer|id integer|id integer
1|2|3
1|2|4
1|3|5
2|NULL|NULL
3|NULL|NULL
4|NULL|NULL
5|NULL|NULL

SELECT name, t.* FROM customer c, LATERAL (SELECT id, n FROM calls WHERE customer = c.id ORDER BY id DESC LIMIT 1) t;
----
name text|id integer|n integer
ada|2|5
bo|4|NULL
cy|5|0

SELECT name, t.* FROM customer c LEFT JOIN LATERAL (SELECT id, c.name || method AS m FROM calls WHERE customer = c.id) t ON t.id > 1;
----
name text|id integer|m text
ada|2|adaPUT
bo|3|boGET
bo|4|boGET
cy|5|cyHEAD
di|NULL|NULL
ed|NULL|NULL

SELECT name, t.* FROM customer c LEFT JOIN LATERAL (SELECT method, sum(n) FROM calls WHERE customer = c.id GROUP BY 1) t ON true;
----
name text|method text|sum bigint
ada|GET|10
ada|PUT|5
bo|GET|7
cy|HEAD|0
di|NULL|NULL
ed|NULL|NULL

SELECT name, t.* FROM customer c, LATERAL (SELECT count(*) FROM calls WHERE customer = c.id) t;
----
name text|count bigint
ada|2
bo|2
cy|1
di|0
ed|0

SELECT name, twice FROM customer c, LATERAL (SELECT credit * 2 AS twice) t WHERE twice > 10;
----
name text|twice numeric
ada|200.00
bo|41.00
ed|14.50

SELECT v FROM (SELECT x::int AS v FROM (VALUES ('1'), ('a')) t(x) WHERE x <> 'a') s WHERE v > 0;
----
v integer
1

SELECT * FROM (SELECT id FROM calls ORDER BY id LIMIT 3) s WHERE id > 1;
----
id integer
2
3

SELECT * FROM (SELECT method, id, row_number() OVER (PARTITION BY method ORDER BY id) r FROM calls) s WHERE method = 'GET' AND id > 1;
----
method text|id integer|r bigint
GET|3|2
GET|4|3
GET|6|4

SELECT * FROM (SELECT count(*) c FROM calls) s WHERE false;
----
c bigint

SELECT * FROM customer c, (SELECT c.id) s;
----
ERROR 42P01

SELECT * FROM customer c RIGHT JOIN LATERAL (SELECT c.id) s ON true;
----
ERROR 42P10

SELECT * FROM customer JOIN calls USING (name);
----
ERROR 42703

SELECT * FROM customer a, calls b JOIN calls c ON a.id = c.id;
----
ERROR 42P01
