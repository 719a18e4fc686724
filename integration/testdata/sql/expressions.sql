CREATE TABLE n (k int PRIMARY KEY, small int2, big int8, r float4, x numeric(6,2), c char(3), v varchar(3));
----
CREATE TABLE

INSERT INTO n VALUES (0, 0, 0, 0, 0, 'a', 'a '), (1, 32767, 9223372036854775807, 0.1, 0.105, 'ab ', 'abc  '), (2, NULL, NULL, 'NaN', NULL, NULL, NULL);
----
INSERT 0 3

-- Operands of different types.
SELECT small + k AS a, big - k AS b, r + k AS c, r * r AS d, x * k AS e, x + r AS f, k ^ 2 AS g, x ^ 2 AS h FROM n;
----
a integer|b bigint|c double precision|d real|e numeric|f double precision|g double precision|h numeric
0|0|0|0|0.00|0|0|0.0000000000000000
32768|9223372036854775806|1.1000000014901161|0.010000001|0.11|0.2100000014901161|1|0.0121000000000000
NULL|NULL|NaN|NaN|NULL|NULL|4|NULL

SELECT k, r = 0.1 AS a, r = '0.1' AS b, small < 100000 AS c, big = 9223372036854775807.0 AS d, c = v AS e, c = v::text AS f FROM n;
----
k integer|a boolean|b boolean|c boolean|d boolean|e boolean|f boolean
0|f|f|t|f|t|f
1|f|t|t|t|f|f
2|f|f|NULL|NULL|NULL|NULL

SELECT 16777217 = 16777216::float4 AS a, 9007199254740993 = 9007199254740992::float8 AS b, date '2024-01-01' < timestamp '2024-01-01 00:00:01' AS c;
----
a boolean|b boolean|c boolean
f|t|t

-- Overflow is an error, but only in the rows that are reached.
SELECT small + small FROM n;
----
ERROR 22003

SELECT big + k FROM n;
----
ERROR 22003

SELECT big * -2 FROM n;
----
ERROR 22003

SELECT (-2147483648)::int4 / -k FROM n WHERE k = 1;
----
ERROR 22003

SELECT k, CASE WHEN k <> 0 THEN 6 / k END AS a, k = 0 OR 6 / k > 3 AS b, coalesce(k, 1 / k) AS c FROM n;
----
k integer|a integer|b boolean|c integer
0|NULL|t|0
1|6|t|1
2|3|f|2

SELECT CASE WHEN k > 5 THEN 1 / 0 END FROM n;
----
ERROR 22012

SELECT CASE WHEN k > 5 THEN (SELECT k FROM n) END AS a, CASE WHEN k > 5 THEN current_setting('no.such') END AS b FROM n;
----
a integer|b text
NULL|NULL
NULL|NULL
NULL|NULL

-- Lengths: a cast cuts, and an assignment refuses.
SELECT 'abcd'::varchar(3) AS a, 'é'::char(3) || '|' AS b, 12345::char(2) AS c, ARRAY['abc']::varchar(2)[] AS d;
----
a character varying(3)|b text|c character(2)|d character varying(2)[]
abc|é||12|{ab}

INSERT INTO n (k, v) VALUES (3, 'abcd');
----
ERROR 22001

INSERT INTO n (k, c) VALUES (3, 1234);
----
ERROR 22001

INSERT INTO n (k, x) VALUES (3, 10000);
----
ERROR 22003

SELECT date(timestamp '2024-01-02 03:04') AS a, text(inet '10.0.0.1') AS b, int4('12') AS c, float8(1.5) AS d;
----
a date|b text|c integer|d double precision
2024-01-02|10.0.0.1/32|12|1.5

-- Nulls in lists.
SELECT k, small IN (0, NULL) AS a, small NOT IN (1, 2, 3, 4, 5, NULL) AS b, r IN (0, 1, 2, 3, 4, 'NaN') AS c, x IN (0.110, 1, 2, 3, 4) AS d, c IN ('a', 'b', 'c', 'd', 'e') AS e FROM n;
----
k integer|a boolean|b boolean|c boolean|d boolean|e boolean
0|t|NULL|t|f|t
1|NULL|NULL|f|t|f
2|NULL|NULL|t|NULL|NULL

SELECT k, small = ANY ('{}') AS a, small <> ALL ('{}') AS b, k < ALL (ARRAY[2, small]) AS c, v LIKE ANY (ARRAY['x%', '%c']) AS d, k = ANY (NULL::int[]) AS e FROM n;
----
k integer|a boolean|b boolean|c boolean|d boolean|e boolean
0|f|t|f|f|NULL
1|f|t|t|t|NULL
2|f|t|f|NULL|NULL

SELECT k, greatest(k, small, NULL) AS a, least(r, 1) AS b, nullif(k, 1) AS c, num_nulls(small, r) AS d FROM n;
----
k integer|a integer|b real|c integer|d integer
0|0|0|0|0
1|32767|0.1|NULL|0
2|2|1|2|1

-- Resolution.
SELECT '1' + '2';
----
ERROR 42725

SELECT 1 || 2;
----
ERROR 42883

SELECT length(1);
----
ERROR 42883

SELECT '1'::json = '1'::json;
----
ERROR 42883

SELECT cardinality('{}');
----
ERROR 42804

SELECT coalesce(1, 'a'::text);
----
ERROR 42804

SELECT sum(small) AS a, sum(big) AS b, sum(r) AS c, avg(x) AS d, min(c) AS e, max(v) AS f, max(r) AS g, stddev(big) AS h FROM n;
----
a bigint|b numeric|c real|d numeric|e character|f text|g real|h numeric
32767|9223372036854775807|NaN|0.05500000000000000000|a  |abc|NaN|6521908912666391105

SELECT sum(k) AS a, count(k) AS b, array_agg(k) AS c, string_agg(v, ',') AS d, corr(k, k) AS e, mode() WITHIN GROUP (ORDER BY k) AS f FROM n WHERE k < 0;
----
a bigint|b bigint|c integer[]|d text|e double precision|f integer
NULL|0|NULL|NULL|NULL|NULL

SELECT width_bucket(i, 0.0, 10, 5) AS a, width_bucket(i::float8, 10, 0, 5) AS b FROM generate_series(-2, 12, 2) AS i;
----
a integer|b integer
0|6
1|6
2|5
3|4
4|3
5|2
6|0
6|1

SELECT width_bucket(1, 2, 2, 5);
----
ERROR 2201G

SELECT width_bucket('NaN'::float8, 0, 1, 5);
----
ERROR 2201G

SELECT generate_series(9223372036854775806, 9223372036854775807) AS a, generate_series(0.1, 0.35, 0.10) AS b;
----
a bigint|b numeric
9223372036854775806|0.1
9223372036854775807|0.20
NULL|0.30

SELECT generate_series(1, 2, 0);
----
ERROR 22023

-- Arrays.
SELECT a[2][1] AS a, a[1] AS b, a[2:][:1] AS c, a[3:4] AS d, a[1:1] AS e, a[NULL:1] AS f FROM (SELECT ARRAY[[1, 2], [3, 4]] AS a) AS t;
----
a integer|b integer|c integer[]|d integer[]|e integer[]|f integer[]
3|NULL|{{3}}|{}|{{1,2}}|NULL

SELECT ARRAY[1] || 2.5 AS a, ARRAY[1] || '{2}' AS b, ARRAY[1] || NULL AS c, ARRAY[[1, 2]] || ARRAY[3, 4] AS d, 0 || '[5:5]={1}'::int[] AS e;
----
a numeric[]|b integer[]|c integer[]|d integer[]|e integer[]
{1,2.5}|{1,2}|{1}|{{1,2},{3,4}}|[5:6]={0,1}

SELECT ARRAY[ARRAY[1], ARRAY[1, 2]];
----
ERROR 2202E

SELECT array_agg(i) @> array_agg(41 - i) AS a, array_agg(i) && array_agg(-i) AS b, array_agg(i) <@ array_agg(i + 1) AS c FROM generate_series(1, 40) AS i;
----
a boolean|b boolean|c boolean
t|f|f
