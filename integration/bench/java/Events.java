package bench;

import java.sql.SQLException;

/** Tables for single-row writes. Phoenix cannot write through a view, so it gets its own, in each layout. */
final class Events implements Dataset {
  private static final String COLUMNS = " (id varchar PRIMARY KEY, src varchar, dst varchar, note varchar) ";

  @Override
  public void prepare(Cluster cluster) throws SQLException {
    Side.PGHBASE.execute(
        "CREATE FOREIGN TABLE IF NOT EXISTS events" + COLUMNS + "SERVER hbase OPTIONS (table 'events', family 'f', create 'true')");
    Side.PHOENIX.execute(
        "CREATE TABLE IF NOT EXISTS events" + COLUMNS + CACHE_METADATA,
        "CREATE IMMUTABLE TABLE IF NOT EXISTS events_packed" + COLUMNS + CACHE_METADATA
            + ", IMMUTABLE_STORAGE_SCHEME = SINGLE_CELL_ARRAY_WITH_OFFSETS");
  }
}
