CREATE TABLE w (id int PRIMARY KEY, p text, k int, v int, at timestamp);
----
CREATE TABLE

INSERT INTO w VALUES (1, 'a', 1, 10, '2024-01-01'), (2, 'a', 1, NULL, '2024-01-01 12:00'), (3, 'a', 2, 30, '2024-01-02'), (4, 'a', 5, 0, '2024-01-31'), (5, 'a', NULL, 50, NULL), (6, 'a', NULL, 60, '2024-03-01'), (7, 'b', 3, 70, '2024-01-01'), (8, NULL, 3, 80, 'infinity'), (9, NULL, 4, 90, '-infinity');
----
INSERT 0 9

SELECT id, rank() OVER x, dense_rank() OVER x, percent_rank() OVER x, cume_dist() OVER x FROM w WINDOW x AS (PARTITION BY p ORDER BY k);
----
id integer|rank bigint|dense_rank bigint|percent_rank double precision|cume_dist double precision
1|1|1|0|0.3333333333333333
2|1|1|0|0.3333333333333333
3|3|2|0.4|0.5
4|4|3|0.6|0.6666666666666666
5|5|4|0.8|1
6|5|4|0.8|1
7|1|1|0|1
8|1|1|0|0.5
9|2|2|1|1

SELECT id, row_number() OVER x, ntile(4) OVER x, ntile(20) OVER x, ntile(NULL) OVER x FROM w WINDOW x AS (PARTITION BY p ORDER BY id DESC);
----
id integer|row_number bigint|ntile integer|ntile integer|ntile integer
1|6|4|6|NULL
2|5|3|5|NULL
3|4|2|4|NULL
4|3|2|3|NULL
5|2|1|2|NULL
6|1|1|1|NULL
7|1|1|1|NULL
8|2|2|2|NULL
9|1|1|1|NULL

SELECT id, lag(v) OVER x, lead(v, 2) OVER x, lag(v, -1, -id) OVER x, lead(p, k, 'none') OVER x FROM w WINDOW x AS (PARTITION BY p ORDER BY id);
----
id integer|lag integer|lead integer|lag integer|lead text
1|NULL|30|NULL|a
2|10|0|30|a
3|NULL|50|0|a
4|30|60|50|none
5|0|NULL|60|NULL
6|50|NULL|-6|NULL
7|NULL|NULL|-7|none
8|NULL|NULL|90|none
9|80|NULL|-9|none

SELECT id, count(*) OVER (), sum(v) OVER (PARTITION BY p), avg(v) OVER (ORDER BY k), max(v) OVER (ORDER BY k DESC) FROM w;
----
id integer|count bigint|sum bigint|avg numeric|max integer
1|9|150|10.0000000000000000|90
2|9|150|10.0000000000000000|90
3|9|150|20.0000000000000000|90
4|9|150|46.6666666666666667|60
5|9|150|48.7500000000000000|60
6|9|150|48.7500000000000000|60
7|9|70|47.5000000000000000|90
8|9|170|47.5000000000000000|90
9|9|170|56.0000000000000000|90

SELECT id, sum(100 / v) FILTER (WHERE v <> 0) OVER x, string_agg(p, '') OVER x FROM w WINDOW x AS (ORDER BY id ROWS 2 PRECEDING);
----
id integer|sum bigint|string_agg text
1|10|a
2|10|aa
3|13|aaa
4|3|aaa
5|5|aaa
6|3|aaa
7|4|aab
8|3|ab
9|3|b

SELECT p, sum(v), rank() OVER (ORDER BY sum(v)), sum(sum(v)) OVER () FROM w GROUP BY p;
----
p text|sum bigint|rank bigint|sum numeric
NULL|170|3|390
a|150|2|390
b|70|1|390

-- Values from the frame.
SELECT id, first_value(v) OVER x, last_value(v) OVER x, nth_value(v, 2) OVER x, nth_value(id, k) OVER x, array_agg(id) OVER x FROM w WINDOW x AS (PARTITION BY p ORDER BY id ROWS BETWEEN 1 PRECEDING AND 2 FOLLOWING);
----
id integer|first_value integer|last_value integer|nth_value integer|nth_value integer|array_agg integer[]
1|10|30|NULL|1|{1,2,3}
2|10|0|NULL|1|{1,2,3,4}
3|NULL|50|30|3|{2,3,4,5}
4|30|60|0|NULL|{3,4,5,6}
5|0|60|50|NULL|{4,5,6}
6|50|60|60|NULL|{5,6}
7|70|70|NULL|NULL|{7}
8|80|90|90|NULL|{8,9}
9|80|90|90|NULL|{8,9}

SELECT id, first_value(v) OVER x, last_value(v) OVER x, nth_value(v, 2) OVER x, nth_value(id, k) OVER x, array_agg(id) OVER x FROM w WINDOW x AS (PARTITION BY p ORDER BY id ROWS BETWEEN 1 PRECEDING AND 2 FOLLOWING EXCLUDE CURRENT ROW);
----
id integer|first_value integer|last_value integer|nth_value integer|nth_value integer|array_agg integer[]
1|NULL|30|30|2|{2,3}
2|10|0|30|1|{1,3,4}
3|NULL|50|0|4|{2,4,5}
4|30|60|50|NULL|{3,5,6}
5|0|60|60|NULL|{4,6}
6|50|50|NULL|NULL|{5}
7|NULL|NULL|NULL|NULL|NULL
8|90|90|NULL|NULL|{9}
9|80|80|NULL|NULL|{8}

-- A sum of powers of two shows which rows a frame has.
SELECT id,
  sum(1 << id) OVER (ORDER BY k GROUPS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE NO OTHERS),
  sum(1 << id) OVER (ORDER BY k GROUPS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE CURRENT ROW),
  sum(1 << id) OVER (ORDER BY k GROUPS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE GROUP),
  sum(1 << id) OVER (ORDER BY k GROUPS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE TIES),
  sum(1 << id) OVER (ORDER BY k GROUPS BETWEEN 1 FOLLOWING AND 2 FOLLOWING EXCLUDE TIES)
FROM w;
----
id integer|sum bigint|sum bigint|sum bigint|sum bigint|sum bigint
1|14|12|8|10|392
2|14|10|8|12|392
3|398|390|390|398|896
4|624|608|608|624|96
5|112|80|16|48|NULL
6|112|48|16|80|NULL
7|904|776|520|648|528
8|904|648|520|776|528
9|912|400|400|912|112

SELECT id,
  sum(1 << id) OVER (ORDER BY id ROWS BETWEEN 3 PRECEDING AND 2 PRECEDING),
  sum(1 << id) OVER (ORDER BY id ROWS BETWEEN 2 FOLLOWING AND 1 FOLLOWING),
  sum(1 << id) OVER (ORDER BY id ROWS BETWEEN 0 PRECEDING AND 0 FOLLOWING),
  sum(1 << id) OVER (ORDER BY id ROWS BETWEEN 1 FOLLOWING AND 1000000000000 FOLLOWING)
FROM w;
----
id integer|sum bigint|sum bigint|sum bigint|sum bigint
1|NULL|NULL|2|1020
2|NULL|NULL|4|1016
3|2|NULL|8|1008
4|6|NULL|16|992
5|12|NULL|32|960
6|24|NULL|64|896
7|48|NULL|128|768
8|96|NULL|256|512
9|192|NULL|512|NULL

SELECT id,
  sum(1 << id) OVER (ORDER BY k RANGE BETWEEN 1 PRECEDING AND 2 FOLLOWING),
  sum(1 << id) OVER (ORDER BY k RANGE BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING),
  sum(1 << id) OVER (ORDER BY k RANGE BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING),
  sum(1 << id) OVER (ORDER BY k RANGE BETWEEN CURRENT ROW AND 9223372036854775807 FOLLOWING)
FROM w;
----
id integer|sum bigint|sum bigint|sum bigint|sum bigint
1|398|NULL|1016|926
2|398|NULL|1016|926
3|910|6|1008|920
4|528|910|96|16
5|96|1022|96|96
6|96|1022|96|96
7|920|14|624|912
8|920|14|624|912
9|912|398|112|528

SELECT id,
  sum(1 << id) OVER (ORDER BY k DESC RANGE BETWEEN 1 PRECEDING AND 2 FOLLOWING),
  sum(1 << id) OVER (ORDER BY k DESC RANGE BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING),
  sum(1 << id) OVER (ORDER BY k DESC RANGE BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING),
  sum(1 << id) OVER (ORDER BY k DESC RANGE BETWEEN CURRENT ROW AND 9223372036854775807 FOLLOWING)
FROM w;
----
id integer|sum bigint|sum bigint|sum bigint|sum bigint
1|14|1016|NULL|6
2|14|1016|NULL|6
3|398|1008|6|14
4|912|96|910|926
5|96|96|1022|96
6|96|96|1022|96
7|910|624|14|398
8|910|624|14|398
9|920|112|398|910

SELECT id,
  sum(1 << id) OVER (ORDER BY k NULLS FIRST RANGE BETWEEN 1 PRECEDING AND 2 FOLLOWING),
  sum(1 << id) OVER (ORDER BY k NULLS FIRST RANGE BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING),
  sum(1 << id) OVER (ORDER BY k NULLS FIRST RANGE BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING),
  sum(1 << id) OVER (ORDER BY k NULLS FIRST RANGE BETWEEN CURRENT ROW AND 9223372036854775807 FOLLOWING)
FROM w;
----
id integer|sum bigint|sum bigint|sum bigint|sum bigint
1|398|96|920|926
2|398|96|920|926
3|910|102|912|920
4|528|1006|NULL|16
5|96|96|1022|96
6|96|96|1022|96
7|920|110|528|912
8|920|110|528|912
9|912|494|16|528

SELECT id,
  sum(1 << id) OVER (ORDER BY k DESC NULLS LAST RANGE BETWEEN 1 PRECEDING AND 2 FOLLOWING),
  sum(1 << id) OVER (ORDER BY k DESC NULLS LAST RANGE BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING),
  sum(1 << id) OVER (ORDER BY k DESC NULLS LAST RANGE BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING),
  sum(1 << id) OVER (ORDER BY k DESC NULLS LAST RANGE BETWEEN CURRENT ROW AND 9223372036854775807 FOLLOWING)
FROM w;
----
id integer|sum bigint|sum bigint|sum bigint|sum bigint
1|14|920|96|6
2|14|920|96|6
3|398|912|102|14
4|912|NULL|1006|926
5|96|1022|96|96
6|96|1022|96|96
7|910|528|110|398
8|910|528|110|398
9|920|16|494|910

SELECT id,
  sum(1 << id) OVER (ORDER BY at RANGE '1 day' PRECEDING),
  sum(1 << id) OVER (ORDER BY at RANGE BETWEEN CURRENT ROW AND '1 month' FOLLOWING)
FROM w;
----
id integer|sum bigint|sum bigint
1|130|158
2|134|28
3|142|24
4|16|16
5|32|32
6|64|64
7|130|158
8|256|256
9|512|512

SELECT id,
  sum(1 << id) OVER (ORDER BY at::date DESC RANGE BETWEEN '1 day' PRECEDING AND '29 days' FOLLOWING)
FROM w;
----
id integer|sum bigint
1|142
2|142
3|142
4|24
5|32
6|64
7|142
8|256
9|512

SELECT id,
  sum(1 << id) OVER (ORDER BY v / 4.0 RANGE BETWEEN 2.5 PRECEDING AND 5 FOLLOWING)
FROM w;
----
id integer|sum bigint
1|26
2|4
3|40
4|18
5|224
6|480
7|960
8|896
9|768

SELECT x, count(*) OVER (ORDER BY x RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING), count(*) OVER (ORDER BY x RANGE BETWEEN 'Infinity' PRECEDING AND 'Infinity' FOLLOWING)
FROM (VALUES (1::float8), (2), ('-Infinity'), ('Infinity'), ('NaN'), (NULL)) v (x);
----
x double precision|count bigint|count bigint
-Infinity|1|4
1|2|4
2|2|4
Infinity|1|4
NULL|1|1
NaN|1|1

SELECT x, count(*) OVER (ORDER BY x RANGE BETWEEN 'Infinity' PRECEDING AND 'Infinity' FOLLOWING)
FROM (VALUES (1::numeric), ('-Infinity'), ('Infinity'), ('NaN')) v (x);
----
x numeric|count bigint
-Infinity|3
1|3
Infinity|3
NaN|1

SELECT x, count(*) OVER (ORDER BY x RANGE BETWEEN 'Infinity' PRECEDING AND 'Infinity' PRECEDING), count(*) OVER (ORDER BY x RANGE BETWEEN 'Infinity' FOLLOWING AND 'Infinity' FOLLOWING)
FROM (VALUES (1::float8), ('-Infinity'), ('Infinity'), ('NaN')) v (x);
----
x double precision|count bigint|count bigint
-Infinity|1|3
1|1|1
Infinity|3|1
NaN|1|1

SELECT x, count(*) OVER (ORDER BY x RANGE BETWEEN '2 hours' PRECEDING AND '2 hours' FOLLOWING) FROM (VALUES (time '00:30'), ('01:00'), ('23:00')) v (x);
----
x time without time zone|count bigint
00:30:00|2
01:00:00|2
23:00:00|1

-- Bad arguments.
SELECT sum(v) OVER (ROWS -1 PRECEDING) FROM w;
----
ERROR 22013

SELECT sum(v) OVER (ORDER BY k GROUPS BETWEEN 1 PRECEDING AND NULL FOLLOWING) FROM w;
----
ERROR 22004

SELECT sum(v) OVER (ORDER BY k RANGE -1 PRECEDING) FROM w;
----
ERROR 22013

SELECT sum(v) OVER (ORDER BY at RANGE '-1 day' PRECEDING) FROM w;
----
ERROR 22013

SELECT sum(v) OVER (ORDER BY v::float8 RANGE 'NaN' PRECEDING) FROM w;
----
ERROR 22013

SELECT ntile(0) OVER () FROM w;
----
ERROR 22014

SELECT nth_value(v, 0) OVER () FROM w;
----
ERROR 22016
