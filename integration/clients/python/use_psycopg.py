"""Uses psycopg 3 on the server that the PG* variables name."""

import datetime as dt
import decimal
import ipaddress
import uuid

import psycopg
from psycopg.rows import TupleRow
from psycopg.types import TypeInfo
from psycopg.types.json import Jsonb

from transcript import browsing, say

Connection = psycopg.Connection[TupleRow]

MOMENT = dt.datetime(2013, 10, 31, 1, 2, 3, 4, tzinfo=dt.UTC)
VALUES = (
    *(False, 7, 2**40, 0.5, 1e-300, decimal.Decimal("-1.10"), "é%\\", b"\x00'"),
    *(MOMENT.date(), MOMENT.time(), MOMENT.replace(tzinfo=None), MOMENT, dt.timedelta(days=-1, seconds=5)),
    *(uuid.UUID(int=5), ipaddress.ip_address("::1"), Jsonb({"a": None}), [1, None], ["{", ""]),
)


def refusal(conn: Connection, sql: str) -> object:
    try:
        conn.execute(sql.encode())
    except psycopg.Error as error:
        return error.sqlstate
    return "FAILED to be refused"


def round_trip(conn: Connection, key: int, placeholder: str, *, binary: bool) -> object:
    sql = f"INSERT INTO shop.kinds VALUES ({', '.join([placeholder] * (len(VALUES) + 1))}) RETURNING *"
    return conn.execute(sql.encode(), (key, *VALUES), binary=binary).fetchone()


def described(conn: Connection) -> object:
    columns = conn.execute("SELECT * FROM shop.kinds, shop.customers").description or []
    return [(c.name, c.type_display, c.internal_size) for c in columns]


def prepared(conn: Connection) -> object:
    """The driver prepares a query after five runs, and deallocates it after a change of definitions."""
    found = [conn.execute("SELECT name FROM shop.customers WHERE id = %s", (i % 3,)).fetchone() for i in range(8)]
    count = conn.execute("SELECT count(*) FROM pg_prepared_statements").fetchone()
    conn.execute("DROP MATERIALIZED VIEW shop.totals")
    return found, count, conn.execute("SELECT count(*) FROM pg_prepared_statements").fetchone()


def many(conn: Connection) -> object:
    cursor = conn.cursor()
    cursor.executemany("INSERT INTO shop.customers (name) VALUES (%s) RETURNING id", [["A"], ["B"]], returning=True)
    return [result.fetchone() for result in cursor.results()]


def pipeline(conn: Connection) -> object:
    with conn.pipeline(), conn.transaction():
        conn.execute("UPDATE shop.customers SET credit = credit + %s", (1,))
        cursors = [conn.execute("SELECT credit FROM shop.customers WHERE id = %s", (i,)) for i in (1, 2, 99)]
    return [cursor.fetchall() for cursor in cursors]


def copy(conn: Connection) -> object:
    cursor = conn.cursor()
    with cursor.copy('COPY shop."Calls" (customer, at, bytes) FROM STDIN (FORMAT binary)') as inward:
        inward.set_types(["int4", "timestamptz", "int8"])
        for i in range(2500):
            inward.write_row((1, MOMENT + dt.timedelta(seconds=i), i))
    with cursor.copy('COPY (SELECT * FROM shop."Calls" ORDER BY at LIMIT %s) TO STDOUT', (2,)) as outward:
        return list(outward.rows())


def server_cursor(conn: Connection, *, withhold: bool) -> object:
    with conn.transaction():
        cursor = conn.cursor("sizes", withhold=withhold)
        cursor.execute('SELECT bytes FROM shop."Calls" WHERE bytes >= %s ORDER BY at', (10,))
        first = cursor.fetchmany(2)
        cursor.scroll(1000)
        second = cursor.fetchone()
    with cursor:
        return first, second, sum(row[0] for row in cursor) if withhold else None


def diagnostics(conn: Connection) -> object:
    try:
        conn.execute("INSERT INTO shop.customers (name) VALUES ('Bo')")
    except psycopg.errors.UniqueViolation as error:
        d = error.diag
        return d.message_primary, d.message_detail, d.schema_name, d.table_name, d.constraint_name
    return "FAILED to be refused"


def tour(conn: Connection) -> None:
    for binary in (False, True):
        say("read", conn.execute("SELECT * FROM shop.kinds WHERE k < 3 ORDER BY k", binary=binary).fetchall)
        for i, placeholder in enumerate(("%s", "%t", "%b")):
            say(f"write {placeholder}", round_trip, conn, 10 + 2 * i + binary, placeholder, binary=binary)
    for step in (described, prepared, many, pipeline, copy, diagnostics):
        say(step.__name__, step, conn)
    for withhold in (False, True):
        say("server cursor", server_cursor, conn, withhold=withhold)
    say("stream", lambda: sum(row[0] for row in conn.cursor().stream('SELECT bytes FROM shop."Calls"')))
    say("types", lambda: [TypeInfo.fetch(conn, name) for name in ("inet", "hstore")])
    conn.execute("SET TIME ZONE 'Asia/Kolkata'; SET statement_timeout = '1s'")
    say("zone", lambda: conn.execute("SELECT %s", (MOMENT,)).fetchone())
    say("timeout", refusal, conn, "SELECT pg_sleep(60)")


with psycopg.connect(autocommit=True) as connection:
    if browsing():
        say("rows", connection.execute("SELECT * FROM logs WHERE port > %s", (0,)).fetchall)
        say("write", refusal, connection, "DELETE FROM logs")
    else:
        tour(connection)
