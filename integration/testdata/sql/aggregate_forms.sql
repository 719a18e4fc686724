CREATE TABLE m (id int PRIMARY KEY, g text, h int, v int, n numeric);
----
CREATE TABLE

INSERT INTO m VALUES (1, 'a', 1, 10, 1.0), (2, 'a', 1, 10, 1.0), (3, 'a', 2, NULL, 2.5), (4, 'b', NULL, 0, NULL), (5, NULL, NULL, 7, 4), (6, NULL, 2, 3, 4), (7, 'a longer key', 1, -1, 0);
----
INSERT 0 7

SELECT g, count(*), count(v), sum(v), min(v), max(n), avg(v) FROM m GROUP BY g;
----
g text|count bigint|count bigint|sum bigint|min integer|max numeric|avg numeric
NULL|2|2|10|3|4|5.0000000000000000
a longer key|1|1|-1|-1|0|-1.00000000000000000000
a|3|2|20|10|2.5|10.0000000000000000
b|1|1|0|0|NULL|0.00000000000000000000

SELECT g, h, count(*) FROM m GROUP BY g, h;
----
g text|h integer|count bigint
NULL|2|1
NULL|NULL|1
a longer key|1|1
a|1|2
a|2|1
b|NULL|1

SELECT n, v::float8 / 2, count(*) FROM m GROUP BY 1, 2;
----
n numeric|?column? double precision|count bigint
0|-0.5|1
1.0|5|2
2.5|NULL|1
4|1.5|1
4|3.5|1
NULL|0|1

SELECT DISTINCT g, h FROM m;
----
g text|h integer
NULL|2
NULL|NULL
a longer key|1
a|1
a|2
b|NULL

SELECT count(*), sum(v), array_agg(v), count(DISTINCT v), string_agg(g, ',' ORDER BY id) FROM m WHERE id < 0;
----
count bigint|sum bigint|array_agg integer[]|count bigint|string_agg text
0|NULL|NULL|0|NULL

SELECT g, count(*) FROM m WHERE id < 0 GROUP BY g;
----
g text|count bigint

SELECT g, count(DISTINCT v), sum(DISTINCT v), array_agg(DISTINCT v), array_agg(DISTINCT h ORDER BY h DESC) FROM m GROUP BY g;
----
g text|count bigint|sum bigint|array_agg integer[]|array_agg integer[]
NULL|2|10|{3,7}|{NULL,2}
a longer key|1|-1|{-1}|{1}
a|1|10|{10,NULL}|{2,1}
b|1|0|{0}|{NULL}

SELECT count(DISTINCT x) FROM (VALUES (1.0), (1.00), (2)) v (x);
----
count bigint
2

SELECT h, string_agg(g, '/' ORDER BY v DESC NULLS LAST, id), string_agg(DISTINCT g, '/') FROM m GROUP BY h;
----
h integer|string_agg text|string_agg text
1|a/a/a longer key|a/a longer key
2|a|a
NULL|b|b

-- FILTER comes before the arguments.
SELECT g, sum(100 / v) FILTER (WHERE v <> 0), count(DISTINCT h) FILTER (WHERE id > 2), array_agg(id ORDER BY id) FILTER (WHERE v > 5) FROM m GROUP BY g;
----
g text|sum bigint|count bigint|array_agg integer[]
NULL|47|1|{5}
a longer key|-100|1|NULL
a|20|1|{1,2}
b|NULL|0|NULL

SELECT g, percentile_cont(0.5) WITHIN GROUP (ORDER BY id), percentile_disc(0.25) WITHIN GROUP (ORDER BY v DESC), mode() WITHIN GROUP (ORDER BY h) FROM m GROUP BY g;
----
g text|percentile_cont double precision|percentile_disc integer|mode integer
NULL|5.5|7|2
a longer key|7|-1|1
a|2|10|1
b|4|0|NULL

SELECT g, h, grouping(g, h), sum(v), count(DISTINCT v) FROM m GROUP BY CUBE (g, h);
----
g text|h integer|grouping integer|sum bigint|count bigint
NULL|1|2|19|2
NULL|2|0|3|1
NULL|2|2|3|1
NULL|NULL|0|7|1
NULL|NULL|1|10|2
NULL|NULL|2|7|2
NULL|NULL|3|29|5
a longer key|1|0|-1|1
a longer key|NULL|1|-1|1
a|1|0|20|1
a|2|0|NULL|0
a|NULL|1|20|1
b|NULL|0|0|1
b|NULL|1|0|1

SELECT g, count(*), array_agg(id ORDER BY id) FROM m WHERE id < 0 GROUP BY GROUPING SETS ((g), (), ());
----
g text|count bigint|array_agg integer[]
NULL|0|NULL
NULL|0|NULL

SELECT g, sum(v) FROM m GROUP BY g HAVING count(*) > 1;
----
g text|sum bigint
NULL|10
a|20

SELECT DISTINCT ON (g) g, id FROM m ORDER BY g, v DESC, id;
----
g text|id integer
a|3
a longer key|7
b|4
NULL|5

SELECT h FROM m ORDER BY h OFFSET 1 FETCH FIRST 3 ROWS WITH TIES;
----
h integer
1
1
2
2

SELECT id FROM m ORDER BY g DESC NULLS LAST, n NULLS FIRST, id DESC LIMIT 5 OFFSET 1;
----
id integer
7
2
1
3
6

SELECT id FROM m ORDER BY id LIMIT NULL OFFSET NULL;
----
id integer
1
2
3
4
5
6
7

SELECT id FROM m LIMIT -1;
----
ERROR 2201W

SELECT id FROM m OFFSET -1;
----
ERROR 2201X
