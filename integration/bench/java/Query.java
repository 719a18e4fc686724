package bench;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;

/** Times one query a run, from preparing it to its last value. */
record Query(Parameters parameters) implements Method {
  private static final int FETCH_SIZE = 10_000;

  @Override
  public Trial open(Case.Variant variant) throws SQLException {
    Connection connection = variant.side().connect();
    // Only in a transaction does pgJDBC stream, as Phoenix's driver always does.
    connection.setAutoCommit(false);
    return new Trial() {
      // Hashing a large answer would be much of its time, so only the first warm-up does it.
      private boolean thorough = true;

      @Override
      public Result run(int number) throws SQLException {
        long start = System.nanoTime();
        try (PreparedStatement query = connection.prepareStatement(variant.sql())) {
          // PostgreSQL uses no parallel workers for a query that is fetched in parts.
          query.setFetchSize(variant.side() == Side.POSTGRES ? 0 : FETCH_SIZE);
          Parameters.set(query, parameters.of(number));
          Answer answer = Answer.of(query, thorough);
          connection.commit();
          thorough = answer.rows() <= FETCH_SIZE;
          return new Result(Result.millisSince(start), answer);
        }
      }

      @Override
      public void close() throws SQLException {
        connection.close();
      }
    };
  }
}
