CREATE FOREIGN TABLE raw_filterlogs (id text PRIMARY KEY, action text, port int) SERVER hbase OPTIONS (table 'filterlogs', family 'f', create 'true');
INSERT INTO raw_filterlogs VALUES ('5ba93c9d', 'block', 443), ('6c01e2aa', 'pass', 80);
CREATE FOREIGN TABLE raw_billing (id text PRIMARY KEY, calls bigint) SERVER hbase OPTIONS (table 'central_billing', family 'b', create 'true');
INSERT INTO raw_billing VALUES ('b7dd0e15', 12);
