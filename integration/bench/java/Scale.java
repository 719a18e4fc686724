package bench;

/** The share of the full workload to run. */
record Scale(double share) {
  int of(int full, int least) {
    return Math.max(least, (int) (full * share));
  }
}
