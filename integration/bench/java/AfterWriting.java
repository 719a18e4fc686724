package bench;

import java.sql.SQLException;
import java.util.stream.IntStream;

/**
 * Times another method just after a plain HBase client has written one row in a hundred of the mapped
 * table over itself. An index's lag of a minute keeps those rows in its tail for the whole case.
 */
final class AfterWriting implements Method {
  private final Cluster cluster;
  private final FilterLogs logs;
  private final Method timed;
  private boolean written;

  AfterWriting(Cluster cluster, FilterLogs logs, Method timed) {
    this.cluster = cluster;
    this.logs = logs;
    this.timed = timed;
  }

  @Override
  public Trial open(Case.Variant variant) throws SQLException {
    if (!written) {
      logs.rewrite(cluster, IntStream.range(0, logs.rows() / 100));
      written = true;
    }
    return timed.open(variant);
  }
}
