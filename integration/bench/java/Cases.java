package bench;

import java.util.ArrayList;
import java.util.List;

/** The cases, in the order in which they run. */
final class Cases {
  private Cases() {}

  static List<Case> all(Scale scale) {
    FilterLogs logs = new FilterLogs(scale.of(500_000, 1_000));
    Events events = new Events();
    int repeats = scale.of(10_000, 200);

    String get = "SELECT * FROM filterlogs WHERE id = ?";
    Parameters anyKey = n -> List.of(FilterLogs.hash(logs.anyRow(n)));
    Parameters anySource = n -> List.of(logs.source(logs.anyRow(n)));
    return List.of(
        read("mapped-get", 1.5, logs, new Lookups(1, repeats, anyKey), get, "SMALL"),
        read("mapped-get-8", 2, logs, new Lookups(8, 2 * repeats, anyKey), get, "SMALL"),
        read("mapped-count", 1.8, logs, new Query(Parameters.NONE), "SELECT count(*) FROM filterlogs"),
        read("mapped-filter", 1.1, logs, new Query(anySource),
            "SELECT id, dst, dport FROM filterlogs WHERE src = ?", "SEEK_TO_COLUMN", "NO_SEEK_TO_COLUMN"),
        read("mapped-top-sources", 1.4, logs, new Query(Parameters.NONE),
            "SELECT src, count(*) FROM filterlogs WHERE verdict = 'block' GROUP BY src ORDER BY count(*) DESC, src LIMIT 10",
            "SEEK_TO_COLUMN", "NO_SEEK_TO_COLUMN"),
        read("mapped-export", 2, logs, new Query(Parameters.NONE), "SELECT * FROM filterlogs"),
        new Case("mapped-upsert", 1, events, new Upserts(repeats), "events",
            List.of(new Case.Variant("default layout", "events"), new Case.Variant("single-cell layout", "events_packed"))),
        read("first-answer", 3, logs, new FirstAnswer(anyKey), get));
  }

  /** A SELECT that both systems take as it is, and that Phoenix also gets with each hint. */
  private static Case read(String name, double target, Dataset data, Method method, String sql, String... hints) {
    String theirs = data.forPhoenix(sql);
    List<Case.Variant> variants = new ArrayList<>(List.of(new Case.Variant("no hint", theirs)));
    for (String hint : hints) {
      variants.add(new Case.Variant(hint, theirs.replaceFirst("SELECT", "SELECT /*+ " + hint + " */")));
    }
    return new Case(name, target, data, method, sql, variants);
  }
}
