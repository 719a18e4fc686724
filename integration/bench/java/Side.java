package bench;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

/** A system under test. */
enum Side {
  PGHBASE(System.getenv("BENCH_GATEWAY_URL")),
  /** Finds its cluster in the hbase-site.xml on the class path. */
  PHOENIX("jdbc:phoenix+zk");

  private final String url;

  Side(String url) {
    this.url = url;
  }

  Connection connect() throws SQLException {
    Connection connection = DriverManager.getConnection(url);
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
}
