package clients;

import static clients.Transcript.refusal;
import static clients.Transcript.row;
import static clients.Transcript.rows;
import static clients.Transcript.say;

import java.io.StringReader;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.postgresql.PGConnection;
import org.postgresql.PGResultSetMetaData;
import org.postgresql.copy.CopyManager;

/** What an application does: values both ways, batches, cursors and transactions. */
final class Statements {
  private final Connection connection;

  Statements(Connection connection) {
    this.connection = connection;
  }

  void print() throws SQLException {
    repeat();
    say("batch", () -> batch(connection, 1));
    try (Connection rewriting = Tour.connect("reWriteBatchedInserts=true")) {
      say("rewritten batch", () -> batch(rewriting, 2));
    }
    refusal("batch again", () -> batch(connection, 1));
    rows("loaded", () -> query("SELECT customer, count(*), sum(bytes), max(at) FROM shop.\"Calls\" GROUP BY 1 ORDER BY 1"));
    rows("generated keys", this::generatedKeys);
    say("edited in place", this::editInPlace);
    say("copy", this::copy);
    rows("escapes", () -> query("SELECT {fn ucase(name)}, {d '2020-01-01'} = joined FROM shop.customers ORDER BY id LIMIT 1"));
    refusal("timeout", () -> {
      Statement statement = connection.createStatement();
      statement.setQueryTimeout(1);
      return statement.execute("SELECT pg_sleep(60)");
    });
    connection.setAutoCommit(false);
    say("fetch size", this::fetchInPieces);
    transactions();
  }

  private ResultSet query(String sql) throws SQLException {
    return connection.createStatement().executeQuery(sql);
  }

  /** The driver names a statement at its fifth run, and asks for binary results from the sixth. */
  private void repeat() throws SQLException {
    PreparedStatement insert = connection.prepareStatement("INSERT INTO shop.kinds VALUES (?" + ", ?".repeat(18) + ")");
    PreparedStatement select = connection.prepareStatement("SELECT * FROM shop.kinds WHERE k = ?");
    for (int run = 1; run <= 7; run++) {
      List<Object> values = List.of(10 + run, true, (short) run, Long.MIN_VALUE, 0.1f, -1e300, new BigDecimal("-0.00120"), "\u00e9\\", new byte[] {0, -1},
          LocalDate.of(1999, 12, 31), LocalTime.of(1, 2, 3), Timestamp.valueOf("1969-12-31 23:59:59.999"), OffsetDateTime.parse("2013-10-31T12:00:00+05:30"),
          "1 year -2 days", new UUID(run, -1), "::1", "[1.0]", new int[] {run, 2}, new String[] {"a,b", null});
      for (int i = 0; i < values.size(); i++) {
        if (values.get(i) instanceof String) {
          insert.setObject(i + 1, values.get(i), Types.OTHER);
        } else {
          insert.setObject(i + 1, values.get(i));
        }
      }
      select.setInt(1, 10 + run);
      int expectedFormat = run >= 6 ? 1 : 0;
      say("run " + run, () -> {
        insert.executeUpdate();
        ResultSet rows = select.executeQuery();
        rows.next();
        return rows.getMetaData().unwrap(PGResultSetMetaData.class).getFormat(1) == expectedFormat ? row(rows) : "FAILED to switch to binary";
      });
    }
  }

  private static String batch(Connection on, int customer) throws SQLException {
    PreparedStatement insert = on.prepareStatement("INSERT INTO shop.\"Calls\" (customer, at, bytes) VALUES (?, ?, ?)");
    for (int i = 0; i < 700; i++) {
      insert.setInt(1, customer);
      insert.setTimestamp(2, new Timestamp(1000L * i));
      insert.setLong(3, i);
      insert.addBatch();
    }
    return Arrays.stream(insert.executeBatch()).summaryStatistics().toString();
  }

  private ResultSet generatedKeys() throws SQLException {
    PreparedStatement insert = connection.prepareStatement("INSERT INTO shop.customers (name) VALUES (?)", Statement.RETURN_GENERATED_KEYS);
    for (String name : List.of("Cy", "Di")) {
      insert.setString(1, name);
      insert.addBatch();
    }
    insert.executeBatch();
    return insert.getGeneratedKeys();
  }

  private String editInPlace() throws SQLException {
    ResultSet rows = connection.createStatement(ResultSet.TYPE_SCROLL_INSENSITIVE, ResultSet.CONCUR_UPDATABLE)
        .executeQuery("SELECT * FROM shop.customers ORDER BY id");
    rows.last();
    rows.updateBigDecimal("credit", new BigDecimal("1.005"));
    rows.updateRow();
    rows.refreshRow();
    return row(rows);
  }

  private String copy() throws Exception {
    CopyManager copier = connection.unwrap(PGConnection.class).getCopyAPI();
    StringWriter out = new StringWriter();
    copier.copyIn("COPY shop.customers (name) FROM STDIN (FORMAT csv)", new StringReader("\"E,d\"\n"));
    copier.copyOut("COPY (SELECT * FROM shop.customers ORDER BY id) TO STDOUT (FORMAT csv, HEADER)", out);
    return out.toString().replace('\n', ';');
  }

  /** The endless query would never answer if its portal did not stop at the fetch size. */
  private long fetchInPieces() throws SQLException {
    long sum = 0;
    try (Statement endless = connection.createStatement(); Statement calls = connection.createStatement()) {
      endless.setFetchSize(7);
      calls.setFetchSize(100);
      ResultSet numbers = endless.executeQuery("SELECT generate_series(1, 1000000000000)");
      ResultSet sizes = calls.executeQuery("SELECT bytes FROM shop.\"Calls\" ORDER BY customer, at");
      while (sizes.next() && numbers.next()) {
        sum += sizes.getLong(1) * numbers.getLong(1);
      }
    }
    return sum;
  }

  private void transactions() throws SQLException {
    connection.commit();
    connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    connection.setSchema("shop");
    Statement statement = connection.createStatement();
    statement.executeUpdate("DELETE FROM customers WHERE name = 'Bo'");
    Savepoint savepoint = connection.setSavepoint();
    refusal("check", () -> statement.executeUpdate("UPDATE customers SET credit = -1"));
    refusal("after an error", () -> query("SELECT 1"));
    connection.rollback(savepoint);
    connection.commit();
    connection.setReadOnly(true);
    rows("committed", () -> query("SELECT name FROM customers ORDER BY id"));
    refusal("read-only", () -> statement.executeUpdate("DELETE FROM customers"));
  }
}
