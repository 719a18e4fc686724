CREATE FOREIGN TABLE raw_transfers (id bytea PRIMARY KEY) SERVER hbase OPTIONS (table 'transfers', family 'd', create 'true');
CREATE FOREIGN TABLE raw_events (id bytea PRIMARY KEY) SERVER hbase OPTIONS (table 'events', family 'd', create 'true');
