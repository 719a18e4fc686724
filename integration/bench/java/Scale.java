package bench;

/** The share of the full workload to run. */
record Scale(double share) {
  int of(int full, int least) {
    return Math.max(least, (int) (full * share));
  }

  /** Names a table so that loading it does not replace one of another scale. */
  String name(String table) {
    return share == 1 ? table : table + "_" + Math.round(share * 1_000_000);
  }
}
