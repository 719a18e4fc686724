package bench;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** One of Phoenix's own tables in one of its layouts, which we read in place. */
record Imported(OwnTable table, Layout stored, boolean indexed) implements Dataset {
  /** Adds, for each query of an own table and each of Phoenix's layouts, a case in which both systems read that copy. */
  static List<Case> after(List<Case> cases) {
    List<Case> all = new ArrayList<>(cases);
    for (Case own : cases) {
      if (own.name().startsWith("own-") && own.data() instanceof OwnTable table) {
        boolean indexed = own.name().startsWith("own-index");
        all.add(new Imported(table, Layout.DEFAULT, indexed).like(own, ""));
        all.add(new Imported(table, Layout.SINGLE_CELL, indexed).like(own, "-packed"));
      }
    }
    return all;
  }

  private String schema() {
    return indexed ? "imported_indexed" : "imported";
  }

  private String mapping() {
    return schema() + "." + stored.name(table.name());
  }

  private Case like(Case own, String suffix) {
    Case.Variant ours = own.variants().get(0);
    String sql = ours.sql().replace("FROM " + table.name(), "FROM " + mapping());
    return new Case(own.name().replaceFirst("own", "imported") + suffix, 1, this, own.method(),
        Stream.concat(Stream.of(new Case.Variant(ours.layout(), ours.name(), sql)), own.variants().stream().filter(v -> v.layout() == stored)).toList());
  }

  @Override
  public void prepare(Cluster cluster, Layout layout) throws Exception {
    table.prepare(cluster, stored);
    if (layout.side == Side.PHOENIX) {
      return;
    }
    String name = stored.name(table.name());
    Side.PGHBASE.execute("CREATE SCHEMA IF NOT EXISTS " + schema(), "DROP FOREIGN TABLE IF EXISTS " + mapping());
    if (!indexed) {
      Side.PGHBASE.execute("IMPORT FOREIGN SCHEMA \"default\" LIMIT TO (" + name + ") FROM SERVER phoenix INTO " + schema());
      return;
    }
    // Phoenix's index is of no use to us, and one of ours needs two promises.
    Side.PGHBASE.execute("SET search_path = " + schema(),
        proposal(name).replace("SERVER hbase OPTIONS (", "SERVER hbase OPTIONS (server_timestamps 'true', no_deletes 'true', "),
        "CREATE INDEX ON " + name + " (src) INCLUDE (dst, dport)");
  }

  private static String proposal(String name) throws SQLException {
    try (Connection connection = Side.PGHBASE.connect(); Statement statement = connection.createStatement()) {
      ResultSet ddl = statement.executeQuery("SELECT ddl FROM pghbase_import_ddl('phoenix', 'default', '" + name + "')");
      ddl.next();
      return ddl.getString(1);
    }
  }
}
