CREATE TABLE t (a int PRIMARY KEY, b text, c json);
----
CREATE TABLE

CREATE VIEW v AS SELECT a FROM t;
----
CREATE VIEW

ANALYZE t;
----
ANALYZE

INSERT INTO t VALUES (1, 'x', '{}'), (2, NULL, NULL);
----
INSERT 0 2

ANALYSE t (b, c), v;
----
ANALYZE

ANALYZE (SKIP_LOCKED, VERBOSE false) t;
----
ANALYZE

VACUUM ANALYZE t (a);
----
VACUUM

ANALYZE nothing;
----
ERROR 42P01

ANALYZE t (nothing);
----
ERROR 42703

ANALYZE t (a, a);
----
ERROR 42701

ANALYZE (nothing) t;
----
ERROR 42601

BEGIN READ ONLY;
----
BEGIN

ANALYZE t;
----
ANALYZE

COMMIT;
----
COMMIT

SELECT x.a FROM t x JOIN t y USING (b) WHERE x.c IS NOT NULL AND y.a < 2 AND 1 / (y.a - 2) < 0;
----
a integer
1
