-- These are the plans for rows and entries.
SET pghbase.columnar = off;
----
SET

CREATE TABLE fw (id int PRIMARY KEY, src inet, dst inet, port int, action text, host varchar(20));
----
CREATE TABLE

INSERT INTO fw SELECT i, '10.0.0.0'::inet + i % 2000, '10.1.0.0'::inet + i, nullif(i % 5000, 0), CASE i % 1000 WHEN 0 THEN 'block' ELSE 'pass' END, 'Host' || i
FROM generate_series(1, 20000) i;
----
INSERT 0 20000

CREATE INDEX ON fw (src) INCLUDE (dst);
----
CREATE INDEX

CREATE INDEX ON fw (action, port DESC);
----
CREATE INDEX

CREATE INDEX ON fw (port);
----
CREATE INDEX

CREATE INDEX ON fw (lower(host));
----
CREATE INDEX

CREATE INDEX high ON fw (dst) WHERE port > 1024;
----
CREATE INDEX

EXPLAIN (ANALYZE, TIMING OFF) SELECT id, dst FROM fw WHERE src = '10.0.0.5';
----
QUERY PLAN text
Index Only Scan using fw_src_dst_idx on fw (actual rows=10 loops=1) (rows read=10 RPCs=1 bytes=580)
  Filter: (src = '10.0.0.5'::inet)

EXPLAIN (ANALYZE, TIMING OFF) SELECT * FROM fw WHERE src IN ('10.0.0.5', '10.0.0.6');
----
QUERY PLAN text
Index Lookup using fw_src_dst_idx on fw (actual rows=20 loops=1) (rows read=40 RPCs=2 bytes=2660)
  Filter: (src IN ('10.0.0.5'::inet, '10.0.0.6'::inet))

-- What the entries hold is tested before a row is fetched.
EXPLAIN (ANALYZE, TIMING OFF) SELECT * FROM fw WHERE src <<= '10.0.0.0/30' AND dst < '10.1.0.3';
----
QUERY PLAN text
Index Lookup using fw_src_dst_idx on fw (actual rows=2 loops=1) (rows read=42 RPCs=2 bytes=2462)
  Filter: ((src <<= '10.0.0.0/30'::inet) AND (dst < '10.1.0.3'::inet))

EXPLAIN SELECT * FROM fw WHERE port IS NULL;
----
QUERY PLAN text
Index Lookup using fw_port_idx on fw
  Filter: (port IS NULL)

EXPLAIN SELECT * FROM fw WHERE lower(host) LIKE 'host123%';
----
QUERY PLAN text
Index Lookup using fw_lower_idx on fw
  Filter: (lower((host)::text) ~~ 'host123%'::text)

-- A partial index serves a filter that implies its condition, and no other.
EXPLAIN SELECT * FROM fw WHERE dst = '10.1.7.208' AND port BETWEEN 2000 AND 3000;
----
QUERY PLAN text
Index Lookup using high on fw
  Filter: ((dst = '10.1.7.208'::inet) AND (port >= 2000) AND (port <= 3000))

EXPLAIN SELECT * FROM fw WHERE dst = '10.1.7.208' AND port >= 1024;
----
QUERY PLAN text
Full Scan on fw
  Filter: ((dst = '10.1.7.208'::inet) AND (port >= 1024))

-- Too many rows for lookups, unless the entries are enough or a LIMIT wants few.
EXPLAIN SELECT * FROM fw WHERE action = 'pass';
----
QUERY PLAN text
Full Scan on fw
  Filter: (action = 'pass'::text)

EXPLAIN SELECT count(*) FROM fw WHERE action = 'pass';
----
QUERY PLAN text
Aggregate
  ->  Index Only Scan using fw_action_port_idx on fw
        Filter: (action = 'pass'::text)

EXPLAIN (ANALYZE, TIMING OFF) SELECT * FROM fw WHERE port > 100 LIMIT 3;
----
QUERY PLAN text
Limit (actual rows=3 loops=1)
  ->  Index Lookup using fw_port_idx on fw (actual rows=3 loops=1) (rows read=6 RPCs=2 bytes=378)
        Filter: (port > 100)

-- The narrower of two indexes, or the primary key if that is narrower still.
EXPLAIN SELECT * FROM fw WHERE action = 'pass' AND src BETWEEN '10.0.0.1' AND '10.0.0.3';
----
QUERY PLAN text
Index Lookup using fw_src_dst_idx on fw
  Filter: ((action = 'pass'::text) AND (src >= '10.0.0.1'::inet) AND (src <= '10.0.0.3'::inet))

EXPLAIN SELECT * FROM fw WHERE action = 'pass' AND id BETWEEN 1 AND 10;
----
QUERY PLAN text
Range Scan on fw
  Key Ranges: 1
  Filter: ((action = 'pass'::text) AND (id >= 1) AND (id <= 10))

EXPLAIN SELECT * FROM fw WHERE src = '10.0.0.5' AND id = 5;
----
QUERY PLAN text
Get on fw
  Keys: 1
  Filter: ((src = '10.0.0.5'::inet) AND (id = 5))

-- Orders.
EXPLAIN (ANALYZE, TIMING OFF) SELECT * FROM fw WHERE action = 'pass' ORDER BY port DESC LIMIT 5;
----
QUERY PLAN text
Limit (actual rows=5 loops=1)
  ->  Sort (actual rows=5 loops=1)
        Sort Key: port DESC
        Top: '5'::bigint
        ->  Index Lookup using fw_action_port_idx on fw (actual rows=5 loops=1) (rows read=10 RPCs=2 bytes=667)
              First in Index Order: 5
              Filter: (action = 'pass'::text)

EXPLAIN (ANALYZE, TIMING OFF) SELECT host FROM fw ORDER BY lower(host) DESC LIMIT 2 OFFSET 1;
----
QUERY PLAN text
Limit (actual rows=2 loops=1)
  ->  Sort (actual rows=3 loops=1)
        Sort Key: lower((host)::text) DESC
        Top: '3'::bigint
        ->  Index Lookup using fw_lower_idx on fw (actual rows=3 loops=1) (rows read=6 RPCs=2 bytes=384)
              First in Index Order: 3

EXPLAIN (ANALYZE, TIMING OFF) SELECT min(port), max(port) FROM fw;
----
QUERY PLAN text
Aggregate (actual rows=1 loops=1)
  ->  Append (actual rows=2 loops=1)
        ->  Index Only Scan using fw_port_idx on fw (actual rows=1 loops=1) (rows read=1 RPCs=1 bytes=52)
              First in Index Order: 1
              Filter: (port IS NOT NULL)
        ->  Index Only Scan using fw_port_idx on fw (actual rows=1 loops=1) (rows read=1 RPCs=1 bytes=52)
              First in Index Order: 1
              Filter: (port IS NOT NULL)

EXPLAIN (ANALYZE, TIMING OFF) SELECT * FROM fw WHERE src = '10.0.0.5' ORDER BY id DESC;
----
QUERY PLAN text
Index Lookup using fw_src_dst_idx on fw (actual rows=10 loops=1) (rows read=20 RPCs=2 bytes=1330)
  Filter: (src = '10.0.0.5'::inet)

-- A walk in order gives up when the filter passes next to nothing.
EXPLAIN SELECT * FROM fw WHERE host = 'nobody' ORDER BY port LIMIT 1;
----
QUERY PLAN text
Limit
  ->  Sort
        Sort Key: port
        Top: '1'::bigint
        ->  Full Scan on fw
              Filter: ((host)::text = 'nobody'::text)

-- Joins and changes.
EXPLAIN (ANALYZE, TIMING OFF) SELECT host FROM (VALUES (7), (8)) v (port) JOIN fw USING (port);
----
QUERY PLAN text
Hash Join (actual rows=8 loops=1)
  Hash Cond: (port = column1)
  ->  Index Lookup using fw_port_idx on fw (actual rows=8 loops=1) (rows read=16 RPCs=2 bytes=1006)
        Narrowed by Join: port
  ->  Values Scan (actual rows=2 loops=1)

EXPLAIN (ANALYZE, TIMING OFF) UPDATE fw SET port = 1 WHERE src = '10.0.0.5';
----
QUERY PLAN text
Update on fw (actual rows=10 loops=1)
  ->  Index Lookup using fw_src_dst_idx on fw (actual rows=10 loops=1) (rows read=20 RPCs=2 bytes=1330)
        Filter: (src = '10.0.0.5'::inet)

SET pghbase.indexes = off;
----
SET

EXPLAIN SELECT dst FROM fw WHERE src = '10.0.0.5';
----
QUERY PLAN text
Full Scan on fw
  Filter: (src = '10.0.0.5'::inet)
