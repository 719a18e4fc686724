package bench;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;

/** Times many executions of a prepared query, shared among clients. The figure is wall time over their number. */
record Lookups(int clients, int count, Parameters parameters) implements Method.Repeated {
  @Override
  public Trial open(Case.Variant variant) throws SQLException {
    Clients readers = new Clients(variant.side(), clients);
    int each = count / clients;
    return new Trial() {
      @Override
      public Result run(int number) throws Exception {
        return readers.time((client, connection) -> {
          PreparedStatement query = connection.prepareStatement(variant.sql());
          int first = number * count + client * each;
          List<List<Object>> constants = IntStream.range(first, first + each).mapToObj(parameters::of).toList();
          return () -> lookUp(query, constants);
        }).per(each * clients);
      }

      @Override
      public void close() throws SQLException {
        readers.close();
      }
    };
  }

  private static Answer lookUp(PreparedStatement query, List<List<Object>> constants) throws SQLException {
    try (query) {
      Answer answer = Answer.EMPTY;
      for (List<Object> values : constants) {
        Parameters.set(query, values);
        answer = answer.plus(Answer.of(query, true));
      }
      return answer;
    }
  }
}
