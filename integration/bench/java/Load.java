package bench;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Times the filling of a table by two writers: with COPY for us, and batches of UPSERTs for Phoenix.
 * Each run adds the next part of the rows, so the table is loaded once and later cases read it.
 * The figure is the time for a thousand rows, from Java values to the last commit.
 */
record Load(OwnTable table) implements Method.Repeated {
  static final int PARTS = Race.WARM_UPS + Race.RUNS;
  private static final int WRITERS = 2;

  @Override
  public Trial open(Case.Variant variant) throws SQLException {
    String name = variant.layout().name(table.name());
    table.recreate(variant.layout());
    Clients writers = new Clients(variant.side(), WRITERS);
    return new Trial() {
      @Override
      public Result run(int number) throws Exception {
        Result result = writers.time((writer, connection) -> {
          int share = number * WRITERS + writer;
          List<List<Object>> rows = IntStream.range(firstRow(share), firstRow(share + 1)).mapToObj(table::row).toList();
          return () -> new Answer(variant.side() == Side.PHOENIX ? upsert(connection, name, rows) : copy(connection, name, rows), 0);
        });
        if (number == PARTS - 1) {
          variant.side().setLoaded(name, true);
        }
        return result.per(result.answer().rows() / 1000.0);
      }

      @Override
      public void close() throws SQLException {
        writers.close();
      }
    };
  }

  /** A later case reads every copy. */
  @Override
  public boolean needsEveryRun() {
    return true;
  }

  private int firstRow(int share) {
    return (int) ((long) table.rows() * share / (PARTS * WRITERS));
  }

  /** No generated value has a character that COPY would need escaped. */
  private static long copy(Connection connection, String table, List<List<Object>> rows) throws ReflectiveOperationException {
    StringBuilder text = new StringBuilder();
    for (List<Object> row : rows) {
      row.forEach(value -> text.append(value).append('\t'));
      text.setCharAt(text.length() - 1, '\n');
    }
    // By reflection, so that checking this code takes no driver.
    Object copier = connection.getClass().getMethod("getCopyAPI").invoke(connection);
    return (long) copier.getClass().getMethod("copyIn", String.class, InputStream.class)
        .invoke(copier, "COPY " + table + " FROM STDIN", new ByteArrayInputStream(text.toString().getBytes(StandardCharsets.UTF_8)));
  }

  private static long upsert(Connection connection, String table, List<List<Object>> rows) throws SQLException {
    connection.setAutoCommit(false);
    String marks = String.join(", ", Collections.nCopies(rows.get(0).size(), "?"));
    long written = 0;
    try (PreparedStatement upsert = connection.prepareStatement("UPSERT INTO " + table + " VALUES (" + marks + ")")) {
      for (int first = 0; first < rows.size(); first += Side.BATCH) {
        for (List<Object> row : rows.subList(first, Math.min(first + Side.BATCH, rows.size()))) {
          Parameters.set(upsert, row);
          upsert.addBatch();
        }
        written += Arrays.stream(upsert.executeBatch()).sum();
        connection.commit();
      }
    }
    return written;
  }
}
