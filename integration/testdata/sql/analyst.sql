-- What an analyst writes in a day, where the binder has a part in it.
CREATE TABLE customers (id int PRIMARY KEY, name text, plan char(5), joined date, props jsonb, tags text[]);
----
CREATE TABLE

CREATE TABLE calls (id int PRIMARY KEY, customer int, at timestamptz, ms int, cost numeric(8,2), share real, path varchar(20));
----
CREATE TABLE

INSERT INTO customers VALUES (1, 'a', 'free', '2024-01-05', '{"seats": 3, "region": "eu"}', '{x,y}'), (2, 'b', 'paid', '2024-02-01', '{"seats": 10}', '{y}'), (3, 'c', NULL, NULL, NULL, NULL);
----
INSERT 0 3

INSERT INTO calls VALUES (1, 1, '2024-03-01 10:00', 30, 1.50, 0.1, '/a/b'), (2, 1, '2024-03-01 11:30', 10, 0.25, 0.2, '/a'), (3, 2, '2024-03-03 09:00', 10, NULL, 0.5, '/c'), (4, NULL, '2024-03-04 00:00', NULL, 4.00, NULL, NULL), (5, 1, '2024-03-04 08:00', 70, 2.00, 0.1, '/a');
----
INSERT 0 5

-- Whole rows, and the fields of records.
SELECT c.id, k::text, k IS NULL, k IS NOT NULL, to_jsonb(k) -> 'ms' FROM customers c LEFT JOIN calls k ON k.customer = c.id;
----
id integer|k text|?column? boolean|?column? boolean|?column? jsonb
1|(1,1,"2024-03-01 10:00:00+00",30,1.50,0.1,/a/b)|f|t|30
1|(2,1,"2024-03-01 11:30:00+00",10,0.25,0.2,/a)|f|t|10
1|(5,1,"2024-03-04 08:00:00+00",70,2.00,0.1,/a)|f|t|70
2|(3,2,"2024-03-03 09:00:00+00",10,,0.5,/c)|f|f|10
3|NULL|t|f|NULL

SELECT c.id, count(k), count(k.*), jsonb_agg(k) FILTER (WHERE k.id IS NULL) FROM customers c LEFT JOIN calls k ON k.customer = c.id GROUP BY 1;
----
id integer|count bigint|count bigint|jsonb_agg jsonb
1|3|3|NULL
2|1|1|NULL
3|0|0|[null]

SELECT a, b, row_to_json(b) FROM (VALUES (1), (NULL)) a (x) FULL JOIN (VALUES (1), (NULL)) b (x) ON a.x = b.x;
----
a record|b record|row_to_json json
()|NULL|NULL
(1)|(1)|{"x":1}
NULL|()|{"x":null}

SELECT a, b, c FROM (VALUES (1), (2), (3)) a (x) LEFT JOIN ((VALUES (1), (2)) b (x) LEFT JOIN (VALUES (1)) c (x) USING (x)) ON b.x = a.x;
----
a record|b record|c record
(1)|(1)|(1)
(2)|(2)|NULL
(3)|NULL|NULL

SELECT c.id, l FROM customers c LEFT JOIN LATERAL (SELECT ms FROM calls WHERE customer = c.id ORDER BY at DESC LIMIT 1) l ON true;
----
id integer|l record
1|(70)
2|(10)
3|NULL

SELECT c.id, (k).ms, (SELECT k::text IS NULL) FROM customers c LEFT JOIN calls k ON k.customer = c.id;
----
id integer|ms integer|?column? boolean
1|10|f
1|30|f
1|70|f
2|10|f
3|NULL|t

SELECT to_jsonb(k) ->> 'ms', count(*) FROM customers c LEFT JOIN calls k ON k.customer = c.id GROUP BY k.id;
----
?column? text|count bigint
10|1
10|1
30|1
70|1
NULL|1

SELECT id, (jsonb_each(props)).* FROM customers;
----
id integer|key text|value jsonb
1|region|"eu"
1|seats|3
2|seats|10

SELECT id, (jsonb_each_text(props)).key FROM customers;
----
id integer|key text
1|region
1|seats
2|seats

SELECT (e).key, (e).value FROM (SELECT jsonb_each(props) AS e FROM customers) s;
----
key text|value jsonb
region|"eu"
seats|10
seats|3

SELECT (e).nothing FROM (SELECT jsonb_each(props) AS e FROM customers) s;
----
ERROR 42703

SELECT customer, (array_agg(k ORDER BY at DESC))[1].ms FROM calls k GROUP BY 1;
----
customer integer|ms integer
1|70
2|10
NULL|NULL

SELECT (last).* FROM (SELECT (SELECT k FROM calls k WHERE customer = c.id ORDER BY at DESC LIMIT 1) AS last FROM customers c) s;
----
id integer|customer integer|at timestamp with time zone|ms integer|cost numeric(8,2)|share real|path character varying(20)
3|2|2024-03-03 09:00:00+00|10|NULL|0.5|/c
5|1|2024-03-04 08:00:00+00|70|2.00|0.1|/a
NULL|NULL|NULL|NULL|NULL|NULL|NULL

SELECT id, (lag(k) OVER (ORDER BY id)).ms FROM calls k;
----
id integer|ms integer
1|NULL
2|30
3|10
4|10
5|NULL

SELECT (r).f2, r IS NULL, r IS NOT NULL FROM (SELECT ROW(ms, customer) AS r FROM calls) s;
----
f2 integer|?column? boolean|?column? boolean
1|f|t
1|f|t
1|f|t
2|f|t
NULL|t|f

SELECT (id).* FROM calls;
----
ERROR 42809

SELECT id FROM calls k WHERE k IN (SELECT j FROM calls j WHERE ms = 10);
----
id integer
2
3

SELECT count(DISTINCT (customer, ms)), count(DISTINCT k) FROM calls k;
----
count bigint|count bigint
5|5

SELECT json_agg(s) FROM (SELECT id, name FROM customers ORDER BY id) s;
----
json_agg json
[{"id":1,"name":"a"}, 
 {"id":2,"name":"b"}, 
 {"id":3,"name":"c"}]

SELECT * FROM jsonb_to_recordset('[{"a": 1, "b": "x", "c": {"d": 1}}, {"a": null, "c": null, "e": 2}]') AS x (a int, b text, c jsonb);
----
a integer|b text|c jsonb
1|x|{"d": 1}
NULL|NULL|NULL

SELECT id, p.* FROM customers, jsonb_to_record(props) AS p (seats numeric(4,1), region text);
----
id integer|seats numeric(4,1)|region text
1|3.0|eu
2|10.0|NULL
3|NULL|NULL

SELECT * FROM json_to_record('{"a": "2024-01-01", "b": [1, 2]}') AS x (a date, b json);
----
a date|b json
2024-01-01|[1, 2]

SELECT * FROM jsonb_to_record('[1]') AS x (a int);
----
ERROR 22023

SELECT * FROM jsonb_to_recordset('[1]') AS x (a int);
----
ERROR 22023

SELECT * FROM jsonb_to_record('{"a": 1}');
----
ERROR 42601

-- Subqueries that run for each row.
SELECT id, (SELECT ms FROM calls WHERE customer = c.id ORDER BY at DESC LIMIT 1) FROM customers c;
----
id integer|ms integer
1|70
2|10
3|NULL

SELECT id, (SELECT id FROM calls WHERE customer = c.id ORDER BY id DESC LIMIT 1) FROM customers c;
----
id integer|id integer
1|5
2|3
3|NULL

SELECT id, (SELECT sum(ms) FROM calls j WHERE j.at <= k.at) FROM calls k;
----
id integer|sum bigint
1|30
2|40
3|50
4|50
5|120

SELECT id, (SELECT sum(ms * c.id) FROM calls) FROM customers c;
----
id integer|sum bigint
1|120
2|240
3|360

SELECT id, (SELECT max(id) FROM calls WHERE ms > c.id * 20) FROM customers c;
----
id integer|max integer
1|5
2|5
3|5

SELECT id, (SELECT count(*) FROM calls WHERE customer = c.id AND ms <> 10 AND 100 / (ms - 10) > 0 LIMIT 1) FROM customers c;
----
id integer|count bigint
1|2
2|0
3|0

SELECT c.id, l.* FROM customers c, LATERAL (SELECT count(*), max(at) FROM calls WHERE customer = c.id) l;
----
id integer|count bigint|max timestamp with time zone
1|3|2024-03-04 08:00:00+00
2|1|2024-03-03 09:00:00+00
3|0|NULL

SELECT id FROM customers c WHERE EXISTS (SELECT 1 FROM calls WHERE customer = c.id LIMIT 1);
----
id integer
1
2

WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r JOIN calls ON ms = n AND id < 0) SELECT * FROM r;
----
n integer
1

-- A subquery that is written twice is the same value.
SELECT CASE WHEN customer IN (SELECT id FROM customers WHERE plan = 'paid') THEN 'paid' END, count(*) FROM calls
GROUP BY CASE WHEN customer IN (SELECT id FROM customers WHERE plan = 'paid') THEN 'paid' END;
----
case text|count bigint
NULL|4
paid|1

SELECT DISTINCT (SELECT name FROM customers WHERE id = customer) FROM calls ORDER BY (SELECT name FROM customers WHERE id = customer);
----
name text
a
b
NULL

SELECT upper((SELECT name FROM customers WHERE id = customer)), count(*) FROM calls GROUP BY (SELECT name FROM customers WHERE id = customer);
----
upper text|count bigint
A|3
B|1
NULL|1

-- Ordered sets.
SELECT mode() WITHIN GROUP (ORDER BY NULL), percentile_cont(0.5) WITHIN GROUP (ORDER BY NULL) FROM calls;
----
ERROR 42804

SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY NULL) FROM calls;
----
percentile_cont double precision
NULL

SELECT percentile_cont(ARRAY[0.5, 0.9]) WITHIN GROUP (ORDER BY cost DESC), percentile_disc(0.5) WITHIN GROUP (ORDER BY path) FROM calls;
----
percentile_cont double precision[]|percentile_disc character varying
{1.75,0.6249999999999998}|/a

SELECT rank(30) WITHIN GROUP (ORDER BY ms), dense_rank(30) WITHIN GROUP (ORDER BY ms), percent_rank(30) WITHIN GROUP (ORDER BY ms), cume_dist(30) WITHIN GROUP (ORDER BY ms) FROM calls;
----
rank bigint|dense_rank bigint|percent_rank double precision|cume_dist double precision
3|2|0.4|0.6666666666666666

SELECT customer, rank(10, '/b') WITHIN GROUP (ORDER BY ms DESC, path), dense_rank(NULL) WITHIN GROUP (ORDER BY ms), cume_dist(customer * 10.5) WITHIN GROUP (ORDER BY ms NULLS FIRST) FILTER (WHERE id > 1) FROM calls GROUP BY 1;
----
customer integer|rank bigint|dense_rank bigint|cume_dist double precision
1|4|4|0.6666666666666666
2|1|2|1
NULL|2|1|1

SELECT rank(1) WITHIN GROUP (ORDER BY ms), percent_rank(1) WITHIN GROUP (ORDER BY ms), cume_dist(1) WITHIN GROUP (ORDER BY ms) FROM calls WHERE false;
----
rank bigint|percent_rank double precision|cume_dist double precision
1|0|1

SELECT rank(id) WITHIN GROUP (ORDER BY ms) FROM calls;
----
ERROR 42803

SELECT rank(1, 2) WITHIN GROUP (ORDER BY ms) FROM calls;
----
ERROR 42883

-- Samples.
SELECT count(*) FROM calls TABLESAMPLE BERNOULLI (100) WHERE ms > 10;
----
count bigint
2

SELECT count(*) FROM calls k TABLESAMPLE SYSTEM (0);
----
count bigint
0

SELECT count(*) FROM calls TABLESAMPLE SYSTEM (101);
----
ERROR 2202H

SELECT count(*) FROM calls TABLESAMPLE SYSTEM (NULL);
----
ERROR 2202H

SELECT count(*) FROM calls TABLESAMPLE other (1);
----
ERROR 42704

-- The rest of the day.
SELECT concat_ws('-', VARIADIC ARRAY['a', name]), jsonb_extract_path_text(props, VARIADIC ARRAY['region']) FROM customers;
----
concat_ws text|jsonb_extract_path_text text
a-a|eu
a-b|NULL
a-c|NULL

SELECT d::date, count(k.id) FROM generate_series('2024-03-01'::timestamptz, '2024-03-04', '1 day') d LEFT JOIN calls k ON date_trunc('day', at) = d GROUP BY 1 ORDER BY 1;
----
d date|count bigint
2024-03-01|2
2024-03-02|0
2024-03-03|1
2024-03-04|2

SELECT date(at), text(ms), int4(cost), float8(ms), "numeric"(ms) FROM calls;
----
date date|text text|int4 integer|float8 double precision|numeric numeric
2024-03-01|10|0|10|10
2024-03-01|30|2|30|30
2024-03-03|10|NULL|10|10
2024-03-04|70|2|70|70
2024-03-04|NULL|4|NULL|NULL

SELECT at AT TIME ZONE 'Asia/Tokyo', at::time, extract(epoch FROM at - lag(at) OVER (ORDER BY at)) FROM calls;
----
timezone timestamp without time zone|at time without time zone|extract numeric
2024-03-01 19:00:00|10:00:00|NULL
2024-03-01 20:30:00|11:30:00|5400.000000
2024-03-03 18:00:00|09:00:00|163800.000000
2024-03-04 09:00:00|00:00:00|54000.000000
2024-03-04 17:00:00|08:00:00|28800.000000

SELECT id, sum(cost) OVER (ORDER BY at RANGE BETWEEN '1 day' PRECEDING AND CURRENT ROW), round(100.0 * ms / sum(ms) OVER (), 1) FROM calls;
----
id integer|sum numeric|round numeric
1|1.50|25.0
2|1.75|8.3
3|NULL|8.3
4|4.00|NULL
5|6.00|58.3

SELECT customer, sum(sum(cost)) OVER (ORDER BY customer), rank() OVER (ORDER BY count(*) DESC) FROM calls GROUP BY 1;
----
customer integer|sum numeric|rank bigint
1|3.75|1
2|3.75|2
NULL|7.75|2

SELECT id FROM calls WHERE share IN (0.1, 0.2);
----
id integer
1
2
5

SELECT id FROM calls WHERE share IN (cost, 0.1);
----
id integer

SELECT id FROM calls WHERE share = 0.1;
----
id integer

SELECT id FROM customers WHERE plan IN ('free', name) OR plan = ANY (ARRAY['paid']) OR plan LIKE 'x%';
----
id integer
1
2

SELECT id FROM calls WHERE path LIKE ANY (ARRAY['/a/%', '/c']) AND path NOT SIMILAR TO '%z' AND path NOT ILIKE ALL ('{x,y}');
----
id integer
1
3

SELECT id FROM customers WHERE id = ANY ((SELECT array_agg(customer) FROM calls)::int[]) AND 'y' = ANY (tags);
----
id integer
1
2

SELECT id FROM calls WHERE (customer, ms) IN (VALUES (1, 10), (2, 10)) OR (customer, at) = (SELECT 1, max(at) FROM calls);
----
id integer
2
3
5

SELECT unnest(tags) AS tag, count(*) FROM customers GROUP BY tag ORDER BY 2 DESC, 1;
----
tag text|count bigint
y|2
x|1

SELECT DISTINCT unnest(tags) FROM customers ORDER BY 1;
----
unnest text
x
y

SELECT t, n FROM customers, unnest(tags) WITH ORDINALITY u (t, n) WHERE n = 1;
----
t text|n bigint
x|1
y|1

SELECT e, e.e, to_jsonb(e) FROM unnest(ARRAY[1]) e;
----
e integer|e integer|to_jsonb jsonb
1|1|1

SELECT e ->> 'a', e.value FROM jsonb_array_elements('[{"a": 1}]') e;
----
?column? text|value jsonb
1|{"a": 1}

SELECT e, e::int + 1 FROM jsonb_array_elements_text('[1]') e;
----
e text|?column? integer
1|2

SELECT e FROM jsonb_each('{"a": 1}') e;
----
e record
(a,1)

SELECT g, g + 1 FROM generate_series(1, 2) g (n);
----
g integer|?column? integer
1|2
2|3

SELECT m[1] FROM calls, regexp_matches(path, '/(\w)', 'g') m;
----
m text
a
a
a
b
c

SELECT parts[2] FROM calls, string_to_array(path, '/') parts;
----
parts text
NULL
a
a
a
c

SELECT coalesce(name, 'all'), sum(cost) FROM customers c JOIN calls ON customer = c.id GROUP BY ROLLUP (name) ORDER BY name NULLS LAST;
----
coalesce text|sum numeric
a|3.75
b|NULL
all|3.75

SELECT at::date AS day, ms / 20 AS bucket, count(*) FROM calls GROUP BY ROLLUP (1, 2) HAVING grouping(at::date) = 0;
----
day date|bucket integer|count bigint
2024-03-01|0|1
2024-03-01|1|1
2024-03-01|NULL|2
2024-03-03|0|1
2024-03-03|NULL|1
2024-03-04|3|1
2024-03-04|NULL|1
2024-03-04|NULL|2

SELECT 'all' AS scope, count(*) FROM calls GROUP BY 1;
----
scope text|count bigint
all|5

SELECT c.*, count(k.id) FROM customers c LEFT JOIN calls k ON customer = c.id GROUP BY c.id;
----
id integer|name text|plan character(5)|joined date|props jsonb|tags text[]|count bigint
1|a|free |2024-01-05|{"seats": 3, "region": "eu"}|{x,y}|3
2|b|paid |2024-02-01|{"seats": 10}|{y}|1
3|c|NULL|NULL|NULL|NULL|0

SELECT id, name, count(*) FROM customers JOIN calls USING (id) GROUP BY id;
----
id integer|name text|count bigint
1|a|1
2|b|1
3|c|1

SELECT (at, interval '2 hours') OVERLAPS (timestamptz '2024-03-01 11:00', interval '1 hour') FROM calls;
----
overlaps boolean
f
f
f
t
t

SELECT trim(BOTH '/' FROM path), substring(path FROM '\w$'), position('b' IN path), overlay(path PLACING 'z' FROM 2) FROM calls;
----
btrim text|substring text|position integer|overlay text
NULL|NULL|NULL|NULL
a/b|b|4|/z/b
a|a|0|/z
a|a|0|/z
c|c|0|/z

SELECT nullif(path, '/a'), nullif(cost, 4), coalesce(path, 'none'), CASE WHEN ms > 10 THEN cost END, greatest(cost, ms) FROM calls;
----
nullif text|nullif numeric(8,2)|coalesce character varying|case numeric|greatest numeric
/a/b|1.50|/a/b|1.50|30
/c|NULL|/c|NULL|10
NULL|0.25|/a|NULL|10
NULL|2.00|/a|2.00|70
NULL|NULL|none|NULL|4.00

SELECT NULL IS DISTINCT FROM props, ROW(1, 2) IS DISTINCT FROM ROW(1, NULL) FROM customers;
----
?column? boolean|?column? boolean
f|t
t|t
t|t

SELECT k.id FROM calls k ORDER BY k.ms + k.id DESC LIMIT ALL OFFSET (SELECT count(*) FROM customers);
----
id integer
3
2

TABLE customers ORDER BY id LIMIT 1;
----
id integer|name text|plan character(5)|joined date|props jsonb|tags text[]
1|a|free |2024-01-05|{"seats": 3, "region": "eu"}|{x,y}

SELECT FROM customers;
----
SELECT 3

SELECT max(x) OVER (ORDER BY x RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING) FROM (VALUES (9223372036854775807), (-9223372036854775808)) v (x);
----
max bigint
-9223372036854775808
9223372036854775807

WITH RECURSIVE r (n, seen) AS (SELECT 1, ARRAY[1] UNION ALL SELECT n % 3 + 1, seen || n % 3 + 1 FROM r WHERE n % 3 + 1 <> ALL (seen)) SELECT * FROM r;
----
n integer|seen integer[]
1|{1}
2|{1,2}
3|{1,2,3}

WITH RECURSIVE r AS (SELECT min(ms) AS ms FROM calls UNION ALL SELECT (SELECT min(ms) FROM calls WHERE ms > r.ms) FROM r WHERE ms IS NOT NULL) SELECT * FROM r;
----
ms integer
10
30
70
NULL

WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT * FROM r LIMIT 3;
----
n integer
1
2
3

-- What is not needed is not computed.
SELECT id FROM (SELECT id, (SELECT ms FROM calls WHERE customer = c.id) FROM customers c) s;
----
id integer
1
2
3

SELECT id, (SELECT ms FROM calls WHERE customer = c.id) FROM customers c ORDER BY name DESC LIMIT 2;
----
id integer|ms integer
3|NULL
2|10

CREATE SEQUENCE places;
----
CREATE SEQUENCE

SELECT id, nextval('places') FROM calls ORDER BY at DESC;
----
id integer|nextval bigint
5|1
4|2
3|3
2|4
1|5

-- The array of ANY or ALL is no pattern or network for a key range.
CREATE TABLE hosts (name text PRIMARY KEY, ip inet);
----
CREATE TABLE

INSERT INTO hosts VALUES ('ab', '10.0.0.1'), ('b', '10.1.0.1'), ('c', '192.168.0.1'), ('d', NULL);
----
INSERT 0 4

SELECT name FROM hosts WHERE name LIKE ANY ('{a%,c}');
----
name text
ab
c

SELECT name FROM hosts WHERE name NOT LIKE ALL ('{a%,c}');
----
name text
b
d

SELECT name FROM hosts WHERE name ^@ ANY ('{a,c}') OR name ~ ANY ('{^b}');
----
name text
ab
b
c

SELECT name FROM hosts WHERE ip <<= ANY ('{10.0.0.0/16,192.168.0.0/16}');
----
name text
ab
c

SELECT name FROM hosts WHERE name > ALL ('{a,b}') AND NOT name = ALL ('{c}');
----
name text
d
