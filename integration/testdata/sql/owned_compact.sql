-- These tables are large enough to be read as dictionary codes and scaled integers.
CREATE TABLE sale (id int PRIMARY KEY, shop int, kind char(6), item varchar(20), note text, price numeric(18,2), share numeric(4,3));
----
CREATE TABLE

INSERT INTO sale SELECT i, nullif(i % 37, 5) - 20, nullif('k' || i % 5, 'k3'), 'item ' || i * 7 % 300, md5(i::text),
  CASE WHEN i % 5003 = 0 THEN 9999999999999999.99 WHEN i % 11 > 0 THEN (i % 1999 - 700) / 100.0 END, i % 997 / 1000.0
  FROM generate_series(1, 12000) i;
----
INSERT 0 12000

CREATE TABLE shop AS SELECT i - 25 AS id, 'town ' || i % 4 AS town, (i / 8.0)::numeric(5,1) AS rate FROM generate_series(1, 30) i;
----
SELECT 30

SET pghbase.columnar = always;
----
SET

SELECT kind, count(*), count(price), sum(price), avg(price * (1 - share)), sum(price * share * (share + id)), min(price), max(item)
  FROM sale GROUP BY kind;
----
kind character(6)|count bigint|count bigint|sum numeric|avg numeric|sum numeric|min numeric|max text
NULL|2400|2182|10000000000006508.45|4500458295142.81112|900543240033127422.49555561|-7.00|item 96
k0    |2400|2182|6491.56|0.74377144362969752521|32893699.47794547|-7.00|item 95
k1    |2400|2182|10000000000006518.35|4417965169569.95699|3602172960032921230.18908571|-7.00|item 97
k2    |2400|2182|6531.48|0.75464934922089825848|33001275.83525218|-7.00|item 99
k4    |2400|2182|6511.53|0.74680746562786434464|33020494.86013685|-7.00|item 98

SELECT sum(CASE kind WHEN 'k1' THEN 1 WHEN 'k2' THEN 2 ELSE 0 END), count(*) FILTER (WHERE kind IS NULL OR kind = 'k0  '),
  count(DISTINCT upper(item)), count(DISTINCT (kind, shop)), sum(coalesce(price, share)), min(shop), max(shop) FROM sale;
----
sum bigint|count bigint|count bigint|count bigint|sum numeric|min integer|max integer
7200|4800|300|185|20000000000033102.966|-20|16

SELECT count(*), sum(price + price), sum(-price - share) FROM sale WHERE price > share AND share BETWEEN 0.05 AND 0.7 AND price <> 3;
----
count bigint|sum numeric|sum numeric
3551|46837.16|-24750.176

SELECT count(*) FROM sale WHERE price IN (1.5, 2.50, 3, 4.001, 5.25) OR price < -6.995 OR 1e17 < price OR share IS NOT DISTINCT FROM 0.5;
----
count bigint
39

SELECT right(item, 1) AS last, kind, shop, count(*) FROM sale WHERE item LIKE '%1_' GROUP BY 1, 2, 3 ORDER BY 4 DESC, 1, 2, 3 LIMIT 5;
----
last text|kind character(6)|shop integer|count bigint
0|k0    |-19|4
0|k0    |-12|4
0|k0    |-8|4
0|k0    |-4|4
0|k0    |-1|4

SELECT sum(60 / substr(item, 6)::int) FROM sale WHERE id % 300 <> 0;
----
sum bigint
10440

SELECT sum(60 / substr(item, 6)::int) FROM sale;
----
ERROR 22012

SELECT town, count(*), count(kind), sum(price * rate) FROM sale FULL JOIN shop ON shop.id = shop GROUP BY town;
----
town text|count bigint|count bigint|sum numeric
NULL|3889|3111|NULL
town 0|1948|1558|11884.815
town 1|2272|1817|42000000000012762.911
town 2|1948|1557|12743.748
town 3|1948|1557|11169.574

SELECT a.kind, count(*), sum(a.price - b.share), min(b.note) FROM sale a JOIN sale b ON b.id = a.id * 3 AND a.kind = b.kind GROUP BY 1;
----
kind character(6)|count bigint|sum numeric|min text
k0    |800|1803.802|000e82a96e908e73372bed4e5cb98096

SELECT count(*) FROM sale a WHERE NOT EXISTS (SELECT FROM sale b WHERE b.item = a.item AND b.price = a.share);
----
count bigint
11978

SELECT id, kind, item, note, price, share * 2 FROM sale WHERE id % 5003 < 2 ORDER BY id;
----
id integer|kind character(6)|item character varying(20)|note text|price numeric(18,2)|?column? numeric
1|k1    |item 7|c4ca4238a0b923820dcc509a6f75849b|-6.99|0.002
5003|NULL|item 221|240ac9371ec2671ae99847c3ae2e6384|9999999999999999.99|0.036
5004|k4    |item 228|3202111cf90e7c816a472aaceb72b0df|3.06|0.038
10006|k1    |item 142|19b1b73d63d4c9ea79f8ca57e9d67095|9999999999999999.99|0.072
10007|k2    |item 149|9cdf26568d166bc6793ef8da5afa0846|-6.88|0.074

-- A cast that is one step of another, on enough values to be scaled.
SELECT sum(id::numeric(20,2)), sum(id::numeric(6,-2)), (array_agg(id ORDER BY id)::numeric[])[20], (array_agg(id ORDER BY id)::numeric(9,1)[])[20] FROM sale;
----
sum numeric|sum numeric|array_agg numeric|array_agg numeric(9,1)
72006000.00|72012000|20|20.0
