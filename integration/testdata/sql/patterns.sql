-- LIKE does not backtrack, and _ is a character.
SELECT repeat('a', 30) LIKE '%a%a%a%a%a%a%a%a%b' AS a, 'é' LIKE '_' AS b, 'é'::bytea LIKE '__' AS c, 'É' ILIKE 'é' AS d, 'a'::char(2) LIKE 'a' AS e;
----
a boolean|b boolean|c boolean|d boolean|e boolean
f|t|t|f|f

SELECT 'a%' LIKE 'a#%' ESCAPE '#' AS a, 'a\' LIKE 'a\' ESCAPE '' AS b, 'a' LIKE 'a\' AS c;
----
a boolean|b boolean|c boolean
t|t|f

SELECT 'ab' LIKE 'a\';
----
ERROR 22025

SELECT 'a' LIKE 'a' ESCAPE 'xy';
----
ERROR 22025

SELECT s, p, s LIKE p AS l, s ~ p AS r FROM unnest(ARRAY['abc', 'a.c']) AS s, unnest(ARRAY['a_c', 'a.c', '%b%']) AS p;
----
s text|p text|l boolean|r boolean
a.c|%b%|f|f
a.c|a.c|t|t
a.c|a_c|t|f
abc|%b%|t|f
abc|a.c|f|t
abc|a_c|t|f

-- The longest branch wins, wherever it is written.
SELECT regexp_match('https://x', '(http|https)(.*)') AS a, substring('abcd', 'a|ab|abc') AS b, regexp_match('abcd', '(a|ab)(c|bcd)(d*)') AS c;
----
a text[]|b text|c text[]
{https,://x}|abc|{ab,c,d}

-- The first quantifier decides whether the whole match is long or short.
SELECT regexp_match('id01234z', '(.*?)(\d+)(.*)') AS a, regexp_match('id01234z', '(?:(.*?)(\d+)(.*)){1,1}') AS b, regexp_match('aaa', '(a+)+') AS c;
----
a text[]|b text[]|c text[]
{id,0,""}|{id,01234,z}|{a}

SELECT regexp_replace('1234567', '(?<=\d)(?=(\d{3})+$)', ',', 'g') AS a, regexp_replace('one two', '\m(.)', '<\1>', 'g') AS b, regexp_replace('aaa', '^a', 'b', 'g') AS c;
----
a text|b text|c text
1,234,567|<o>ne <t>wo|baa

SELECT regexp_replace('abc', 'b*', '-', 'g') AS a, regexp_split_to_array('a  é', '\s*') AS b, regexp_count('éé', '') AS c, regexp_instr('ééa', 'a') AS d, regexp_count('a', '', 3) AS e;
----
a text|b text[]|c integer|d integer|e integer
-a--c-|{a,é}|3|3|0

SELECT E'a\nb' ~ 'a.b' AS a, E'a\nb' ~ '(?n)^b' AS b, E'a\nb' ~ '^b' AS c, 'é' ~ '\w' AS d, 'a.b' ~ '***=a.b' AS e, 'ab' ~ '(?x) a b # c' AS f;
----
a boolean|b boolean|c boolean|d boolean|e boolean|f boolean
t|t|f|f|t|t

SELECT regexp_matches('ab', '(a)|(b)', 'g');
----
regexp_matches text[]
{NULL,b}
{a,NULL}

SELECT 'a' ~ '(';
----
ERROR 2201B

SELECT regexp_match('a', 'a', 'g');
----
ERROR 22023

SELECT 'a.c' SIMILAR TO 'a.c' AS a, 'abc' SIMILAR TO 'a.c' AS b, 'a%' SIMILAR TO '[a%]{2}' AS c, 'a_' SIMILAR TO '[[:alpha:]_]+' AS d, ']' SIMILAR TO '[]%]' AS e, 'ab' SIMILAR TO 'a|b' AS f;
----
a boolean|b boolean|c boolean|d boolean|e boolean|f boolean
t|f|t|t|t|f

SELECT substring('foobar' SIMILAR '%#"o_b#"%' ESCAPE '#') AS a, substring('foobar' SIMILAR '#"o_b#"%' ESCAPE '#') AS b;
----
a text|b text
oob|NULL

SELECT format('%2$s %1$s %s|%-4s|%*s|%L|%I', 'a', 'b', 'é', -3, 'c', NULL, 'user');
----
format text
b a b|é   |c  |NULL|"user"

SELECT encode(repeat('a', 58)::bytea, 'base64') = repeat('YWFh', 19) || E'\nYQ==' AS a, decode(E'YW\n Fh', 'base64') AS b, encode('\x005c80', 'escape') AS c;
----
a boolean|b bytea|c text
t|\x616161|\000\\\200
