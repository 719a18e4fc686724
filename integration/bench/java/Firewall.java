package bench;

import java.util.List;

/** The rows of {@link FilterLogs} in each system's own table, with an index on the source that includes the destination. */
record Firewall(String name, FilterLogs logs) implements OwnTable {
  @Override
  public int rows() {
    return logs.rows();
  }

  @Override
  public List<Object> row(int n) {
    return logs.row(n);
  }

  @Override
  public String change() {
    return "SET ttl = ttl WHERE seq LIKE '%00'";
  }

  @Override
  public List<String> definition(Layout layout) {
    String table = layout.name(name);
    return List.of(
        layout.create(name, "id varchar PRIMARY KEY, " + logs.columns(c -> c.column() + " varchar"),
            layout.side == Side.PHOENIX ? " SPLIT ON ('4', '8', 'c')" : "WITH (split_at = '4,8,c')"),
        "CREATE INDEX " + table + "_src ON " + table + " (src) INCLUDE (dst, dport)");
  }
}
