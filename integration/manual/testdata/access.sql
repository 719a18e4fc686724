CREATE TABLE logs (ts timestamptz, client inet, method text, status int);
