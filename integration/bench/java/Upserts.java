package bench;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Times single-row writes that each commit. In place of a statement it takes the name of a table
 * with the columns of {@link Events}, and its answer is the rows as they are read back.
 */
record Upserts(int count) implements Method.Repeated {
  /** Keeps what an earlier benchmark wrote from passing for this one's, and makes each key a new one. */
  private static final long STARTED = System.currentTimeMillis();

  @Override
  public Trial open(Case.Variant variant) throws SQLException {
    String table = variant.sql();
    Connection connection = variant.side().connect();
    PreparedStatement upsert = connection.prepareStatement("UPSERT INTO " + table + " (id, src, dst, note) VALUES (?, ?, ?, ?)");
    PreparedStatement written = connection.prepareStatement("SELECT id, src, dst FROM " + table + " WHERE note = ?");
    return new Trial() {
      @Override
      public Result run(int number) throws SQLException {
        String note = STARTED + "-" + number;
        List<List<Object>> rows = IntStream.range(number * count, (number + 1) * count)
            .mapToObj(n -> List.<Object>of(FilterLogs.hash(STARTED * 1000 + n), FilterLogs.address(n), FilterLogs.address(n / 7), note)).toList();
        long start = System.nanoTime();
        for (List<Object> row : rows) {
          Parameters.set(upsert, row);
          upsert.executeUpdate();
        }
        double millis = Result.millisSince(start) / count;
        written.setString(1, note);
        return new Result(millis, Answer.of(written, true));
      }

      @Override
      public void close() throws SQLException {
        connection.close();
      }
    };
  }
}
