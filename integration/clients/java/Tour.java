package clients;

import static clients.Transcript.refusal;
import static clients.Transcript.rows;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Properties;

/** Uses pgJDBC on the server that the PG* variables name. */
public final class Tour {
  private Tour() {}

  public static void main(String[] args) throws SQLException {
    try (Connection connection = connect("")) {
      if (args[0].equals("browse")) {
        browse(connection);
        return;
      }
      new Metadata(connection).print();
      new Statements(connection).print();
    }
  }

  static Connection connect(String options) throws SQLException {
    Properties properties = new Properties();
    properties.put("user", System.getenv("PGUSER"));
    properties.put("password", System.getenv("PGPASSWORD"));
    properties.put("sslmode", System.getenv("PGSSLMODE"));
    properties.put("channelBinding", System.getenv().getOrDefault("PGCHANNELBINDING", "prefer"));
    String address = System.getenv("PGHOST") + ":" + System.getenv("PGPORT") + "/" + System.getenv("PGDATABASE");
    return DriverManager.getConnection("jdbc:postgresql://" + address + "?" + options, properties);
  }

  private static void browse(Connection connection) throws SQLException {
    DatabaseMetaData meta = connection.getMetaData();
    rows("tables", () -> meta.getTables(null, "public", "%", new String[] {"TABLE", "VIEW", "FOREIGN TABLE"}), "TABLE_NAME", "TABLE_TYPE");
    rows("columns", () -> meta.getColumns(null, "public", "logs", "%"), "COLUMN_NAME", "TYPE_NAME", "IS_NULLABLE");
    rows("key", () -> meta.getPrimaryKeys(null, "public", "logs"), "COLUMN_NAME");
    rows("rows", () -> connection.createStatement().executeQuery("SELECT * FROM logs"));
    refusal("write", () -> connection.createStatement().executeUpdate("DELETE FROM logs"));
  }
}
