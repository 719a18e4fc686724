package bench;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;

/** A system under test. */
enum Side {
  PGHBASE(System.getenv("BENCH_GATEWAY_URL")),
  /** Finds its cluster in the hbase-site.xml on the class path. */
  PHOENIX("jdbc:phoenix+zk");

  /** How many rows Phoenix commits, and sends, at once. By default it would send 100. */
  static final int BATCH = 2_000;

  /** Lists the tables whose loads have finished. */
  private static final String LOADED = "loaded";

  private final String url;

  Side(String url) {
    this.url = url;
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
      execute((loaded ? "UPSERT INTO %s (name) VALUES ('%s')" : "DELETE FROM %s WHERE name = '%s'").formatted(LOADED, table));
    }
  }
}
