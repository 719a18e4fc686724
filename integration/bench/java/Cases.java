package bench;

import static bench.Case.NO_TARGET;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The cases, in the order in which they run. The gets from eight clients come before those from one,
 * since they are the quicker way to have the JVMs compile their code.
 */
final class Cases {
  private static final String FILTER = "SELECT id, dst, dport FROM @ WHERE src = ?";
  private static final String GET = "SELECT * FROM @ WHERE id = ?";
  private static final String EXPORT = "SELECT * FROM @";
  private static final String TOP_SOURCES = "SELECT src, count(*) FROM @ WHERE verdict = 'block'%s GROUP BY src ORDER BY count(*) DESC, src LIMIT 10";
  private static final String PLAIN = "";

  private final Scale scale;
  private final FilterLogs mapped;
  private final Firewall firewall;
  private final Logs logs;
  private final Transfers transfers;
  private final Parameters anyKey;
  private final Parameters anySource;

  private Cases(Scale scale) {
    this.scale = scale;
    mapped = new FilterLogs(scale.name("filterlogs"), scale.of(500_000, 1_000));
    firewall = new Firewall(scale.name("fw"), mapped);
    logs = new Logs(scale.name("logs"), scale.of(2_000_000, 4_000));
    transfers = new Transfers(scale.name("transfers"), scale.of(1_770_598, 20_000));
    anyKey = n -> List.of(FilterLogs.hash(mapped.anyRow(n)));
    anySource = n -> List.of(mapped.source(mapped.anyRow(n)));
  }

  static List<Case> all(Cluster cluster, Scale scale) {
    Cases cases = new Cases(scale);
    return Imported.after(Stream.of(cases.ofMapped(), cases.ofFirewall(), cases.ofLogs(), cases.ofTransfers(), cases.ofWrites(), cases.ofMappedIndex(cluster))
        .flatMap(List::stream).toList());
  }

  private int repeats(int full) {
    return scale.of(full, 40);
  }

  private List<Case> ofMapped() {
    return List.of(
        mapped("mapped-get-8", 2, new Lookups(8, repeats(8_000), anyKey), GET, PLAIN, "SMALL"),
        mapped("mapped-get", 1.5, new Lookups(1, repeats(2_000), anyKey), GET, PLAIN, "SMALL"),
        mapped("mapped-count", 1.8, new Query(Parameters.NONE), "SELECT count(*) FROM @", PLAIN),
        mapped("mapped-filter", 1.1, new Query(anySource), FILTER, "SEEK_TO_COLUMN", "NO_SEEK_TO_COLUMN"),
        mapped("mapped-top-sources", 1.4, new Query(Parameters.NONE), TOP_SOURCES.formatted(""), "SEEK_TO_COLUMN", "NO_SEEK_TO_COLUMN"),
        mapped("mapped-export", 2, new Query(Parameters.NONE), EXPORT, PLAIN),
        mapped("first-answer", 3, new FirstAnswer(anyKey), GET, PLAIN));
  }

  private List<Case> ofFirewall() {
    return List.of(
        load("load-indexed", 3, firewall),
        own("own-get-8", 2, firewall, new Lookups(8, repeats(8_000), anyKey), GET, PLAIN),
        own("own-get", 1.5, firewall, new Lookups(1, repeats(2_000), anyKey), GET, PLAIN),
        own("own-index-covered", 2.5, firewall, new Lookups(1, repeats(1_000), anySource), FILTER, PLAIN),
        own("own-index-fetch", 4, firewall, new Lookups(1, repeats(400), anySource), "SELECT * FROM @ WHERE src = ?", "INDEX(@ @_src)"));
  }

  private List<Case> ofLogs() {
    String october = " FROM @ WHERE ts >= ? AND ts < ?";
    String calls = "sum(CASE WHEN method = '%s' THEN 1 ELSE 0 END)";
    return List.of(
        load("load-logs", 3, logs),
        aggregate(NO_TARGET, own("own-count", 100, logs, new Query(Logs::october), "SELECT count(*)" + october, PLAIN)),
        aggregate(NO_TARGET, own("own-distinct", 50, logs, new Query(n -> List.of(Logs.customer(n))),
            "SELECT DISTINCT bucket, region FROM @ WHERE customer = ? ORDER BY region", PLAIN)),
        aggregate(2, own("own-roll-up", 50, logs, new RollUp(Logs::october), "SELECT customer, '2013-10', "
            + String.join(", ", Stream.of("GET", "PUT", "HEAD", "POST").map(calls::formatted).toList()) + october + " GROUP BY customer", PLAIN)));
  }

  private List<Case> ofTransfers() {
    String twoDays = "bin >= ? AND bin < ?";
    String origin = "vo = ? AND src = ?";
    Parameters both = n -> Stream.concat(transfers.twoDays(n).stream(), transfers.origin(n).stream()).toList();
    return List.of(
        own("own-range", 2.5, transfers, new Query(transfers::twoDays), EXPORT + " WHERE " + twoDays, PLAIN).also(Layout.ROWS, NO_TARGET),
        own("own-skip-days", 2, transfers, new Query(both), EXPORT + " WHERE " + twoDays + " AND " + origin, "SKIP_SCAN", "RANGE_SCAN")
            .also(Layout.ROWS, NO_TARGET),
        own("own-skip-all", 2, transfers, new Query(transfers::origin), EXPORT + " WHERE " + origin, "SKIP_SCAN", "RANGE_SCAN")
            .also(Layout.ROWS, NO_TARGET),
        own("own-export", 2.5, transfers, new Query(Parameters.NONE), EXPORT, PLAIN),
        aggregate(4, own("own-top-routes", 50, transfers, new Query(Transfers::start),
            "SELECT src, dst, sum(bytes) FROM @ WHERE bin >= ? GROUP BY src, dst ORDER BY sum(bytes) DESC, src, dst LIMIT 10", PLAIN)));
  }

  /** Times an aggregate in each state of the columnar copy, without it, and on PostgreSQL. */
  private static Case aggregate(double targetWithoutCopy, Case c) {
    return c.also(Layout.ROWS, targetWithoutCopy).also(Layout.COLD, NO_TARGET).also(Layout.CHANGED, NO_TARGET).also(Layout.POSTGRES, 3);
  }

  private List<Case> ofMappedCopy(Cluster cluster) {
    CopiedLogs copied = new CopiedLogs(mapped);
    Method query = new Query(n -> List.of(FilterLogs.address(n)));
    List<Case.Variant> variants = overMapped(copied.name(), TOP_SOURCES.formatted(" AND src <> ?"), "SEEK_TO_COLUMN", "NO_SEEK_TO_COLUMN");
    return List.of(
        new Case("mapped-columnar", 30, copied, query, variants).also(Layout.COLD, NO_TARGET).also(Layout.POSTGRES, 3),
        new Case("mapped-columnar-changed", NO_TARGET, copied, new AfterWriting(cluster, mapped, query), variants));
  }

  private List<Case> ofWrites() {
    Upserts upserts = new Upserts(repeats(2_000));
    return List.of(
        new Case("mapped-upsert", 1, new Events("events", true), upserts, inEachLayout("events", "@", PLAIN)),
        // Ours is a transaction and Phoenix's is not, so it may take three times as long.
        new Case("own-upsert", 1.0 / 3, new Events("notes", false), upserts, inEachLayout("notes", "@", PLAIN)));
  }

  /** Phoenix has no index here, since it cannot keep one right while others write to the table. */
  private List<Case> ofMappedIndex(Cluster cluster) {
    IndexedLogs indexed = new IndexedLogs(mapped);
    List<Case.Variant> variants = overMapped(indexed.name(), FILTER, "SEEK_TO_COLUMN", "NO_SEEK_TO_COLUMN");
    List<Case> cases = new ArrayList<>(List.of(new Case("mapped-index", 200, indexed, new Query(anySource), variants)));
    // The cases that write to the table come last, the one that writes less first.
    cases.addAll(ofMappedCopy(cluster));
    cases.add(new Case("mapped-index-busy", NO_TARGET, indexed, new WhileWriting(cluster, mapped, new Query(anySource)), variants));
    return cases;
  }

  private Case mapped(String name, double target, Method method, String sql, String... hints) {
    return new Case(name, target, mapped, method, overMapped(mapped.name(), sql, hints));
  }

  private static Case own(String name, double target, OwnTable table, Method method, String sql, String... hints) {
    return new Case(name, target, table, method, inEachLayout(table.name(), sql, hints));
  }

  private static Case load(String name, double target, OwnTable table) {
    return new Case(name, target, Dataset.NONE, new Load(table), inEachLayout(table.name(), "@", PLAIN));
  }

  /** A statement for one of our mappings, and for Phoenix's view with each hint. In it, @ stands for the table. */
  private List<Case.Variant> overMapped(String mapping, String sql, String... hints) {
    List<Case.Variant> variants = new ArrayList<>(List.of(variant(Layout.PGHBASE, mapping, sql, PLAIN)));
    for (String hint : hints) {
      variants.add(variant(Layout.DEFAULT, mapped.view(), mapped.withQualifiers(sql), hint));
    }
    return variants;
  }

  /** A statement for our table, and for each of Phoenix's with each hint. */
  private static List<Case.Variant> inEachLayout(String table, String sql, String... hints) {
    List<Case.Variant> variants = new ArrayList<>(List.of(variant(Layout.PGHBASE, table, sql, PLAIN)));
    for (String hint : hints) {
      variants.add(variant(Layout.DEFAULT, table, sql, hint));
      variants.add(variant(Layout.SINGLE_CELL, table, sql, hint));
    }
    return variants;
  }

  private static Case.Variant variant(Layout layout, String table, String sql, String hint) {
    String hinted = hint.isEmpty() ? sql : sql.replaceFirst("SELECT", "SELECT /*+ " + hint + " */");
    String name = layout.description + (hint.isEmpty() ? "" : ", " + hint.replaceFirst("\\(.*", ""));
    return new Case.Variant(layout, name, hinted.replace("@", layout.name(table)));
  }
}
