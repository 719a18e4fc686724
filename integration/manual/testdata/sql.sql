CREATE TABLE prices (month date PRIMARY KEY, per_read numeric(6,4), per_write numeric(6,4));
CREATE TABLE usage (customer text PRIMARY KEY, gets bigint, heads bigint);
