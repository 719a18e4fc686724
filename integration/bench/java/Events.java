package bench;

import java.sql.SQLException;

/** Tables for single-row writes. Phoenix cannot write through a view, so it has its own even where ours is mapped. */
record Events(String name, boolean mapped) implements Dataset {
  private static final String COLUMNS = "id varchar PRIMARY KEY, src varchar, dst varchar, note varchar";

  @Override
  public void prepare(Cluster cluster, Layout layout) throws SQLException {
    layout.side.execute(mapped && layout.side == Side.PGHBASE
        ? "CREATE FOREIGN TABLE IF NOT EXISTS %s (%s) SERVER hbase OPTIONS (table '%1$s', family 'f', create 'true')".formatted(name, COLUMNS)
        : layout.create(name, COLUMNS, ""));
  }
}
