-- Fixture: customers
SELECT * FROM customer;
----
id integer|name text|region text|parent integer|credit numeric(8,2)
1|ada|EU|NULL|100.00
2|bo|EU|1|20.50
3|cy|US|1|NULL
4|di|NULL|2|0.00
5|ed|ASIA|NULL|7.25

SELECT 1, 'a', NULL, true, 1.50, 3000000000, -2147483648, 1e3, 1::text, CASE WHEN true THEN 1 END, coalesce(1, 2), ARRAY[1], nullif(1, 2), greatest(1, 2.5);
----
?column? integer|?column? text|?column? text|?column? boolean|?column? numeric|?column? bigint|?column? integer|?column? numeric|text text|case integer|coalesce integer|array integer[]|nullif integer|greatest numeric
1|a|NULL|t|1.50|3000000000|-2147483648|1000|1|1|1|{1}|1|2.5

SELECT c.*, c.id + 1, public_name.name FROM customer c, customer public_name WHERE c.parent = public_name.id;
----
id integer|name text|region text|parent integer|credit numeric(8,2)|?column? integer|name text
2|bo|EU|1|20.50|3|ada
3|cy|US|1|NULL|4|ada
4|di|NULL|2|0.00|5|bo

SELECT FROM customer;
----
SELECT 5

SELECT name FROM customer ORDER BY credit DESC, id;
----
name text
cy
ada
bo
ed
di

SELECT name, credit FROM customer ORDER BY 2 NULLS FIRST LIMIT 3 OFFSET 1;
----
name text|credit numeric(8,2)
di|0.00
ed|7.25
bo|20.50

SELECT id AS name FROM customer ORDER BY name DESC;
----
name integer
5
4
3
2
1

SELECT id FROM customer ORDER BY region USING >, id LIMIT ALL;
----
id integer
4
3
1
2
5

SELECT id FROM customer ORDER BY id LIMIT NULL OFFSET NULL;
----
id integer
1
2
3
4
5

SELECT id FROM customer ORDER BY id LIMIT 9223372036854775807 OFFSET 3;
----
id integer
4
5

SELECT id FROM customer ORDER BY id LIMIT (SELECT 2);
----
id integer
1
2

SELECT region FROM customer ORDER BY region DESC NULLS LAST OFFSET 1 FETCH FIRST 1 ROW WITH TIES;
----
region text
EU
EU

SELECT DISTINCT region FROM customer ORDER BY region;
----
region text
ASIA
EU
US
NULL

SELECT DISTINCT 'x', method FROM calls;
----
?column? text|method text
x|GET
x|HEAD
x|POST
x|PUT

SELECT DISTINCT ON (customer) customer, method FROM calls ORDER BY customer, day DESC;
----
customer integer|method text
1|PUT
2|GET
3|HEAD
9|POST
NULL|GET

SELECT DISTINCT ON (method, customer) method, customer FROM calls ORDER BY customer, method;
----
method text|customer integer
GET|1
PUT|1
GET|2
HEAD|3
POST|9
GET|NULL

SELECT method, count(*), count(n), sum(n), avg(n), min(day), max(day) FROM calls GROUP BY method;
----
method text|count bigint|count bigint|sum bigint|avg numeric|min date|max date
GET|4|3|19|6.3333333333333333|2013-10-01|2013-11-01
HEAD|1|1|0|0.00000000000000000000|2013-11-03|2013-11-03
POST|1|1|7|7.0000000000000000|2013-11-04|2013-11-04
PUT|1|1|5|5.0000000000000000|2013-10-02|2013-10-02

SELECT lower(method) m, count(*) FROM calls GROUP BY m HAVING sum(n) > 5 ORDER BY count(*) DESC, 1;
----
m text|count bigint
get|4
post|1

SELECT n % 2 + 1, count(*) FROM calls GROUP BY n % 2;
----
?column? integer|count bigint
1|3
2|3
NULL|1

SELECT count(*), sum(n) FROM calls WHERE false;
----
count bigint|sum bigint
0|NULL

SELECT count(*) FROM calls WHERE false GROUP BY method;
----
count bigint

SELECT 1 FROM calls HAVING count(*) > 100;
----
?column? integer

SELECT 1 FROM calls HAVING true;
----
?column? integer
1

SELECT 'all', count(*) FROM calls GROUP BY 1;
----
?column? text|count bigint
all|7

SELECT c.id, c.name, sum(n) FROM customer c JOIN calls ON customer = c.id GROUP BY c.id;
----
id integer|name text|sum bigint
1|ada|15
2|bo|7
3|cy|0

SELECT min(id), max(id) FROM calls;
----
min integer|max integer
1|7

SELECT min(id), max(id) FROM calls WHERE method = 'GET';
----
min integer|max integer
1|6

SELECT count(DISTINCT method), string_agg(DISTINCT method, ','), array_agg(n ORDER BY id DESC), sum(n) FILTER (WHERE n > 5) FROM calls;
----
count bigint|string_agg text|array_agg integer[]|sum bigint
4|GET,HEAD,POST,PUT|{7,2,0,NULL,7,5,10}|24

SELECT unnest(ARRAY[method, 'any']) AS m, count(*) FROM calls GROUP BY 1;
----
m text|count bigint
GET|4
HEAD|1
POST|1
PUT|1
any|7

SELECT id, generate_series(1, id), generate_series(1, generate_series(1, 2)) FROM customer WHERE id < 3;
----
id integer|generate_series integer|generate_series integer
1|1|1
1|NULL|1
1|NULL|2
2|1|1
2|2|1
2|2|2

SELECT * FROM generate_series(1, 2) g, unnest(ARRAY['a', 'b'], ARRAY[1]) WITH ORDINALITY;
----
g integer|unnest text|unnest integer|ordinality bigint
1|a|1|1
1|b|NULL|2
2|a|1|1
2|b|NULL|2

SELECT * FROM lower('A'), string_to_array('a,b', ',') parts;
----
lower text|parts text[]
a|{a,b}

SELECT id, word FROM customer, unnest(string_to_array(name, NULL)) AS w(word) WHERE id < 3;
----
id integer|word text
1|a
1|a
1|d
2|b
2|o

SELECT id, g FROM customer LEFT JOIN generate_series(1, parent) g ON true;
----
id integer|g integer
1|NULL
2|1
3|1
4|1
4|2
5|NULL

VALUES (1, 'a'), (2.5, NULL) ORDER BY 1 DESC;
----
column1 numeric|column2 text
2.5|NULL
1|a

SELECT * FROM (VALUES (1, 2)) v(a);
----
a integer|column2 integer
1|2

TABLE customer ORDER BY id LIMIT 1;
----
id integer|name text|region text|parent integer|credit numeric(8,2)
1|ada|EU|NULL|100.00

SELECT c::text, row_to_json(c) FROM customer c WHERE id = 2;
----
c text|row_to_json json
(2,bo,EU,1,20.50)|{"id":2,"name":"bo","region":"EU","parent":1,"credit":20.50}

-- Expressions.
SELECT id FROM calls WHERE n IN (7, 0, NULL);
----
id integer
3
5
7

SELECT id FROM calls WHERE n NOT IN (7, NULL);
----
id integer

SELECT id FROM calls WHERE id IN (1.0, 2.5, '3');
----
id integer
1
3

SELECT id FROM calls WHERE (customer, method) IN ((1, 'GET'), (2, 'GET'));
----
id integer
1
3
4

SELECT id FROM calls WHERE (customer, n) > (1, 5);
----
id integer
1
3
4
5
7

SELECT id FROM calls WHERE (customer, n) IS NOT NULL AND (customer, n) IS DISTINCT FROM (1, 5);
----
id integer
1
3
5
7

SELECT id FROM calls WHERE n BETWEEN SYMMETRIC 7 AND 2 AND day NOT BETWEEN '2013-11-01' AND '2013-12-01';
----
id integer
2
3

SELECT id FROM calls WHERE method = ANY ('{PUT,HEAD}') OR n > ALL (ARRAY[7, 8]);
----
id integer
1
2
5

SELECT id, (n > 5) IS TRUE, (n > 5) IS NOT FALSE, (n > 5) IS UNKNOWN FROM calls;
----
id integer|?column? boolean|?column? boolean|?column? boolean
1|t|t|f
2|f|f|f
3|t|t|f
4|f|t|t
5|f|f|f
6|f|f|f
7|t|t|f

SELECT id FROM calls WHERE method LIKE 'P%' AND method NOT ILIKE '%t' OR method SIMILAR TO '(H|X)%';
----
id integer
5

SELECT id, CASE method WHEN 'GET' THEN 1 WHEN 'PUT' THEN 2.5 END, CASE WHEN n > 0 THEN 10 / n ELSE -1 END FROM calls;
----
id integer|case numeric|case integer
1|1|1
2|2.5|2
3|1|1
4|1|-1
5|NULL|-1
6|1|5
7|NULL|1

SELECT count(*) FROM generate_series(1, 300) WHERE CASE (random() < 0.5) WHEN true THEN true WHEN false THEN true END;
----
count bigint
300

SELECT nullif(1, 2::int8), nullif(1, 2.5), nullif('a'::varchar, 'a'), 'abc'::varchar(2), 1.005::numeric(4,2), interval '1' day, date '2013-10-01';
----
nullif integer|nullif numeric|nullif text|varchar character varying(2)|numeric numeric(4,2)|interval interval day|date date
1|1|NULL|ab|1.01|1 day|2013-10-01

SELECT (ARRAY[1, 2, 3])[2], (ARRAY[1, 2, 3])[2:], (ARRAY[[1, 2], [3, 4]])[2][1], ARRAY[]::int[], ('{"a": [5]}'::jsonb)['a'][0];
----
array integer|array integer[]|array integer|array integer[]|jsonb jsonb
2|{2,3}|3|{}|5

SELECT current_date = now()::date, make_interval(days => 2, secs => 1.5), 'b' COLLATE "C" < 'a';
----
?column? boolean|make_interval interval|?column? boolean
t|2 days 00:00:01.5|f

SELECT 1 FROM (SELECT 1 / 0) s;
----
?column? integer
1

-- Errors.
SELECT 1 / 0 FROM calls WHERE false;
----
ERROR 22012

SELECT nothing FROM calls;
----
ERROR 42703

SELECT * FROM nothing;
----
ERROR 42P01

SELECT x.id FROM calls;
----
ERROR 42P01

SELECT id FROM calls, customer;
----
ERROR 42702

SELECT 1 FROM calls, calls;
----
ERROR 42712

SELECT method, n FROM calls GROUP BY method;
----
ERROR 42803

SELECT id FROM calls WHERE sum(n) > 1;
----
ERROR 42803

SELECT sum(sum(n)) FROM calls;
----
ERROR 42803

SELECT sum(n) FROM calls GROUP BY 1;
----
ERROR 42803

SELECT DISTINCT method FROM calls ORDER BY n;
----
ERROR 42P10

SELECT DISTINCT ON (method) n FROM calls ORDER BY n;
----
ERROR 42P10

SELECT id FROM calls ORDER BY 2;
----
ERROR 42P10

SELECT id FROM calls ORDER BY 'a';
----
ERROR 42601

SELECT id, n AS id FROM calls ORDER BY id;
----
ERROR 42702

SELECT id FROM calls LIMIT -1;
----
ERROR 2201W

SELECT id FROM calls LIMIT id;
----
ERROR 42P10

SELECT id FROM calls WHERE n;
----
ERROR 42804

SELECT id FROM calls WHERE n = 'x';
----
ERROR 22P02

SELECT id FROM calls WHERE method = 1;
----
ERROR 42883

SELECT CASE WHEN true THEN 1 ELSE day END FROM calls;
----
ERROR 42804

SELECT day::int FROM calls;
----
ERROR 42846

SELECT no_such(1);
----
ERROR 42883

SELECT 1::no_such;
----
ERROR 42704

SELECT lower(DISTINCT 'a');
----
ERROR 42809

SELECT '{}'::json ORDER BY 1;
----
ERROR 42883

SELECT 1 WHERE generate_series(1, 2) = 1;
----
ERROR 0A000

SELECT *;
----
ERROR 42601

SELECT $1;
----
ERROR 42P02

SELECT ARRAY[];
----
ERROR 42P18

VALUES (1), (1, 2);
----
ERROR 42601

SELEC 1;
----
ERROR 42601
