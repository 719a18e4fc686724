CREATE SCHEMA IF NOT EXISTS demo;

-- An object store's call logs: a directory of TSV files, read where they are.
CREATE FOREIGN TABLE IF NOT EXISTS demo.logs (
  at timestamp, customer uuid, region text, bucket text, method text, object text
) SERVER files OPTIONS (path 'pghbase-demo/logs', format 'tsv');

SELECT * FROM demo.logs ORDER BY at, region LIMIT 3;

-- An HBase table that any HBase client can read. The month is part of the row key,
-- so that November does not replace October.
CREATE FOREIGN TABLE IF NOT EXISTS demo.usage (
  customer uuid, month date, gets bigint, heads bigint, puts bigint, posts bigint,
  PRIMARY KEY (customer, month)
) SERVER hbase OPTIONS (table '{namespace}:usage', family 'b', key_separator '|', create 'true');

-- The roll-up. The column list puts each count in its place, and UPSERT makes it safe to run again.
UPSERT INTO demo.usage (customer, month, gets, heads, puts, posts)
SELECT customer, date_trunc('month', at)::date,
       count(*) FILTER (WHERE method = 'GET'), count(*) FILTER (WHERE method = 'HEAD'),
       count(*) FILTER (WHERE method = 'PUT'), count(*) FILTER (WHERE method = 'POST')
FROM demo.logs
WHERE at >= '2013-10-01' AND at < '2013-12-01'
GROUP BY 1, 2;

-- What a call cost in each month.
CREATE FOREIGN TABLE IF NOT EXISTS demo.prices (
  month date PRIMARY KEY, per_read numeric(6,4), per_write numeric(6,4)
) SERVER hbase OPTIONS (table '{namespace}:prices', family 'p', create 'true');

UPSERT INTO demo.prices (month, per_read, per_write)
VALUES ('2013-10-01', 0.0040, 0.0500), ('2013-11-01', 0.0035, 0.0450);

-- The largest bills.
SELECT u.customer, u.month, u.gets + u.heads AS reads, u.puts + u.posts AS writes,
       round((u.gets + u.heads) * p.per_read + (u.puts + u.posts) * p.per_write, 2) AS amount
FROM demo.usage u JOIN demo.prices p ON p.month = u.month
ORDER BY amount DESC, u.customer
LIMIT 5;

-- Each month in all.
SELECT u.month, count(*) AS customers, sum(u.gets + u.heads + u.puts + u.posts) AS calls,
       sum(round((u.gets + u.heads) * p.per_read + (u.puts + u.posts) * p.per_write, 2)) AS billed
FROM demo.usage u JOIN demo.prices p ON p.month = u.month
GROUP BY u.month
ORDER BY u.month;
