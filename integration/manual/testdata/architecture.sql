CREATE FOREIGN TABLE transfers (bin timestamptz, vo text, src text, dst text, bytes bigint, PRIMARY KEY (bin, vo, src, dst))
  SERVER hbase OPTIONS (family 'd', key_separator '|', create 'true');
