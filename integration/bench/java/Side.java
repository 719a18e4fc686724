package bench;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;

/** A system under test. It takes part if BENCH_URL_ and its name is a variable with its JDBC URL. */
enum Side {
  /** A gateway with its default settings. */
  PGHBASE,
  /** The same one, in sessions that do not use columnar copies. */
  ROWS,
  /** A gateway on the same tables that caches no segments. */
  COLD,
  /** A gateway that does not refresh its columnar copies, on tables in which 1% of the rows have changed. */
  CHANGED,
  POSTGRES,
  PHOENIX;

  /** How many rows Phoenix commits, and sends, at once. By default it would send 100. */
  static final int BATCH = 2_000;

  /** Lists the tables whose loads have finished. */
  private static final String LOADED = "loaded";

  private final String url = System.getenv("BENCH_URL_" + name());

  boolean takesPart() {
    return url != null;
  }

  /** The verb that adds rows. */
  String insert() {
    return this == PHOENIX ? "UPSERT" : "INSERT";
  }

  Connection connect() throws SQLException {
    Properties properties = new Properties();
    if (this == PHOENIX) {
      properties.setProperty("UpsertBatchSize", String.valueOf(BATCH));
    }
    Connection connection = DriverManager.getConnection(url, properties);
    connection.setAutoCommit(true);
    return connection;
  }

  void execute(String... statements) throws SQLException {
    try (Connection connection = connect(); Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  boolean isLoaded(String table) throws SQLException {
    execute("CREATE TABLE IF NOT EXISTS " + LOADED + " (name varchar PRIMARY KEY)");
    try (Connection connection = connect(); PreparedStatement query = connection.prepareStatement("SELECT name FROM " + LOADED + " WHERE name = ?")) {
      query.setString(1, table);
      return query.executeQuery().next();
    }
  }

  void setLoaded(String table, boolean loaded) throws SQLException {
    if (isLoaded(table) != loaded) {
      execute((loaded ? insert() + " INTO %s (name) VALUES ('%s')" : "DELETE FROM %s WHERE name = '%s'").formatted(LOADED, table));
    }
  }
}
