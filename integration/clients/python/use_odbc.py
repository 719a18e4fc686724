"""Uses psqlODBC, through pyodbc, on the server that the PG* variables name."""

import datetime as dt
import decimal
import os
from collections.abc import Iterable

import pyodbc

from transcript import browsing, say


def connect(options: str = "") -> pyodbc.Connection:
    keys = {"Server": "PGHOST", "Port": "PGPORT", "Database": "PGDATABASE", "UID": "PGUSER", "PWD": "PGPASSWORD", "SSLmode": "PGSSLMODE"}
    address = "".join(f"{key}={os.environ[variable]};" for key, variable in keys.items())
    return pyodbc.connect("Driver={PostgreSQL Unicode};" + address + options)


def listed(rows: Iterable[pyodbc.Row], *columns: str) -> list[tuple[object, ...]]:
    return [tuple(getattr(row, column) for column in columns) if columns else tuple(row) for row in rows]


def refusal(cursor: pyodbc.Cursor, sql: str) -> object:
    try:
        cursor.execute(sql)
    except pyodbc.Error as error:
        return error.args[0]
    return "FAILED to be refused"


def describe(cursor: pyodbc.Cursor, table: str) -> None:
    columns = ("column_name", "data_type", "type_name", "column_size", "decimal_digits", "nullable", "column_def", "auto_increment")
    say("columns", lambda: listed(cursor.columns(table=table, schema="shop"), *columns))
    say("key", lambda: listed(cursor.primaryKeys(table, schema="shop")))
    say("indexes", lambda: listed(cursor.statistics(table, schema="shop")))
    say("foreign keys", lambda: listed(cursor.foreignKeys(table, schema="shop")))
    say("referring keys", lambda: listed(cursor.foreignKeys(foreignTable=table, foreignSchema="shop")))
    say("row identifier", lambda: listed(cursor.rowIdColumns(table, schema="shop")))


def write(cursor: pyodbc.Cursor) -> object:
    moment = dt.datetime(2013, 10, 31, 1, 2, 3, 4000)
    values = (True, 2**40, 0.1, decimal.Decimal("-1.10"), "é'\\", b"\x00'", moment.date(), moment)
    insert = "INSERT INTO shop.kinds (k, b, i8, f8, n, t, raw, d, ts) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
    cursor.execute(insert, 10, *values)
    cursor.execute(insert, 11, *[None] * len(values))
    cursor.fast_executemany = True
    cursor.executemany("INSERT INTO shop.kinds (k, t) VALUES (?, ?)", [(k, str(k)) for k in range(100, 400)])
    return listed(cursor.execute("SELECT * FROM shop.kinds WHERE k BETWEEN ? AND ? ORDER BY k", 1, 100))


def tour(conn: pyodbc.Connection) -> None:
    cursor = conn.cursor()
    facts = (pyodbc.SQL_DBMS_NAME, pyodbc.SQL_MAX_COLUMN_NAME_LEN, pyodbc.SQL_DEFAULT_TXN_ISOLATION, pyodbc.SQL_USER_NAME)
    say("server", lambda: [conn.getinfo(fact) for fact in facts])
    say("tables", lambda: listed(cursor.tables(schema="shop")))
    say("procedures", lambda: listed(cursor.procedures(schema="shop")))
    say("types", lambda: listed(cursor.getTypeInfo(), "type_name", "data_type"))
    for table in ("customers", "Calls", "kinds", "debtors"):
        describe(cursor, table)
    say("description", lambda: cursor.execute("SELECT * FROM shop.customers, shop.kinds").description)
    say("write", write, cursor)
    # The driver rolls back only the failed statement, with a savepoint.
    say("check", refusal, cursor, "UPDATE shop.customers SET credit = -1")
    conn.commit()
    say("undone", lambda: cursor.execute("DELETE FROM shop.kinds").rowcount)
    conn.rollback()
    fetching = connect("UseDeclareFetch=1;Fetch=50").cursor()
    say("declare and fetch", lambda: sum(row.k for row in fetching.execute("SELECT k FROM shop.kinds WHERE k > ?", 0)))


def browse(cursor: pyodbc.Cursor) -> None:
    say("tables", lambda: listed(cursor.tables(schema="public"), "table_name", "table_type"))
    say("columns", lambda: listed(cursor.columns(table="logs"), "column_name", "type_name", "nullable"))
    say("key", lambda: [row.column_name for row in cursor.primaryKeys("logs")])
    say("rows", lambda: listed(cursor.execute("SELECT * FROM logs WHERE port > ?", 0)))
    say("write", refusal, cursor, "DELETE FROM logs")


if browsing():
    browse(connect().cursor())
else:
    tour(connect())
