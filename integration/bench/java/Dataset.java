package bench;

/** Tables that cases read or write. */
interface Dataset {
  /** Keeps Phoenix from asking the server about a table before each statement. */
  String CACHE_METADATA = "UPDATE_CACHE_FREQUENCY = 'NEVER'";

  /** Makes the tables ready on both systems. What an earlier run loaded may be kept. */
  void prepare(Cluster cluster) throws Exception;

  /** Rewrites our statement with the names that Phoenix has for the same things. */
  default String forPhoenix(String sql) {
    return sql;
  }
}
