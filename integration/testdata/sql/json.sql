CREATE TABLE events (id int PRIMARY KEY, kind text, body jsonb, raw json);
----
CREATE TABLE

INSERT INTO events VALUES (1, 'get', '{"user": {"name": "a\"b", "roles": ["x", "y"]}, "ms": 1.50}', '{"b": 1,  "a": [true, null], "b": 2}'),
  (2, 'get', '{"user": null, "ms": 20, "tags": []}', '[1, "two"]'), (3, 'put', '[1, {"a": 2}]', '"text"'), (4, NULL, NULL, NULL);
----
INSERT 0 4

SELECT * FROM events;
----
id integer|kind text|body jsonb|raw json
1|get|{"ms": 1.50, "user": {"name": "a\"b", "roles": ["x", "y"]}}|{"b": 1,  "a": [true, null], "b": 2}
2|get|{"ms": 20, "tags": [], "user": null}|[1, "two"]
3|put|[1, {"a": 2}]|"text"
4|NULL|NULL|NULL

SELECT id, body -> 'user', body -> 'user' ->> 'name', body #> '{user,roles,-1}', body #>> '{1,a}', body -> 0, raw -> 'b', raw ->> 1, raw #>> '{}' FROM events;
----
id integer|?column? jsonb|?column? text|?column? jsonb|?column? text|?column? jsonb|?column? json|?column? text|?column? text
1|{"name": "a\"b", "roles": ["x", "y"]}|a"b|"y"|NULL|NULL|2|NULL|{"b": 1,  "a": [true, null], "b": 2}
2|null|NULL|NULL|NULL|NULL|NULL|two|[1, "two"]
3|NULL|NULL|NULL|2|1|NULL|NULL|text
4|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL

SELECT id, body['user']['roles'][0], body[1]['a'] FROM events;
----
id integer|body jsonb|body jsonb
1|"x"|NULL
2|NULL|NULL
3|NULL|2
4|NULL|NULL

SELECT sum((body -> 'ms')::numeric), avg((body ->> 'ms')::float8) FROM events;
----
sum numeric|avg double precision
21.50|10.75

SELECT id, body @> '{"user": {"roles": ["y"]}}', body ? 'tags', body ?| ARRAY['ms', 'x'], body ?& ARRAY['ms', 'tags'], jsonb_typeof(body), json_typeof(raw) FROM events;
----
id integer|?column? boolean|?column? boolean|?column? boolean|?column? boolean|jsonb_typeof text|json_typeof text
1|t|f|t|f|object|object
2|f|t|t|t|object|array
3|f|f|f|f|array|string
4|NULL|NULL|NULL|NULL|NULL|NULL

SELECT id, body || '{"ms": 0}', body - 'user', body #- '{0}', jsonb_set(body, '{0}', 'true'), jsonb_strip_nulls(body), raw::jsonb FROM events;
----
id integer|?column? jsonb|?column? jsonb|?column? jsonb|jsonb_set jsonb|jsonb_strip_nulls jsonb|raw jsonb
1|{"ms": 0, "user": {"name": "a\"b", "roles": ["x", "y"]}}|{"ms": 1.50}|{"ms": 1.50, "user": {"name": "a\"b", "roles": ["x", "y"]}}|{"0": true, "ms": 1.50, "user": {"name": "a\"b", "roles": ["x", "y"]}}|{"ms": 1.50, "user": {"name": "a\"b", "roles": ["x", "y"]}}|{"a": [true, null], "b": 2}
2|{"ms": 0, "tags": [], "user": null}|{"ms": 20, "tags": []}|{"ms": 20, "tags": [], "user": null}|{"0": true, "ms": 20, "tags": [], "user": null}|{"ms": 20, "tags": []}|[1, "two"]
3|[1, {"a": 2}, {"ms": 0}]|[1, {"a": 2}]|[{"a": 2}]|[true, {"a": 2}]|[1, {"a": 2}]|"text"
4|NULL|NULL|NULL|NULL|NULL|NULL

SELECT id, e.* FROM events, jsonb_each_text(body) e WHERE id < 3;
----
id integer|key text|value text
1|ms|1.50
1|user|{"name": "a\"b", "roles": ["x", "y"]}
2|ms|20
2|tags|[]
2|user|NULL

SELECT id, value, ordinality FROM events, jsonb_array_elements(body #> '{user,roles}') WITH ORDINALITY;
----
id integer|value jsonb|ordinality bigint
1|"x"|1
1|"y"|2

SELECT json_object_keys(raw) FROM events WHERE id = 1;
----
json_object_keys text
a
b
b

SELECT kind, json_agg(id ORDER BY id), jsonb_agg(body -> 'ms' ORDER BY id), json_object_agg(id, kind ORDER BY id), jsonb_object_agg(id, raw) FROM events GROUP BY kind;
----
kind text|json_agg json|jsonb_agg jsonb|json_object_agg json|jsonb_object_agg jsonb
NULL|[4]|[null]|{ "4" : null }|{"4": null}
get|[1, 2]|[1.50, 20]|{ "1" : "get", "2" : "get" }|{"1": {"a": [true, null], "b": 2}, "2": [1, "two"]}
put|[3]|[null]|{ "3" : "put" }|{"3": "text"}

SELECT json_agg(e ORDER BY id), jsonb_agg(e ORDER BY id) FROM (SELECT id, kind FROM events) e;
----
json_agg json|jsonb_agg jsonb
[{"id":1,"kind":"get"}, 
 {"id":2,"kind":"get"}, 
 {"id":3,"kind":"put"}, 
 {"id":4,"kind":null}]|[{"id": 1, "kind": "get"}, {"id": 2, "kind": "get"}, {"id": 3, "kind": "put"}, {"id": 4, "kind": null}]

SELECT json_agg(id), jsonb_object_agg(id, id) FROM events WHERE false;
----
json_agg json|jsonb_object_agg jsonb
NULL|NULL

SELECT id, jsonb_agg(id) OVER (ORDER BY id ROWS 1 PRECEDING) FROM events;
----
id integer|jsonb_agg jsonb
1|[1]
2|[1, 2]
3|[2, 3]
4|[3, 4]

SELECT row_to_json(events), to_jsonb(events) - 'raw' FROM events;
----
row_to_json json|?column? jsonb
{"id":1,"kind":"get","body":{"ms": 1.50, "user": {"name": "a\"b", "roles": ["x", "y"]}},"raw":{"b": 1,  "a": [true, null], "b": 2}}|{"id": 1, "body": {"ms": 1.50, "user": {"name": "a\"b", "roles": ["x", "y"]}}, "kind": "get"}
{"id":2,"kind":"get","body":{"ms": 20, "tags": [], "user": null},"raw":[1, "two"]}|{"id": 2, "body": {"ms": 20, "tags": [], "user": null}, "kind": "get"}
{"id":3,"kind":"put","body":[1, {"a": 2}],"raw":"text"}|{"id": 3, "body": [1, {"a": 2}], "kind": "put"}
{"id":4,"kind":null,"body":null,"raw":null}|{"id": 4, "body": null, "kind": null}

SELECT json_build_object('at', timestamptz '2024-01-02 03:04+00', 'n', 1.0, 'list', ARRAY[[1], [2]], 'row', ROW(1, 'a')), jsonb_build_array(), to_json('a'::text);
----
json_build_object json|jsonb_build_array jsonb|to_json json
{"at" : "2024-01-02T03:04:00+00:00", "n" : 1.0, "list" : [[1],[2]], "row" : {"f1":1,"f2":"a"}}|[]|"a"

SELECT v FROM (VALUES ('{}'::jsonb), ('[]'), ('[0]'), ('null'), ('"a"'), ('1'), ('true')) t(v) ORDER BY v;
----
v jsonb
[]
null
"a"
1
true
[0]
{}

SELECT count(DISTINCT v) FROM (VALUES ('{"a": 1, "b": 2}'::jsonb), ('{"b": 2.0, "a": 1}')) t(v);
----
count bigint
1

SELECT DISTINCT raw FROM events;
----
ERROR 42883

SELECT jsonb_object_agg(kind, id) FROM events;
----
ERROR 22023

SELECT jsonb_array_length(body) FROM events;
----
ERROR 22023

SELECT (body -> 'user')::int FROM events;
----
ERROR 22023

SELECT '{"a": 1,}'::jsonb;
----
ERROR 22P02
