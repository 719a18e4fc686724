"""Has Apache Superset list the demo's tables and chart its logs, in headless Chromium.

Usage: use_superset.py PGHBASE SUPERSET_ENVIRONMENT SCREENSHOT
"""

import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psycopg
from playwright.sync_api import Page, expect, sync_playwright

PASSWORD = secrets.token_hex()
PATIENCE_MS = 180_000

# Neither the browser nor a page gets to any other host.
OFFLINE = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
]

CHART = {
    "viz_type": "echarts_timeseries_bar",
    "x_axis": "at",
    "time_grain_sqla": "P1D",
    "metrics": ["count"],
    "groupby": ["method"],
    "stack": "Stack",
    "show_legend": True,
    "row_limit": 10000,
}
CHARTED = "SELECT extract(epoch FROM date_trunc('day', at))::int8 * 1000, method, count(*) FROM demo.logs GROUP BY 1, 2"


@contextmanager
def running(process: subprocess.Popen[str]) -> Iterator[subprocess.Popen[str]]:
    with process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def demo(binary: str) -> Iterator[str]:
    """Run the demo, and yield the URL of a user who may only read."""
    # The caller's own PGHBASE_* variables could name a real cluster.
    env = {name: value for name, value in os.environ.items() if not name.startswith("PGHBASE_")}
    with running(subprocess.Popen([binary, "demo", "--listen", "127.0.0.1:0"], env=env, stdout=subprocess.PIPE, text=True)) as gateway:
        url = next(found[1] for line in gateway.stdout or [] if (found := re.search(r"psql '(.*)'", line)))
        with psycopg.connect(url) as admin:
            admin.execute(f"CREATE USER dashboard PASSWORD '{PASSWORD}'; GRANT pg_read_all_data TO dashboard".encode())
        yield f"postgresql://dashboard:{PASSWORD}@127.0.0.1:{urlsplit(url).port}/pghbase"


@contextmanager
def superset(programs: Path, home: str) -> Iterator[str]:
    """Run a new Superset on a free loopback port, and yield its address."""
    env = os.environ | {"SUPERSET_HOME": home, "SUPERSET_SECRET_KEY": secrets.token_hex()}
    admin = ["--username=admin", f"--password={PASSWORD}", "--firstname=Admin", "--lastname=User", "--email=admin@example.invalid"]
    for step in (["db", "upgrade"], ["fab", "create-admin", *admin], ["init"]):
        done = subprocess.run([programs / "superset", *step], env=env, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            sys.exit(done.stdout + done.stderr)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [
            str(programs / "gunicorn"),
            f"--bind=fd://{listener.fileno()}",
            "--no-control-socket",
            "--threads=4",
            "--timeout=300",
            "superset.app:create_app()",
        ]
        with running(subprocess.Popen(command, env=env, pass_fds=[listener.fileno()], text=True)):
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"


def create(page: Page, kind: str, **fields: object) -> int:
    """Make something through the API that Superset's own forms use."""
    token = page.request.get("/api/v1/security/csrf_token/").json()["result"]
    response = page.request.post(f"/api/v1/{kind}/", data=fields, headers={"X-CSRFToken": token})
    if not response.ok:
        sys.exit(f"Superset could not create the {kind}: {response.text()}")
    return int(response.json()["id"])


def log_in(page: Page) -> None:
    page.goto("/login/")
    page.locator("#username").fill("admin")
    page.locator("#password").fill(PASSWORD)
    page.locator("#password").press("Enter")
    page.wait_for_url("**/welcome/")


def list_tables(page: Page) -> None:
    """Pick a table in the form for a new dataset, which then shows its columns."""
    page.goto("/dataset/add/")
    for subject, option in (("database", "pghbase"), ("schema", "demo")):
        page.get_by_role("combobox", name=re.compile(f"Select {subject}")).click(force=True)
        page.locator(".ant-select-item-option:visible", has_text=option).click()
    page.get_by_role("combobox", name=re.compile("Select table")).click(force=True)
    tables = page.locator(".ant-select-item-option:visible")
    expect(tables).to_have_text(["logs", "prices", "usage"], timeout=PATIENCE_MS)
    tables.last.click()
    expect(page.get_by_role("cell", name="UUID", exact=True)).to_be_visible(timeout=PATIENCE_MS)


def draw(page: Page, database: int) -> list[dict[str, Any]]:
    """Open a chart of the logs, and return the rows that it drew."""
    dataset = create(page, "dataset", database=database, schema="demo", table_name="logs")
    params = json.dumps(CHART | {"datasource": f"{dataset}__table"})
    chart = create(
        page, "chart", slice_name="Calls a day", viz_type=CHART["viz_type"], datasource_id=dataset, datasource_type="table", params=params
    )
    with page.expect_response("**/api/v1/chart/data*") as answered:
        page.goto(f"/explore/?slice_id={chart}")
    if not answered.value.ok:
        sys.exit(f"the chart's query failed: {answered.value.text()}")
    # The bars grow for a moment. They are drawn once a good part of the canvas has colour, and it has stopped changing.
    page.wait_for_function(
        """() => {
            const canvas = document.querySelector('.chart-container canvas');
            if (!canvas?.width) return false;
            const pixels = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data;
            const before = window.painted;
            window.painted = pixels.filter((value, i) => i % 4 == 3 && value > 0).length;
            return window.painted == before && window.painted > canvas.width * canvas.height / 5;
        }""",
        polling=1000,
    )
    return list(answered.value.json()["result"][0]["data"])


def main(binary: str, environment: str, screenshot: str) -> None:
    with (
        tempfile.TemporaryDirectory() as home,
        demo(binary) as url,
        superset(Path(environment, "bin"), home) as address,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        page = browser.new_page(base_url=address, viewport={"width": 1280, "height": 640}, bypass_csp=True)
        # Superset's pages have a tracking pixel that only a rebuild would remove.
        page.route(lambda target: not target.startswith(address), lambda route: route.abort())
        page.context.set_default_timeout(PATIENCE_MS)
        try:
            log_in(page)
            database = create(page, "database", database_name="pghbase", sqlalchemy_uri=url)
            list_tables(page)
            rows = draw(page, database)
        finally:
            page.screenshot(path=screenshot)
        drawn = {(row["at"], method, count) for row in rows for method, count in row.items() if method != "at" and count}
        with psycopg.connect(url) as conn:
            if drawn != set(conn.execute(CHARTED)):
                sys.exit("the chart's figures are not those of the logs")
        print(f"Superset listed the tables, and drew {sum(count for *_, count in drawn):.0f} calls on {len(rows)} days: {screenshot}")


if __name__ == "__main__":
    main(*sys.argv[1:])
