CREATE FOREIGN TABLE customer (id text PRIMARY KEY, region text, credit int) SERVER hbase OPTIONS (table 'customer', family 'f', create 'true');
----
CREATE FOREIGN TABLE

CREATE FOREIGN TABLE calls (customer text, id text, method text, n int, PRIMARY KEY (customer, id))
  SERVER hbase OPTIONS (table 'calls', family 'f', key_separator '|', create 'true');
----
CREATE FOREIGN TABLE

-- A filter passes projections, groups and unions.
EXPLAIN SELECT * FROM (SELECT customer AS c, sum(n) AS total FROM calls GROUP BY 1 UNION ALL SELECT id, credit FROM customer) s WHERE c = 'a' AND total > 1;
----
QUERY PLAN text
Append
  ->  Filter
        Filter: (sum > '1'::bigint)
        ->  HashAggregate
              Group Key: customer
              ->  Range Scan on calls
                    Key Ranges: 1
                    Filter: (customer = 'a'::text)
  ->  Get on customer
        Keys: 1
        Filter: ((id = 'a'::text) AND ((credit)::bigint > '1'::bigint))

-- It does not pass a limit.
EXPLAIN SELECT * FROM (SELECT id FROM customer LIMIT 5) s WHERE id = 'a';
----
QUERY PLAN text
Filter
  Filter: (id = 'a'::text)
  ->  Limit
        ->  Full Scan on customer

-- A constant crosses a join's equality.
EXPLAIN SELECT n FROM customer c JOIN calls k ON k.customer = c.id WHERE c.id = 'a';
----
QUERY PLAN text
Hash Join
  Hash Cond: (customer = id)
  ->  Range Scan on calls k
        Key Ranges: 1
        Filter: (customer = 'a'::text)
        Narrowed by Join: customer
  ->  Get on customer c
        Keys: 1
        Filter: (id = 'a'::text)

EXPLAIN SELECT n FROM customer c LEFT JOIN calls k ON k.customer = c.id WHERE c.id = 'a';
----
QUERY PLAN text
Hash Right Join
  Hash Cond: (customer = id)
  ->  Range Scan on calls k
        Key Ranges: 1
        Filter: (customer = 'a'::text)
        Narrowed by Join: customer
  ->  Get on customer c
        Keys: 1
        Filter: (id = 'a'::text)

-- A filter that rejects nulls makes an outer join an inner one.
EXPLAIN SELECT region FROM customer c LEFT JOIN calls k ON k.customer = c.id WHERE k.method = 'GET';
----
QUERY PLAN text
Hash Join
  Hash Cond: (id = customer)
  ->  Full Scan on customer c
        Narrowed by Join: id
  ->  Full Scan on calls k
        HBase Filter: f:method = "GET"
        Filter: (method = 'GET'::text)

-- The common term of an OR is the join's key.
EXPLAIN SELECT n FROM customer c, calls k WHERE (c.id = k.customer AND region = 'EU' AND n = 1) OR (c.id = k.customer AND region = 'US' AND n = 2);
----
QUERY PLAN text
Hash Join
  Hash Cond: (id = customer)
  Join Filter: (((region = 'EU'::text) AND (n = 1)) OR ((region = 'US'::text) AND (n = 2)))
  ->  Full Scan on customer c
        HBase Filter: (f:region = "EU" OR f:region = "US")
        Filter: ((region = 'EU'::text) OR (region = 'US'::text))
        Narrowed by Join: id
  ->  Full Scan on calls k
        HBase Filter: f:n ~ /^(?:[\t-\r ]*(?:\+?0*(?:1))\b|[\t-\r ]*(?:\+?0*(?:2))\b)/
        Filter: ((n = 1) OR (n = 2))

-- The key gives an order, and the ends of one.
EXPLAIN SELECT id FROM customer ORDER BY id DESC LIMIT 3 OFFSET 2;
----
QUERY PLAN text
Limit
  ->  Full Scan on customer
        Key Order: reverse

EXPLAIN SELECT min(id), max(id) FROM customer;
----
QUERY PLAN text
Aggregate
  ->  Append
        ->  Limit
              ->  Full Scan on customer
                    Key Order: forward
                    Filter: (id IS NOT NULL)
        ->  Limit
              ->  Full Scan on customer
                    Key Order: reverse
                    Filter: (id IS NOT NULL)

EXPLAIN SELECT id FROM customer ORDER BY credit LIMIT 3;
----
QUERY PLAN text
Limit
  ->  Sort
        Sort Key: credit
        Top: '3'::bigint
        ->  Full Scan on customer

-- Subqueries become joins.
EXPLAIN SELECT id FROM customer c WHERE NOT EXISTS (SELECT FROM calls WHERE customer = c.id AND n > credit);
----
QUERY PLAN text
Hash Anti Join
  Hash Cond: (id = customer)
  Join Filter: (n > credit)
  ->  Full Scan on customer c
  ->  Full Scan on calls

EXPLAIN SELECT id FROM customer WHERE id IN (SELECT customer FROM calls WHERE n = 0);
----
QUERY PLAN text
Hash Semi Join
  Hash Cond: (id = customer)
  ->  Full Scan on customer
        Narrowed by Join: id
  ->  Full Scan on calls
        HBase Filter: f:n ~ /^(?:[\t-\r ]*(?:\+?0*(?:0)|-0*(?:0))\b)/
        Filter: (n = 0)

EXPLAIN SELECT id, (SELECT count(*) FROM calls WHERE customer = c.id) FROM customer c WHERE id = 'a';
----
QUERY PLAN text
Hash Right Join
  Hash Cond: (customer = id)
  ->  HashAggregate
        Group Key: customer
        ->  Full Scan on calls
              Narrowed by Join: customer
  ->  Get on customer c
        Keys: 1
        Filter: (id = 'a'::text)

EXPLAIN UPDATE customer c SET credit = (SELECT sum(n) FROM calls WHERE customer = c.id);
----
QUERY PLAN text
Update on customer
  ->  Hash Left Join
        Hash Cond: (id = customer)
        ->  Full Scan on customer c
        ->  HashAggregate
              Group Key: customer
              ->  Full Scan on calls

-- One that could fail on other customers' rows does not.
EXPLAIN SELECT (SELECT sum(100 / n) FROM calls WHERE customer = c.id) FROM customer c;
----
QUERY PLAN text
Full Scan on customer c
  SubPlan
    ->  Aggregate
          ->  Full Scan on calls
                Filter: (customer = id)
                Narrowed When Run: (customer = id)

-- A WITH query that is read once is planned in place.
EXPLAIN WITH eu AS (SELECT * FROM customer WHERE region = 'EU') SELECT credit FROM eu WHERE id = 'a';
----
QUERY PLAN text
Get on customer
  Keys: 1
  Filter: ((region = 'EU'::text) AND (id = 'a'::text))

-- A subquery that runs for each row reads its table once, into a hash table or a list.
EXPLAIN SELECT id, (SELECT n FROM calls WHERE method = c.region ORDER BY n LIMIT 1) FROM customer c;
----
QUERY PLAN text
Full Scan on customer c
  SubPlan
    ->  Limit
          ->  Sort
                Sort Key: n
                Top: '1'::bigint
                ->  Hash Join
                      Hash Cond: (region = method)
                      ->  Result
                      ->  Full Scan on calls

EXPLAIN SELECT * FROM customer c, LATERAL (SELECT sum(n) FROM calls WHERE n < c.credit AND method = 'GET') l;
----
QUERY PLAN text
Nested Loop
  ->  Full Scan on customer c
  ->  Aggregate
        ->  Filter
              Filter: (n < credit)
              ->  Materialize
                    ->  Full Scan on calls
                          HBase Filter: f:method = "GET"
                          Filter: (method = 'GET'::text)

-- It does not if it finds its rows by key, or runs for one row.
EXPLAIN SELECT id, (SELECT n FROM calls WHERE customer = c.id ORDER BY id DESC LIMIT 1) FROM customer c;
----
QUERY PLAN text
Full Scan on customer c
  SubPlan
    ->  Limit
          ->  Full Scan on calls
                Key Order: reverse
                Filter: (customer = id)
                Narrowed When Run: (customer = id)

EXPLAIN SELECT id, (SELECT n FROM calls WHERE method = c.region ORDER BY n LIMIT 1) FROM customer c WHERE id = 'a';
----
QUERY PLAN text
Get on customer c
  Keys: 1
  Filter: (id = 'a'::text)
  SubPlan
    ->  Limit
          ->  Sort
                Sort Key: n
                Top: '1'::bigint
                ->  Full Scan on calls
                      Filter: (method = region)
                      Narrowed When Run: (method = region)
