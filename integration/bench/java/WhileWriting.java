package bench;

import java.sql.SQLException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/**
 * Times another method while a plain HBase client writes 1,000 rows a second to the mapped table.
 * It starts with as many as it would have written during an index's lag, so the index is as far
 * behind as it ever gets. The rows are written over themselves, which leaves the answers comparable.
 */
final class WhileWriting implements Method {
  private static final int ROWS_A_SECOND = 1_000;
  private static final int BATCHES_A_SECOND = 10;
  /** The gateway's default. */
  private static final int LAG_SECONDS = 60;

  private final Cluster cluster;
  private final FilterLogs logs;
  private final Method timed;
  private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
  private Future<?> writing;
  private int written;

  WhileWriting(Cluster cluster, FilterLogs logs, Method timed) {
    this.cluster = cluster;
    this.logs = logs;
    this.timed = timed;
  }

  @Override
  public Trial open(Case.Variant variant) throws SQLException {
    if (writing == null) {
      write(ROWS_A_SECOND * LAG_SECONDS);
      writing = clock.scheduleAtFixedRate(() -> write(ROWS_A_SECOND / BATCHES_A_SECOND), 0, 1000 / BATCHES_A_SECOND, TimeUnit.MILLISECONDS);
    }
    Trial trial = timed.open(variant);
    return new Trial() {
      @Override
      public Result run(int number) throws Exception {
        Result result = trial.run(number);
        if (writing.isDone()) {
          writing.get(); // throws what stopped the writer
        }
        return result;
      }

      @Override
      public void close() throws SQLException {
        clock.shutdown();
        trial.close();
      }
    };
  }

  private void write(int rows) {
    logs.rewrite(cluster, IntStream.range(written, written + rows));
    written += rows;
  }
}
