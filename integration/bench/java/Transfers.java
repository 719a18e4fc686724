package bench;

import java.sql.Timestamp;
import java.util.List;
import java.util.SplittableRandom;

/** A grid's file transfers: every ten minutes, sums for 367 of the routes between 180 and 200 sites of 3 organisations. */
record Transfers(String name, int rows) implements OwnTable {
  private static final long START = Timestamp.valueOf("2013-06-15 00:00:00").getTime();
  private static final int ROWS_A_BIN = 367;
  private static final int BINS_A_DAY = 144;
  private static final List<String> ORGANISATIONS = List.of("atlas", "cms", "lhcb");
  private static final int SOURCES = 180;
  private static final int ROUTES = 3 * SOURCES * 200;
  /** Has no factor in common with the number of routes, so a bin has no route twice. */
  private static final int STEP = 40_507;

  private static Timestamp bin(int n) {
    return new Timestamp(START + n * 600_000L);
  }

  /** Leaves out the first n bins. */
  static List<Object> start(int n) {
    return List.of(bin(n));
  }

  /** The bounds of the nth choice of two days. */
  List<Object> twoDays(int n) {
    int first = new SplittableRandom(~n).nextInt(Math.max(1, rows / ROWS_A_BIN - 2 * BINS_A_DAY));
    return List.of(bin(first), bin(first + 2 * BINS_A_DAY));
  }

  /** The nth choice of an organisation and a source. */
  List<Object> origin(int n) {
    return row(new SplittableRandom(~n).nextInt(rows)).subList(1, 3);
  }

  @Override
  public List<Object> row(int n) {
    int route = (new SplittableRandom(n / ROWS_A_BIN).nextInt(ROUTES) + n % ROWS_A_BIN * STEP) % ROUTES;
    SplittableRandom random = new SplittableRandom(~n);
    return List.of(bin(n / ROWS_A_BIN), ORGANISATIONS.get(route % 3), "SITE-" + route / 3 % SOURCES, "SITE-" + route / 3 / SOURCES,
        random.nextLong(1L << 36), random.nextInt(1, 500), random.nextInt(20));
  }

  @Override
  public String change() {
    return "SET files = files WHERE bytes % 100 = 0";
  }

  @Override
  public List<String> definition(Layout layout) {
    // This load is not timed, and reads do not depend on the log.
    String unlogged = layout.side == Side.PHOENIX ? ", DISABLE_WAL = true" : "";
    return List.of(layout.create(name, "bin " + OwnTable.timeType(layout) + " NOT NULL, vo varchar NOT NULL, src varchar NOT NULL, dst varchar NOT NULL, "
        + "bytes bigint, files integer, failures integer, CONSTRAINT " + name + "_key PRIMARY KEY (bin, vo, src, dst)",
        OwnTable.salted(layout, 16) + unlogged));
  }
}
