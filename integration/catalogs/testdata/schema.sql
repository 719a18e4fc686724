CREATE SCHEMA billing;
COMMENT ON SCHEMA billing IS 'Who owes what';
CREATE TABLE customers (
  id serial PRIMARY KEY,
  name varchar(40) NOT NULL CHECK (name <> ''),
  email text UNIQUE,
  tier char(3) DEFAULT 'std',
  credit numeric(10,2) DEFAULT 0 CHECK (credit >= 0),
  gone int,
  tags text[],
  since timestamptz(3) DEFAULT now(),
  "Mixed Case" jsonb
);
ALTER TABLE customers DROP COLUMN gone;
ALTER TABLE customers ADD COLUMN active boolean DEFAULT true;
CREATE INDEX customers_lower ON customers (lower(name), since DESC) INCLUDE (tier) WHERE credit > 0;
COMMENT ON TABLE customers IS 'One row for each customer';
COMMENT ON COLUMN customers.since IS 'First order';
COMMENT ON INDEX customers_lower IS 'For look-ups by name';
COMMENT ON CONSTRAINT customers_pkey ON customers IS 'The key';
CREATE TABLE billing.usage (
  customer uuid, month date, calls bigint GENERATED ALWAYS AS IDENTITY (START 10), share float4, total float8,
  client inet, took interval day to second(2), raw bytea, at time, seen timestamp, small smallint,
  PRIMARY KEY (customer, month), CONSTRAINT one_client UNIQUE (month, client)
);
CREATE TABLE notes (body text);
CREATE SEQUENCE tickets AS integer START 5 INCREMENT 2 CYCLE;
CREATE VIEW good_customers AS SELECT id, name, credit FROM customers WHERE credit > 100 AND active;
COMMENT ON VIEW good_customers IS 'Worth a call';
CREATE MATERIALIZED VIEW billing.totals AS SELECT month, sum(calls) AS calls FROM billing.usage GROUP BY month;
CREATE UNIQUE INDEX ON billing.totals (month);
CREATE FOREIGN TABLE logs (id text ROW KEY, src inet OPTIONS (cell 'f:source'), port int)
  SERVER hbase OPTIONS (create 'true', family 'f', server_timestamps 'true', table 'NAMESPACE:logs');
COMMENT ON FOREIGN TABLE logs IS 'The firewall';
COMMENT ON COLUMN logs.src IS 'Who called';
GRANT SELECT ON customers, good_customers TO pg_read_all_data;
GRANT INSERT, UPDATE ON notes TO PUBLIC;
