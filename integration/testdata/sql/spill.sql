-- Every query here has far more rows than its budget holds.
SET work_mem = '64kB';
----
SET

CREATE TABLE big (id int PRIMARY KEY, k int, s text);
----
CREATE TABLE

INSERT INTO big SELECT i, nullif(i * 7919 % 9001, 5), 'name ' || i * 31 % 15013 FROM generate_series(1, 20000) i;
----
INSERT 0 20000

SELECT id, s FROM big ORDER BY s DESC, k NULLS FIRST, id OFFSET 19997;
----
id integer|s text
11139|name 10
11623|name 1
15013|name 0

SELECT count(*), sum(c * c), sum(m) FROM (SELECT count(*) AS c, max(id) AS m FROM big GROUP BY s, k % 2) x;
----
count bigint|sum numeric|sum bigint
18483|23034|196223523

SELECT count(DISTINCT s), sum(DISTINCT k), md5(string_agg(DISTINCT s, ',')) FROM big;
----
count bigint|sum bigint|md5 text
15013|40504495|dcf54ecd78d7d98498f653e4d33b27cd

SELECT md5(string_agg(ids, ';' ORDER BY k)), sum(n) FROM (SELECT k, string_agg(s, ',' ORDER BY id) AS ids, count(DISTINCT id / 10000) AS n FROM big GROUP BY k) x;
----
md5 text|sum numeric
ac33ee6b987215ba491782bb95a6d103|18003

SELECT count(*), count(a.id), count(b.id), sum(a.id - 2 * b.id) FROM big a FULL JOIN big b ON a.k = b.k + 500 AND a.id < b.id;
----
count bigint|count bigint|count bigint|sum bigint
32413|30326|30326|-477868098

SELECT count(*), sum(a.id) FROM big a JOIN big b ON a.id = b.k;
----
count bigint|sum bigint
19996|89998964

-- All rows have one key.
SELECT i, count(id) FROM generate_series(0, 2) i LEFT JOIN big ON id / 100000 = i AND k > 100 GROUP BY i;
----
i integer|count bigint
0|19775
1|0
2|0

SELECT count(*) FROM big a WHERE NOT EXISTS (SELECT FROM big b WHERE b.s = a.s AND b.id > a.id);
----
count bigint
15013

SELECT count(*) FILTER (WHERE id IN (SELECT k * 2 FROM big)), count(id IN (SELECT k * 2 FROM big)) FROM big WHERE id % 50 = 0;
----
count bigint|count bigint
360|360

SELECT count(*) FROM (SELECT id FROM big EXCEPT SELECT k FROM big) x;
----
count bigint
11001

SELECT sum(a), sum(b), sum(c), sum(d), sum(e) FROM (
  SELECT sum(k) OVER (ORDER BY id ROWS BETWEEN 30 PRECEDING AND 10 FOLLOWING) AS a,
    sum(k) OVER (ORDER BY id RANGE BETWEEN 40 PRECEDING AND 60 FOLLOWING EXCLUDE CURRENT ROW) AS b,
    count(*) OVER (PARTITION BY id % 2) AS c, lag(k, 3) OVER (ORDER BY s, id) * id AS d, ntile(7) OVER (ORDER BY k, id) * id AS e
  FROM big WHERE id <= 6000) x;
----
sum numeric|sum numeric|sum numeric|sum bigint|sum bigint
1104506014|2687586536|18000000|80850189684|72034240

WITH kept AS MATERIALIZED (SELECT * FROM big) SELECT count(*), max(a.s) FROM kept a JOIN kept b ON a.k = b.id;
----
count bigint|max text
19996|name 9999

WITH RECURSIVE r (n) AS (SELECT generate_series(1, 3000) UNION SELECT k + 2000 FROM r JOIN big ON id = n) SELECT count(*), sum(n) FROM r;
----
count bigint|sum bigint
11000|60499805
