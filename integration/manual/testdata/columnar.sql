CREATE FOREIGN TABLE filterlogs (id text PRIMARY KEY, action text, src inet, port int)
  SERVER hbase OPTIONS (family 'f', create 'true', server_timestamps 'true', no_deletes 'true');
