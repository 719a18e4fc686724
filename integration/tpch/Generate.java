import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;

/** Writes the generator's tables and queries to a directory. The arguments are that and the scale. */
final class Generate {
  private static final int QUERIES = 22;
  /** Each table is written as so many files, which are made and loaded side by side. */
  private static final int PARTS = 2;

  private Generate() {}

  public static void main(String[] args) throws IOException {
    Path dir = Path.of(args[0]);
    double scale = Double.parseDouble(args[1]);
    for (int n = 1; n <= QUERIES; n++) {
      try (InputStream text = TpchTable.class.getResourceAsStream("queries/q" + n + ".sql")) {
        Files.copy(text, dir.resolve(n + ".sql"));
      }
    }
    IntStream.rangeClosed(1, PARTS).parallel().forEach(part -> {
      for (TpchTable<?> table : TpchTable.getTables()) {
        write(dir.resolve(table.getTableName() + "." + part + ".txt"), table.createGenerator(scale, part, PARTS));
      }
    });
  }

  private static void write(Path file, Iterable<? extends TpchEntity> rows) {
    try (Writer out = Files.newBufferedWriter(file)) {
      for (TpchEntity row : rows) {
        // The generator ends a line with a separator, which COPY would take for another column.
        String line = row.toLine();
        out.write(line, 0, line.length() - 1);
        out.write('\n');
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
