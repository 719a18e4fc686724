-- Key columns of no fixed width, after one that a region server must seek through.
CREATE TABLE hops (bin bigint, org text, src text, dst text, n int, PRIMARY KEY (bin, org, src, dst));
----
CREATE TABLE

INSERT INTO hops SELECT bin * 255, org, src, d::text, d FROM generate_series(-3, 3) bin, unnest(ARRAY['a', 'ab', 'abcdefghijklmnop', 'b']) org, unnest(ARRAY['', 'x', 'xy']) src, generate_series(1, 30) d;
----
INSERT 0 2520

SELECT count(*), sum(n), count(DISTINCT bin) AS bins FROM hops WHERE org = 'a' AND src = 'x';
----
count bigint|sum bigint|bins bigint
210|3255|7

SELECT count(*), count(DISTINCT bin) AS bins FROM hops WHERE org = 'b' AND src = '';
----
count bigint|bins bigint
210|7

SELECT org, src, count(*) FROM hops WHERE org IN ('a', 'abcdefghijklmnop', 'c') AND src IN ('', 'xy') GROUP BY org, src;
----
org text|src text|count bigint
abcdefghijklmnop|xy|210
abcdefghijklmnop||210
a|xy|210
a||210

SELECT src, count(*) FROM hops WHERE bin > -300 AND org = 'ab' AND src LIKE 'x%' GROUP BY src;
----
src text|count bigint
xy|150
x|150

SELECT count(*) FROM hops WHERE org LIKE 'ab%' AND src = 'x';
----
count bigint
420
