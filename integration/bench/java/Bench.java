package bench;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Loads what each of the chosen cases needs, times it, and prints a line for it. */
public final class Bench {
  private static final String LINE = "%-24s %12s %12s %9s %8s  %-6s %6s  %s%n";

  private final Cluster cluster;
  private final Set<List<Object>> prepared = new HashSet<>();

  private Bench(Cluster cluster) {
    this.cluster = cluster;
  }

  /** Takes a pattern for the names of the cases, and the scale. */
  public static void main(String[] args) {
    try (Cluster cluster = new Cluster()) {
      new Bench(cluster).run(args[0], Cases.all(cluster, new Scale(Double.parseDouble(args[1]))));
    } catch (Exception e) {
      e.printStackTrace();
      System.exit(1);
    }
    // Phoenix's threads would keep the JVM alive.
    System.exit(0);
  }

  private void run(String pattern, List<Case> all) throws Exception {
    List<Case> chosen = all.stream().filter(c -> c.name().matches(pattern)).toList();
    if (chosen.isEmpty()) {
      throw new IllegalArgumentException("the cases are " + all.stream().map(Case::name).toList());
    }
    System.out.printf("%n" + LINE, "case", "Phoenix ms", "pghbase ms", "ratio", "target", "", "took s", "Phoenix's best");
    for (Case c : chosen) {
      long start = System.nanoTime();
      List<Case.Variant> variants = c.variants().stream().filter(v -> v.side().takesPart()).toList();
      if (!variants.isEmpty()) {
        prepare(c.data(), variants);
        Race race = Race.run(c, variants);
        report(c, race, Method.Result.millisSince(start) / 1000);
      }
    }
  }

  private void prepare(Dataset data, List<Case.Variant> variants) throws Exception {
    int before = prepared.size();
    for (Case.Variant variant : variants) {
      if (prepared.add(List.of(data, variant.layout()))) {
        data.prepare(cluster, variant.layout());
      }
    }
    if (prepared.size() > before) {
      cluster.settle();
    }
  }

  private static void report(Case c, Race race, double seconds) {
    Optional<Race.Figure> ours = race.best(Side.PGHBASE);
    Optional<Race.Figure> phoenix = race.best(Side.PHOENIX);
    line(c.name(), phoenix, ours, c.targets().get(Side.PGHBASE), Math.round(seconds), phoenix.map(p -> p.variant().name()).orElse(""));
    c.targets().forEach((side, target) -> race.best(side).filter(figure -> side != Side.PGHBASE).ifPresent(figure -> {
      if (side == Side.POSTGRES) {
        line("  against PostgreSQL", Optional.of(figure), ours, target, "", "");
      } else {
        line("  " + figure.variant().name(), phoenix, Optional.of(figure), target, "", "");
      }
    }));
  }

  private static void line(String name, Optional<Race.Figure> theirs, Optional<Race.Figure> ours, double target, Object seconds, String note) {
    Optional<Double> ratio = ours.flatMap(o -> theirs.map(t -> t.millis() / o.millis()));
    boolean aimed = target != Case.NO_TARGET;
    System.out.printf(LINE, name, millis(theirs), millis(ours), ratio.map("%.2fx"::formatted).orElse("-"),
        aimed ? "%.2fx".formatted(target) : "-", ratio.filter(r -> aimed).map(r -> r >= target ? "met" : "MISSED").orElse(""), seconds, note);
  }

  private static String millis(Optional<Race.Figure> figure) {
    return figure.map(f -> "%.3f".formatted(f.millis())).orElse("-");
  }
}
