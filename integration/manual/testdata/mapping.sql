CREATE FOREIGN TABLE raw_filterlogs (id text PRIMARY KEY, action text, anchor text, n bigint OPTIONS (cell 'c:n', encoding 'bytes'))
  SERVER hbase OPTIONS (table 'filterlogs', family 'f', create 'true');
INSERT INTO raw_filterlogs VALUES ('5ba93c9d', 'block', 'wan', 1);
CREATE FOREIGN TABLE raw_visits (id text PRIMARY KEY, page text, tag text OPTIONS (cell 't:tag_a'))
  SERVER hbase OPTIONS (table 'visits', family 'd', create 'true');
