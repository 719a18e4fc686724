package bench;

/** A system's way of storing a table of its own. Such a table has a copy in each. */
enum Layout {
  PGHBASE(Side.PGHBASE, "pghbase", ""),
  ROWS(Side.ROWS, "columnar off", ""),
  COLD(Side.COLD, "cold cache", ""),
  CHANGED(Side.CHANGED, "1% changed", ""),
  POSTGRES(Side.POSTGRES, "PostgreSQL", ""),
  DEFAULT(Side.PHOENIX, "default layout", ""),
  SINGLE_CELL(Side.PHOENIX, "single-cell layout", "_packed");

  final Side side;
  final String description;
  private final String suffix;

  Layout(Side side, String description, String suffix) {
    this.side = side;
    this.description = description;
    this.suffix = suffix;
  }

  /** The name of this layout's copy. */
  String name(String table) {
    return table + suffix;
  }

  /** Defines this layout's copy. The options are those of its system, and may be empty. */
  String create(String table, String columns, String options) {
    String definition = "TABLE IF NOT EXISTS " + name(table) + " (" + columns + ") ";
    return switch (this) {
      case PGHBASE, ROWS, COLD, CHANGED -> "CREATE " + definition + options;
      case POSTGRES -> "CREATE " + definition;
      case DEFAULT -> "CREATE " + definition + Dataset.CACHE_METADATA + options;
      case SINGLE_CELL -> "CREATE IMMUTABLE " + definition + "IMMUTABLE_STORAGE_SCHEME = SINGLE_CELL_ARRAY_WITH_OFFSETS, "
          + Dataset.CACHE_METADATA + options;
    };
  }
}
