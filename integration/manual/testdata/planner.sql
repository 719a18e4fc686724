CREATE TABLE calls (id bigint PRIMARY KEY, customer text, day date);
CREATE TABLE payment (id bigint PRIMARY KEY, amount numeric) WITH (columnar = off);
CREATE TABLE refund (id bigint PRIMARY KEY, payment bigint, reason int) WITH (columnar = off);
INSERT INTO payment SELECT i, i % 100 FROM generate_series(1, 26000) i;
INSERT INTO refund SELECT i, i * 13, i % 5 FROM generate_series(1, 2000) i;
ANALYZE;
