CREATE TABLE visits (id int PRIMARY KEY, at timestamptz, wall timestamp(0), day date, took interval);
----
CREATE TABLE

INSERT INTO visits VALUES (1, '2024-03-10 06:59:59.5+00', '2024-03-10 02:30:00.5', 'March 10, 2024', '1.5 hours'),
  (2, '2024-03-10T07:00:00Z', '2024-11-03 01:30', '2024-02-29', '1 mon -1 day'), (3, '2024-11-03 01:30 EST', '0044-03-15 12:00 BC', '1999-12-31', 'P2DT3M'),
  (4, 'infinity', '-infinity', 'infinity', '-00:00:01'), (5, NULL, NULL, NULL, NULL);
----
INSERT 0 5

SELECT * FROM visits;
----
id integer|at timestamp with time zone|wall timestamp(0) without time zone|day date|took interval
1|2024-03-10 06:59:59.5+00|2024-03-10 02:30:01|2024-03-10|01:30:00
2|2024-03-10 07:00:00+00|2024-11-03 01:30:00|2024-02-29|1 mon -1 days
3|2024-11-03 06:30:00+00|0044-03-15 12:00:00 BC|1999-12-31|2 days 00:03:00
4|infinity|-infinity|infinity|-00:00:01
5|NULL|NULL|NULL|NULL

SELECT id, day < timestamp '2024-03-10' AS a, day <= timestamp '2024-03-10' AS b, day = date '2024-03-09' + interval '1 day' AS c,
  day < timestamp '2024-03-10 00:00:01' AS d, day >= timestamp '2024-03-10 00:00:01' AS e, day <> timestamp '2024-03-10 12:00' AS f,
  timestamp '1999-12-31 23:00' > day AS g, timestamp '1999-12-30 23:00' >= day AS h, day < timestamp 'infinity' AS i FROM visits ORDER BY id;
----
id integer|a boolean|b boolean|c boolean|d boolean|e boolean|f boolean|g boolean|h boolean|i boolean
1|f|t|t|t|f|t|f|f|t
2|t|t|f|t|f|t|f|f|t
3|t|t|f|t|f|t|t|f|t
4|f|f|f|f|t|t|f|f|f
5|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL

SELECT date_trunc('day', at) AS day, count(*), sum(took), avg(took), min(wall), max(day) FROM visits GROUP BY 1;
----
day timestamp with time zone|count bigint|sum interval|avg interval|min timestamp without time zone|max date
2024-03-10 00:00:00+00|2|1 mon -1 days +01:30:00|15 days -11:15:00|2024-03-10 02:30:01|2024-03-10
2024-11-03 00:00:00+00|1|2 days 00:03:00|2 days 00:03:00|0044-03-15 12:00:00 BC|1999-12-31
NULL|1|NULL|NULL|NULL|NULL
infinity|1|-00:00:01|-00:00:01|-infinity|infinity

SELECT id, sum(took) OVER (ORDER BY id ROWS 1 PRECEDING) FROM visits;
----
id integer|sum interval
1|01:30:00
2|1 mon -1 days +01:30:00
3|1 mon 1 day 00:03:00
4|2 days 00:02:59
5|-00:00:01

SELECT id, extract(year FROM day), extract(epoch FROM at), date_part('dow', wall), extract(second FROM at), extract(epoch FROM took) FROM visits;
----
id integer|extract numeric|extract numeric|date_part double precision|extract numeric|extract numeric
1|2024|1710053999.500000|0|59.500000|5400.000000
2|2024|1710054000.000000|0|0.000000|2505600.000000
3|1999|1730615400.000000|5|0.000000|172980.000000
4|Infinity|Infinity|NULL|NULL|-1.000000
5|NULL|NULL|NULL|NULL|NULL

SELECT id, at AT TIME ZONE 'Asia/Kolkata', wall AT TIME ZONE 'America/New_York', date_bin('15 minutes', at, '2000-01-01') FROM visits;
----
id integer|timezone timestamp without time zone|timezone timestamp with time zone|date_bin timestamp with time zone
1|2024-03-10 12:29:59.5|2024-03-10 07:30:01+00|2024-03-10 06:45:00+00
2|2024-03-10 12:30:00|2024-11-03 06:30:00+00|2024-03-10 07:00:00+00
3|2024-11-03 12:00:00|0044-03-15 16:56:02+00 BC|2024-11-03 06:30:00+00
4|infinity|-infinity|infinity
5|NULL|NULL|NULL

SELECT id, day + 1, day + took, at - took, took * 2, took / 3, -took, justify_interval(took), isfinite(at) FROM visits;
----
id integer|?column? date|?column? timestamp without time zone|?column? timestamp with time zone|?column? interval|?column? interval|?column? interval|justify_interval interval|isfinite boolean
1|2024-03-11|2024-03-10 01:30:00|2024-03-10 05:29:59.5+00|03:00:00|00:30:00|-01:30:00|01:30:00|t
2|2024-03-01|2024-03-28 00:00:00|2024-02-11 07:00:00+00|2 mons -2 days|10 days -08:00:00|-1 mons +1 day|29 days|t
3|2000-01-01|2000-01-02 00:03:00|2024-11-01 06:27:00+00|4 days 00:06:00|16:01:00|-2 days -00:03:00|2 days 00:03:00|t
4|infinity|infinity|infinity|-00:00:02|-00:00:00.333333|00:00:01|-00:00:01|f
5|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL

SELECT id, at - '2024-01-01', day - '2024-01-01', age(at, '2020-01-31') FROM visits WHERE id < 4;
----
id integer|?column? interval|?column? integer|age interval
1|69 days 06:59:59.5|69|4 years 1 mon 10 days 06:59:59.5
2|69 days 07:00:00|59|4 years 1 mon 10 days 07:00:00
3|307 days 06:30:00|-8767|4 years 9 mons 3 days 06:30:00

SELECT at - at FROM visits;
----
ERROR 22008

SELECT id FROM visits WHERE at::date = '2024-03-10';
----
id integer
1
2

SELECT id FROM visits WHERE day < wall OR at > day + time '12:00';
----
id integer
1
2
3

SELECT id FROM visits ORDER BY took DESC, id;
----
id integer
5
2
3
1
4

SET TimeZone = 'America/New_York';
----
SET

SELECT id, at, wall::timestamptz, at::date, at::time, at::timestamp(0), date_trunc('day', at), at + interval '1 day', at + interval '24 hours' FROM visits;
----
id integer|at timestamp with time zone|wall timestamp with time zone|at date|at time without time zone|at timestamp(0) without time zone|date_trunc timestamp with time zone|?column? timestamp with time zone|?column? timestamp with time zone
1|2024-03-10 01:59:59.5-05|2024-03-10 03:30:01-04|2024-03-10|01:59:59.5|2024-03-10 02:00:00|2024-03-10 00:00:00-05|2024-03-11 01:59:59.5-04|2024-03-11 02:59:59.5-04
2|2024-03-10 03:00:00-04|2024-11-03 01:30:00-05|2024-03-10|03:00:00|2024-03-10 03:00:00|2024-03-10 00:00:00-05|2024-03-11 03:00:00-04|2024-03-11 03:00:00-04
3|2024-11-03 01:30:00-05|0044-03-15 12:00:00-04:56:02 BC|2024-11-03|01:30:00|2024-11-03 01:30:00|2024-11-03 00:00:00-04|2024-11-04 01:30:00-05|2024-11-04 01:30:00-05
4|infinity|-infinity|infinity|NULL|infinity|infinity|infinity|infinity
5|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL

SELECT id, to_char(at, 'YYYY-MM-DD HH24:MI:SS TZ OF'), to_char(day, 'FMDay, FMDDth FMMonth IYYY'), to_char(took, 'DD HH24:MI') FROM visits;
----
id integer|to_char text|to_char text|to_char text
1|2024-03-10 01:59:59 EST -05|Sunday, 10th March 2024|00 01:30
2|2024-03-10 03:00:00 EDT -04|Thursday, 29th February 2024|-1 00:00
3|2024-11-03 01:30:00 EST -05|Friday, 31st December 1999|02 00:03
4|NULL|NULL|00 00:00
5|NULL|NULL|NULL

SELECT * FROM generate_series('2024-03-09'::timestamptz, '2024-03-11', '1 day');
----
generate_series timestamp with time zone
2024-03-09 00:00:00-05
2024-03-10 00:00:00-05
2024-03-11 00:00:00-04

SELECT generate_series('2024-01-31'::date, '2024-04-01'::date, '1 month');
----
generate_series timestamp with time zone
2024-01-31 00:00:00-05
2024-02-29 00:00:00-05
2024-03-29 00:00:00-04

RESET TimeZone;
----
RESET

SELECT interval '1' year, interval '1:2' minute to second, interval(1) '1.26 s', '1 day 2:03:04'::interval day to hour, time(0) '23:59:59.5';
----
interval interval year|interval interval minute to second|interval interval(1)|interval interval day to hour|time time(0) without time zone
1 year|00:01:02|00:00:01.3|1 day 02:00:00|24:00:00

SELECT interval '1 mon' = interval '30 days', count(DISTINCT i) FROM (VALUES (interval '1 day'), ('24 hours'), ('1 hour')) t(i);
----
?column? boolean|count bigint
t|2

SELECT (date '2024-01-01', date '2024-02-01') OVERLAPS (date '2024-01-31', interval '1 day'), (time '1:00', time '2:00') OVERLAPS (time '2:00', time '3:00');
----
overlaps boolean|overlaps boolean
t|f

SELECT current_date = now()::date, localtimestamp = now()::timestamp, current_timestamp = now(), 'today'::date = current_date, age(current_date::timestamp);
----
?column? boolean|?column? boolean|?column? boolean|?column? boolean|age interval
t|t|t|t|00:00:00

SELECT make_date(2024, 2, 29), make_timestamptz(2024, 6, 1, 12, 0, 0, 'Europe/Paris'), make_interval(0, 0, 1, 1), to_timestamp(0);
----
make_date date|make_timestamptz timestamp with time zone|make_interval interval|to_timestamp timestamp with time zone
2024-02-29|2024-06-01 10:00:00+00|8 days|1970-01-01 00:00:00+00

SELECT make_interval(days => 10, mins => 5);
----
make_interval interval
10 days 00:05:00

SELECT to_timestamp('10/Oct/2000:13:55:36 -0700', 'DD/Mon/YYYY:HH24:MI:SS TZHTZM'), to_date('2024-W09-4', 'IYYY-"W"IW-ID');
----
to_timestamp timestamp with time zone|to_date date
2000-10-10 20:55:36+00|2024-02-29

SELECT to_char(1234567.891, 'FM9,999,990.00'), to_char(-5, '999PR'), to_char(0.5::float8, '0.999EEEE'), to_number('$1,234.50', 'L9,999.99');
----
to_char text|to_char text|to_char text|to_number numeric
1,234,567.89|  <5>| 5.000e-01|1234.50

SELECT date '2023-02-29';
----
ERROR 22008

SELECT timestamp 'soon';
----
ERROR 22007

SELECT now() AT TIME ZONE 'Mars/Olympus';
----
ERROR 22023

SELECT extract(hour FROM date '2024-01-01');
----
ERROR 0A000

SELECT date '2024-01-01' + '1 day';
----
ERROR 42725
