package bench;

import java.sql.SQLException;
import java.util.Arrays;

/** A way of timing a statement. */
interface Method {
  /** Does what should not be timed, such as connecting. */
  Trial open(Case.Variant variant) throws SQLException;

  /** Makes one figure of the runs: by default, their median. */
  default double summarize(double[] millis) {
    return Arrays.stream(millis).sorted().toArray()[millis.length / 2];
  }

  /** Whether a variant that is far behind must still be run to the end. */
  default boolean needsEveryRun() {
    return false;
  }

  /** One statement on one system. */
  interface Trial extends AutoCloseable {
    /** Runs of the same number must give the same answer on each system. */
    Result run(int number) throws Exception;

    @Override
    default void close() throws SQLException {}
  }

  record Result(double millis, Answer answer) {
    static double millisSince(long startNanos) {
      return (System.nanoTime() - startNanos) / 1e6;
    }

    Result per(double count) {
      return new Result(millis / count, answer);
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
