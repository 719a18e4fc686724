package bench;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Times the variants of a case. They take turns within each run, and start it in turn, so that
 * drift in the machine's speed falls on all alike.
 */
final class Race {
  static final int WARM_UPS = 2;
  static final int RUNS = 5;

  /** A variant of Phoenix's is not run again once it has lost every run to another: both warm-ups by this factor, or three by any. */
  private static final double HOPELESS = 1.5;

  record Figure(Case.Variant variant, double millis) {}

  private record Runner(Case.Variant variant, Method.Trial trial, List<Double> millis) {
    boolean isBeatenBy(Runner other) {
      double factor = millis.size() > WARM_UPS ? 1 : HOPELESS;
      return IntStream.range(0, millis.size()).allMatch(run -> millis.get(run) > factor * other.millis.get(run));
    }
  }

  private final Case timed;
  private final List<Runner> runners = new ArrayList<>();

  private Race(Case timed) {
    this.timed = timed;
  }

  static Race run(Case timed, List<Case.Variant> variants) throws Exception {
    Race race = new Race(timed);
    List<Method.Trial> trials = new ArrayList<>();
    try {
      for (Case.Variant variant : variants) {
        trials.add(timed.method().open(variant));
        race.runners.add(new Runner(variant, trials.get(trials.size() - 1), new ArrayList<>()));
      }
      for (int run = 0; run < WARM_UPS + RUNS; run++) {
        race.lap(run);
        if (run >= WARM_UPS - 1 && !timed.method().needsEveryRun()) {
          race.dropHopeless();
        }
      }
    } finally {
      for (Method.Trial trial : trials) {
        trial.close();
      }
    }
    return race;
  }

  private void lap(int run) throws Exception {
    Answer[] answers = new Answer[runners.size()];
    for (int turn = 0; turn < runners.size(); turn++) {
      int i = (run + turn) % runners.size();
      timed.data().stir(runners.get(i).variant().layout());
      Method.Result result = runners.get(i).trial().run(run);
      answers[i] = result.answer();
      runners.get(i).millis().add(result.millis());
    }
    if (answers[0].rows() == 0 || Set.copyOf(Arrays.asList(answers)).size() > 1) {
      throw new IllegalStateException(timed.name() + ": the answers are empty or differ: " + Arrays.toString(answers)
          + " from " + runners.stream().map(r -> r.variant().name()).toList());
    }
  }

  private void dropHopeless() {
    List<Runner> phoenix = runners.stream().filter(r -> r.variant().side() == Side.PHOENIX).toList();
    runners.removeAll(phoenix.stream().filter(r -> phoenix.stream().anyMatch(r::isBeatenBy)).toList());
  }

  /** The figure of a system's best variant, if it ran. */
  Optional<Figure> best(Side side) {
    return runners.stream().filter(r -> r.variant().side() == side)
        .map(r -> new Figure(r.variant(), timed.method().summarize(r.millis().stream().skip(WARM_UPS).mapToDouble(m -> m).toArray())))
        .min(Comparator.comparingDouble(Figure::millis));
  }
}
