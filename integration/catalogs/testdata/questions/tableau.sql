-- Statements of the kinds that Tableau sends besides its driver's: probes of what the server can do, and then a worksheet's.
SHOW "lc_collate";
SET extra_float_digits = 3;
SELECT * INTO TEMPORARY TABLE "#Probe_1" FROM (SELECT 1 AS COL) AS PROBE LIMIT 1;
DROP TABLE "#Probe_1";
CREATE LOCAL TEMPORARY TABLE "#Probe_2" ("COL" INTEGER) ON COMMIT PRESERVE ROWS;
DROP TABLE "#Probe_2";
SELECT "INNER" AS "COL" FROM (SELECT 1 AS "INNER") "PROBE" GROUP BY 1;

-- Refused, as one probe expects.
SELECT "INNER" AS "COL" FROM (SELECT 1 AS "INNER") "PROBE" GROUP BY 2;

INSERT INTO customers (name, credit, since) VALUES ('Ann', 120, '2024-01-31 10:00+00'), ('Bob', 5, '2024-03-02 23:30+00');
CREATE LOCAL TEMPORARY TABLE "#Filter_3" ("X_name" VARCHAR(40) NOT NULL) ON COMMIT PRESERVE ROWS;
INSERT INTO "#Filter_3" ("X_name") VALUES ('Ann'), ('Bob');
CREATE INDEX "_index_#Filter_3" ON "#Filter_3" ("X_name");
SELECT CAST(TRUNC(EXTRACT(YEAR FROM "c"."since")) AS INTEGER) AS "yr:since:ok", DATE_TRUNC('MONTH', CAST("c"."since" AS TIMESTAMP)) AS "tmn:since:ok",
  CAST("c"."tier" AS TEXT) AS "tier", SUM("c"."credit") AS "sum:credit:ok", COUNT(DISTINCT "c"."name") AS "ctd:name:ok"
  FROM "public"."customers" "c" INNER JOIN "#Filter_3" "f" ON ("c"."name" IS NOT DISTINCT FROM "f"."X_name")
  WHERE "c"."since" >= (TIMESTAMP '2024-01-01 00:00:00.000') AND STRPOS(CAST(LOWER(CAST("c"."name" AS TEXT)) AS TEXT), CAST('' AS TEXT)) > 0 GROUP BY 1, 2, 3 ORDER BY 2 ASC NULLS FIRST;
SELECT SUM(CAST(1 AS BIGINT)) AS "cnt", MIN("q"."credit") FROM (SELECT * FROM customers) "q" HAVING (COUNT(1) > 0);
BEGIN;
DECLARE "SQL_CUR1" CURSOR WITH HOLD FOR SELECT "name" FROM "public"."customers" ORDER BY 1;
FETCH 2048 IN "SQL_CUR1";
COMMIT;
CLOSE "SQL_CUR1";
