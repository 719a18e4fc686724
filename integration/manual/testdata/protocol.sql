CREATE TABLE usage (customer text, month date, calls bigint, PRIMARY KEY (customer, month));
