package bench;

/** A second mapping of {@link FilterLogs}, with an index on the source. The first has none, so that its filter is a scan. */
record IndexedLogs(FilterLogs logs) implements Dataset {
  String name() {
    return logs.name() + "_indexed";
  }

  @Override
  public void prepare(Cluster cluster, Layout layout) throws Exception {
    logs.prepare(cluster, layout);
    if (layout.side == Side.PGHBASE) {
      logs.map(name(), ", server_timestamps 'true'");
      Side.PGHBASE.execute("CREATE INDEX ON " + name() + " (src)");
    }
  }
}
