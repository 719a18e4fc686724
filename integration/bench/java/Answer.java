package bench;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;

/** A digest of some rows, whatever their order. */
record Answer(long rows, long hash) {
  static final Answer EMPTY = new Answer(0, 0);

  /** Runs a query and fetches every value. Unless thorough, only their lengths are hashed. */
  static Answer of(PreparedStatement query, boolean thorough) throws SQLException {
    try (ResultSet result = query.executeQuery()) {
      int columns = result.getMetaData().getColumnCount();
      long rows = 0;
      long sum = 0;
      for (; result.next(); rows++) {
        long row = 0;
        for (int i = 1; i <= columns; i++) {
          String value = result.getString(i);
          row = (row + (value == null ? -1 : thorough ? value.hashCode() : value.length())) * 0x9E3779B97F4A7C15L;
          row ^= row >>> 29;
        }
        sum += row;
      }
      return new Answer(rows, sum);
    }
  }

  Answer plus(Answer other) {
    return new Answer(rows + other.rows, hash + other.hash);
  }
}
