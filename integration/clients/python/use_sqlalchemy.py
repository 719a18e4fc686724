"""Uses SQLAlchemy and pandas on the server that the PG* variables name."""

from typing import cast

import pandas as pd
import sqlalchemy as sa
from sqlalchemy.dialects import postgresql
from sqlalchemy.dialects.postgresql.base import PGInspector
from sqlalchemy.schema import CreateTable

from transcript import browsing, say

engine = sa.create_engine("postgresql+psycopg://")
inspector = cast(PGInspector, sa.inspect(engine))


def inspect() -> None:
    say("schemas", lambda: (inspector.default_schema_name, "shop" in inspector.get_schema_names()))
    for listing in (
        inspector.get_table_names,
        inspector.get_view_names,
        inspector.get_materialized_view_names,
        inspector.get_sequence_names,
        inspector.get_foreign_table_names,
        inspector.get_enums,
        inspector.get_domains,
    ):
        say(listing.__name__, lambda ask: sorted(map(str, ask(schema="shop"))), listing)
    for table in ("customers", "Calls", "kinds", "debtors", "totals"):
        for question in (
            inspector.has_table,
            inspector.get_columns,
            inspector.get_pk_constraint,
            inspector.get_foreign_keys,
            inspector.get_indexes,
            inspector.get_unique_constraints,
            inspector.get_check_constraints,
            inspector.get_table_comment,
            inspector.get_table_options,
        ):
            say(f"{question.__name__} of {table}", question, table, schema="shop")
    say("view", lambda: "customers" in inspector.get_view_definition("debtors", schema="shop"))
    say("missing", inspector.has_table, "nothing")


def reflect_and_copy() -> object:
    """Make the tables anew from their reflection, and use one."""
    original, copied = sa.MetaData(), sa.MetaData()
    original.reflect(engine, schema="shop", views=True)
    kinds = original.tables["shop.kinds"].to_metadata(copied, schema="public")
    with engine.begin() as conn:
        copied.create_all(conn)
        rows = [dict(row) for row in conn.execute(original.tables["shop.kinds"].select()).mappings()]
        conn.execute(kinds.insert(), rows)
        upsert = postgresql.insert(kinds).values(k=1, t="new")
        conn.execute(upsert.on_conflict_do_update(index_elements=["k"], set_={"t": upsert.excluded.t}))
        found = conn.execute(kinds.select().where(kinds.c.j["a"][0].as_integer() == 1)).all()
        copied.drop_all(conn)
    return [str(CreateTable(table).compile(engine)) for table in original.sorted_tables], found


def insert_many() -> object:
    customers = sa.Table("customers", sa.MetaData(), schema="shop", autoload_with=engine)
    insert = customers.insert().returning(customers.c.id, customers.c.name, sort_by_parameter_order=True)
    with engine.begin() as conn:
        return conn.execute(insert, [{"name": name} for name in "CBA"]).all()


def described(frame: pd.DataFrame) -> object:
    return frame.dtypes.astype(str).to_dict(), frame.to_dict("list")


def frames() -> None:
    frame = pd.DataFrame(
        {
            "n": pd.array([1, None, 3], dtype="Int64"),
            "Share %": [0.1, float("nan"), -2.5],
            "name": ["é", None, "it's"],
            "ok": [True, False, True],
            "at": pd.to_datetime(["2013-10-31 12:00", "NaT", "1969-12-31 00:00"], utc=True),
        }
    )
    say("to_sql", frame.to_sql, "frame", engine)
    say("to_sql replace", frame.to_sql, "frame", engine, if_exists="replace", chunksize=2)
    say("to_sql append", frame.to_sql, "frame", engine, if_exists="append", method="multi")
    say("read_sql", lambda: described(pd.read_sql("SELECT * FROM frame ORDER BY index", engine)))
    say("read_sql_table", lambda: described(pd.read_sql_table("kinds", engine, schema="shop").sort_values("k")))
    query = sa.text("SELECT generate_series(1, :n) AS n")
    with engine.connect().execution_options(stream_results=True) as conn:
        say("chunks", lambda: [len(chunk) for chunk in pd.read_sql(query, conn, params={"n": 2500}, chunksize=1000)])


if browsing():
    say("tables", inspector.get_foreign_table_names)
    say("columns", lambda: [(c["name"], str(c["type"]), c["nullable"]) for c in inspector.get_columns("logs")])
    say("key", lambda: inspector.get_pk_constraint("logs")["constrained_columns"])
    say("frame", lambda: pd.read_sql("SELECT * FROM logs", engine).to_dict("list"))
else:
    inspect()
    say("reflection", reflect_and_copy)
    say("insert many", insert_many)
    frames()
