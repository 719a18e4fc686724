package clients;

import static clients.Transcript.row;
import static clients.Transcript.rows;
import static clients.Transcript.say;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ParameterMetaData;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import org.postgresql.PGResultSetMetaData;

/** What a tool asks to fill its tree of objects. */
final class Metadata {
  private final Connection connection;
  private final DatabaseMetaData meta;

  Metadata(Connection connection) throws SQLException {
    this.connection = connection;
    meta = connection.getMetaData();
  }

  void print() {
    server();
    rows("schemas", () -> meta.getSchemas(null, "s%"));
    rows("table types", meta::getTableTypes);
    rows("tables", () -> meta.getTables(null, "shop", "%", null));
    rows("columns", () -> meta.getColumns(null, "shop", "%", "%"));
    say("table privileges", () -> sorted(meta.getTablePrivileges(null, "shop", "%")));
    say("column privileges", () -> sorted(meta.getColumnPrivileges(null, "shop", "debtors", "%")));
    for (String table : List.of("customers", "Calls", "debtors")) {
      keys(table);
    }
    rows("types of users", () -> meta.getUDTs(null, "public", "%", null));
    rows("procedures", () -> meta.getProcedures(null, "shop", "%"));
    rows("procedure columns", () -> meta.getProcedureColumns(null, "shop", "%", "%"));
    rows("functions", () -> meta.getFunctions(null, "pg_catalog", "initcap"), "FUNCTION_NAME", "FUNCTION_TYPE");
    rows("function columns", () -> meta.getFunctionColumns(null, "pg_catalog", "initcap", "%"), "COLUMN_NAME", "COLUMN_TYPE", "TYPE_NAME");
    for (String type : List.of("bool", "int4", "serial", "numeric", "varchar", "timestamptz", "jsonb", "_int4")) {
      say("type", () -> find(meta.getTypeInfo(), "TYPE_NAME", type));
    }
    say("result", () -> result("SELECT c.*, name AS alias, credit * 2, at FROM shop.customers c, shop.\"Calls\""));
    say("result", () -> result("SELECT * FROM shop.kinds"));
    say("parameters", this::parameters);
  }

  private void server() {
    say("product", () -> meta.getDatabaseProductName() + " " + meta.getDatabaseMajorVersion());
    say("session", () -> List.of(meta.getUserName(), connection.getCatalog(), connection.getSchema(), connection.isValid(30), meta.isReadOnly()));
    say("isolation", () -> List.of(meta.getDefaultTransactionIsolation(), connection.getTransactionIsolation()));
    say("limits", () -> List.of(meta.getMaxColumnNameLength(), meta.getMaxTableNameLength(), meta.getMaxColumnsInIndex()));
    say("keywords", () -> Arrays.asList(meta.getSQLKeywords().split(",")).containsAll(List.of("ilike", "vacuum")));
    say("catalog", () -> find(meta.getCatalogs(), "TABLE_CAT", connection.getCatalog()));
    rows("client info", meta::getClientInfoProperties);
  }

  private void keys(String table) {
    rows("primary key", () -> meta.getPrimaryKeys(null, "shop", table));
    rows("indexes", () -> meta.getIndexInfo(null, "shop", table, false, true),
        "NON_UNIQUE", "INDEX_NAME", "TYPE", "ORDINAL_POSITION", "COLUMN_NAME", "ASC_OR_DESC", "FILTER_CONDITION");
    rows("imported keys", () -> meta.getImportedKeys(null, "shop", table));
    rows("exported keys", () -> meta.getExportedKeys(null, "shop", table));
    rows("cross reference", () -> meta.getCrossReference(null, "shop", "customers", null, "shop", table));
    rows("row identifier", () -> meta.getBestRowIdentifier(null, "shop", table, DatabaseMetaData.bestRowSession, false));
    rows("version columns", () -> meta.getVersionColumns(null, "shop", table));
  }

  /** The driver lists grantees in the order of their names' hashes, and the two servers' users have different names. */
  private static SortedSet<String> sorted(ResultSet rows) throws SQLException {
    SortedSet<String> all = new TreeSet<>();
    while (rows.next()) {
      all.add(row(rows));
    }
    return all;
  }

  private static String find(ResultSet rows, String column, String value) throws SQLException {
    while (rows.next()) {
      if (value.equals(rows.getString(column))) {
        return row(rows);
      }
    }
    return "FAILED to find " + value;
  }

  private List<Object> result(String sql) throws SQLException {
    ResultSetMetaData m = connection.prepareStatement(sql).getMetaData();
    List<Object> columns = new ArrayList<>();
    for (int i = 1; i <= m.getColumnCount(); i++) {
      columns.add(List.of(m.getColumnLabel(i), m.unwrap(PGResultSetMetaData.class).getBaseColumnName(i), m.getTableName(i), m.getColumnTypeName(i),
          m.getColumnClassName(i), m.getPrecision(i), m.getScale(i), m.isNullable(i), m.isAutoIncrement(i)));
    }
    return columns;
  }

  private List<String> parameters() throws SQLException {
    ParameterMetaData m = connection.prepareStatement("UPDATE shop.kinds SET tz = ?, j = ? WHERE k = ? AND u = ANY (?)").getParameterMetaData();
    List<String> names = new ArrayList<>();
    for (int i = 1; i <= m.getParameterCount(); i++) {
      names.add(m.getParameterTypeName(i));
    }
    return names;
  }
}
