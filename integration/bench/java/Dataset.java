package bench;

/** Tables that cases read or write. */
interface Dataset {
  /** Keeps Phoenix from asking the server about a table before each statement. */
  String CACHE_METADATA = "UPDATE_CACHE_FREQUENCY = 'NEVER'";

  /** For a case that makes its own tables. */
  Dataset NONE = (cluster, layout) -> {};

  /** Makes the tables ready in one layout. What an earlier run loaded is kept. */
  void prepare(Cluster cluster, Layout layout) throws Exception;

  /** Does what comes before each run, and is not timed. */
  default void stir(Layout layout) throws Exception {}
}
