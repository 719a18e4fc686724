package bench;

import java.sql.SQLException;
import java.util.Arrays;

/** A way of timing a statement. */
interface Method {
  /** Does what should not be timed, such as connecting. */
  Trial open(Side side, String sql) throws SQLException;

  /** Makes one figure of the runs: by default, their median. */
  default double summarize(double[] millis) {
    return Arrays.stream(millis).sorted().toArray()[millis.length / 2];
  }

  /** One statement on one system. */
  interface Trial {
    /** Runs of the same number must give the same answer on each system. */
    Result run(int number) throws Exception;

    default void close() throws SQLException {}
  }

  record Result(double millis, Answer answer) {
    static double millisSince(long startNanos) {
      return (System.nanoTime() - startNanos) / 1e6;
    }
  }

  /** A method whose run is many short statements. Its figure is their mean. */
  interface Repeated extends Method {
    @Override
    default double summarize(double[] millis) {
      return Arrays.stream(millis).average().orElseThrow();
    }
  }
}
