package bench;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** Times many executions of a prepared query, shared among clients. The figure is wall time over their number. */
record Lookups(int clients, int count, Parameters parameters) implements Method.Repeated {
  @Override
  public Trial open(Side side, String sql) throws SQLException {
    List<PreparedStatement> queries = new ArrayList<>();
    for (int i = 0; i < clients; i++) {
      queries.add(side.connect().prepareStatement(sql));
    }
    ExecutorService threads = Executors.newFixedThreadPool(clients);
    int each = count / clients;
    return new Trial() {
      @Override
      public Result run(int number) throws Exception {
        List<Callable<Answer>> work = new ArrayList<>();
        for (PreparedStatement query : queries) {
          int first = number * count + work.size() * each;
          List<List<Object>> constants = IntStream.range(first, first + each).mapToObj(parameters::of).toList();
          work.add(() -> lookUp(query, constants));
        }
        long start = System.nanoTime();
        Answer answer = Answer.EMPTY;
        for (Future<Answer> part : threads.invokeAll(work)) {
          answer = answer.plus(part.get());
        }
        return new Result(Result.millisSince(start) / (each * clients), answer);
      }

      @Override
      public void close() throws SQLException {
        threads.shutdown();
        for (PreparedStatement query : queries) {
          query.getConnection().close();
        }
      }
    };
  }

  private static Answer lookUp(PreparedStatement query, List<List<Object>> constants) throws SQLException {
    Answer answer = Answer.EMPTY;
    for (List<Object> values : constants) {
      Parameters.set(query, values);
      answer = answer.plus(Answer.of(query, true));
    }
    return answer;
  }
}
