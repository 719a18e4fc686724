-- Stands for the table that a first load leaves.
CREATE TABLE pghbase_loads (id bigint);
CREATE ROLE web;
