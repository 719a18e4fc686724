package bench;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Loads what the chosen cases need, times them, and prints a line for each. */
public final class Bench {
  private static final int WARM_UPS = 2;
  private static final int RUNS = 5;

  private Bench() {}

  /** Takes a pattern for the names of the cases, and the scale. */
  public static void main(String[] args) {
    try {
      run(args[0], new Scale(Double.parseDouble(args[1])));
      System.exit(0);
    } catch (Exception e) {
      e.printStackTrace();
      // Phoenix's threads would keep the JVM alive.
      System.exit(1);
    }
  }

  private static void run(String pattern, Scale scale) throws Exception {
    List<Case> all = Cases.all(scale);
    List<Case> chosen = all.stream().filter(c -> c.name().matches(pattern)).toList();
    if (chosen.isEmpty()) {
      throw new IllegalArgumentException("the cases are " + all.stream().map(Case::name).toList());
    }
    try (Cluster cluster = new Cluster()) {
      Set<Dataset> prepared = new HashSet<>();
      for (Case c : chosen) {
        if (prepared.add(c.data())) {
          c.data().prepare(cluster);
        }
      }
    }
    System.out.printf("%n%-22s %12s %12s %8s %8s%n", "case", "Phoenix ms", "pghbase ms", "ratio", "target");
    for (Case c : chosen) {
      List<Double> millis = measure(c);
      double ours = millis.get(0);
      double phoenix = Collections.min(millis.subList(1, millis.size()));
      String best = c.phoenix().get(millis.lastIndexOf(phoenix) - 1).name();
      System.out.printf("%-22s %12.3f %12.3f %7.2fx %7.1fx  %-6s  Phoenix: %s%n",
          c.name(), phoenix, ours, phoenix / ours, c.target(), phoenix / ours >= c.target() ? "met" : "MISSED", best);
    }
  }

  /**
   * Returns our time, then that of each of Phoenix's variants. They take turns within each run,
   * and start it in turn, so that drift in the machine's speed falls on all alike.
   */
  private static List<Double> measure(Case c) throws Exception {
    List<Method.Trial> trials = new ArrayList<>();
    try {
      trials.add(c.method().open(Side.PGHBASE, c.ours()));
      for (Case.Variant variant : c.phoenix()) {
        trials.add(c.method().open(Side.PHOENIX, variant.sql()));
      }
      double[][] millis = new double[trials.size()][RUNS];
      for (int run = 0; run < WARM_UPS + RUNS; run++) {
        Answer[] answers = new Answer[trials.size()];
        for (int turn = 0; turn < trials.size(); turn++) {
          int i = (run + turn) % trials.size();
          Method.Result result = trials.get(i).run(run);
          answers[i] = result.answer();
          if (run >= WARM_UPS) {
            millis[i][run - WARM_UPS] = result.millis();
          }
        }
        checkAgreement(c, List.of(answers));
      }
      return List.of(millis).stream().map(c.method()::summarize).toList();
    } finally {
      for (Method.Trial trial : trials) {
        trial.close();
      }
    }
  }

  private static void checkAgreement(Case c, List<Answer> answers) {
    if (answers.get(0).rows() == 0 || Set.copyOf(answers).size() > 1) {
      throw new IllegalStateException(c.name() + ": the answers are empty or differ (ours first): " + answers);
    }
  }
}
