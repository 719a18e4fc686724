package bench;

import java.util.List;

/**
 * One line of the report.
 *
 * @param target how many times faster than Phoenix's best variant we mean to be
 * @param ours our statement
 * @param phoenix the same statement with each hint or layout that might suit Phoenix
 */
record Case(String name, double target, Dataset data, Method method, String ours, List<Variant> phoenix) {
  record Variant(String name, String sql) {}
}
