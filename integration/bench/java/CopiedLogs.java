package bench;

/** A mapping of {@link FilterLogs} with a columnar copy of two cells. PostgreSQL has the same rows in a table. */
record CopiedLogs(FilterLogs logs) implements Dataset {
  String name() {
    return logs.name() + "_copied";
  }

  @Override
  public void prepare(Cluster cluster, Layout layout) throws Exception {
    if (layout == Layout.POSTGRES) {
      new Firewall(name(), logs).prepare(cluster, layout);
      return;
    }
    logs.prepare(cluster, layout);
    if (layout == Layout.PGHBASE) {
      logs.map(name(), ", server_timestamps 'true', no_deletes 'true'");
      Side.PGHBASE.execute("CREATE INDEX ON " + name() + " USING columnar (src, verdict)");
    }
  }
}
