package bench;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;

/** Times a query whose rows go into an empty table of bills. Its answer is the rows as they are read back. */
record RollUp(Parameters parameters) implements Method {
  private static final String BILLS = "bills";

  @Override
  public Trial open(Case.Variant variant) throws SQLException {
    // Phoenix's immutable layout is for what it reads: this table is emptied for each run.
    Layout layout = variant.side() == Side.PHOENIX ? Layout.DEFAULT : variant.layout();
    variant.side().execute(layout.create(BILLS, "customer varchar PRIMARY KEY, period varchar, gets bigint, puts bigint, heads bigint, posts bigint", ""));
    Connection connection = variant.side().connect();
    PreparedStatement clear = connection.prepareStatement("DELETE FROM " + BILLS);
    PreparedStatement insert = connection.prepareStatement(variant.side().insert() + " INTO " + BILLS + " " + variant.sql());
    PreparedStatement written = connection.prepareStatement("SELECT * FROM " + BILLS);
    return new Trial() {
      @Override
      public Result run(int number) throws SQLException {
        clear.executeUpdate();
        Parameters.set(insert, parameters.of(number));
        long start = System.nanoTime();
        insert.executeUpdate();
        return new Result(Result.millisSince(start), Answer.of(written, true));
      }

      @Override
      public void close() throws SQLException {
        connection.close();
      }
    };
  }
}
