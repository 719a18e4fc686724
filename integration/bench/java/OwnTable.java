package bench;

import java.sql.SQLException;
import java.util.List;

/** Generated rows that each system stores in a table of its own making. */
interface OwnTable extends Dataset {
  String name();

  int rows();

  /** The same values each time, in the order of the columns. */
  List<Object> row(int n);

  /** Defines a layout's copy, with its indexes. */
  List<String> definition(Layout layout);

  /** The clauses of an UPDATE that writes one row in a hundred, all over the table, as it was. */
  String change();

  /** The type of a column of times: Phoenix's DATE has the 8 bytes of our timestamp. */
  static String timeType(Layout layout) {
    return layout.side == Side.PHOENIX ? "date" : "timestamp";
  }

  static String salted(Layout layout, int buckets) {
    return (layout.side == Side.PHOENIX ? ", SALT_BUCKETS = %d" : "WITH (salt_buckets = %d)").formatted(buckets);
  }

  /** Makes a layout's copy empty. */
  default void recreate(Layout layout) throws SQLException {
    layout.side.setLoaded(layout.name(name()), false);
    layout.side.execute("DROP TABLE IF EXISTS " + layout.name(name()));
    layout.side.execute(definition(layout).toArray(String[]::new));
  }

  /** Writes a row, since a gateway keeps the changed ones that it has fetched until the next write. */
  @Override
  default void stir(Layout layout) throws SQLException {
    if (layout == Layout.CHANGED) {
      layout.side.execute("UPSERT INTO " + name() + " SELECT * FROM " + name() + " LIMIT 1");
    }
  }

  @Override
  default void prepare(Cluster cluster, Layout layout) throws Exception {
    if (!layout.side.isLoaded(layout.name(name()))) {
      System.err.printf("Loading %,d rows into %s (%s)%n", rows(), name(), layout.description);
      try (Method.Trial load = new Load(this).open(new Case.Variant(layout, layout.description, ""))) {
        for (int run = 0; run < Load.PARTS; run++) {
          load.run(run);
        }
      }
      if (layout == Layout.POSTGRES || layout == Layout.CHANGED) {
        layout.side.execute("VACUUM ANALYZE " + name());
      }
      if (layout == Layout.CHANGED) {
        layout.side.execute("UPDATE " + name() + " " + change());
      }
    }
  }
}
