CREATE TABLE usage (customer text, month date, calls bigint, note text, PRIMARY KEY (customer, month));
CREATE TABLE accounts (id bigint PRIMARY KEY, email text, active boolean);
CREATE FOREIGN TABLE filterlogs (id text PRIMARY KEY, action text, src inet, port int)
  SERVER hbase OPTIONS (family 'f', create 'true', server_timestamps 'true', no_deletes 'true');
