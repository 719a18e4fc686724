package bench;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Connections that work at the same time, each on a thread of its own. */
final class Clients implements AutoCloseable {
  /** Gets one client's work ready, which is not timed. */
  interface Setup {
    Callable<Answer> of(int client, Connection connection) throws SQLException;
  }

  private final List<Connection> connections = new ArrayList<>();
  private final ExecutorService threads;

  Clients(Side side, int count) throws SQLException {
    for (int i = 0; i < count; i++) {
      connections.add(side.connect());
    }
    threads = Executors.newFixedThreadPool(count);
  }

  /** Returns the time until the last client has finished, and their answers together. */
  Method.Result time(Setup setup) throws Exception {
    List<Callable<Answer>> work = new ArrayList<>();
    for (Connection connection : connections) {
      work.add(setup.of(work.size(), connection));
    }
    long start = System.nanoTime();
    Answer answer = Answer.EMPTY;
    for (Future<Answer> part : threads.invokeAll(work)) {
      answer = answer.plus(part.get());
    }
    return new Method.Result(Method.Result.millisSince(start), answer);
  }

  @Override
  public void close() throws SQLException {
    threads.shutdown();
    for (Connection connection : connections) {
      connection.close();
    }
  }
}
