package bench;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * One line of the report.
 *
 * @param targets how many times faster than Phoenix's best variant each of our sides means to be, and for PostgreSQL, we than it
 * @param variants our statement, then the same with each hint or layout that might suit Phoenix
 */
record Case(String name, Map<Side, Double> targets, Dataset data, Method method, List<Variant> variants) {
  static final double NO_TARGET = 0;

  Case(String name, double target, Dataset data, Method method, List<Variant> variants) {
    this(name, Map.of(Side.PGHBASE, target), data, method, variants);
  }

  /** Adds our statement on another side, which gets a line of its own. */
  Case also(Layout layout, double target) {
    Map<Side, Double> moreTargets = new EnumMap<>(targets);
    moreTargets.put(layout.side, target);
    List<Variant> more = new ArrayList<>(variants);
    more.add(new Variant(layout, layout.description, variants.get(0).sql()));
    return new Case(name, moreTargets, data, method, more);
  }

  record Variant(Layout layout, String name, String sql) {
    Side side() {
      return layout.side;
    }
  }
}
