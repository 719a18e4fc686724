package bench;

import java.util.List;

/**
 * One line of the report.
 *
 * @param target how many times faster than Phoenix's best variant we mean to be, or {@link #NO_TARGET}
 * @param variants our statement, then the same with each hint or layout that might suit Phoenix
 */
record Case(String name, double target, Dataset data, Method method, List<Variant> variants) {
  static final double NO_TARGET = 0;

  record Variant(Layout layout, String name, String sql) {
    Side side() {
      return layout.side;
    }
  }
}
