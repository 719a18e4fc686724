package bench;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;

/** A digest of some rows, whatever their order. */
record Answer(long rows, long hash) {
  static final Answer EMPTY = new Answer(0, 0);

  /** Runs a query and fetches every value. Unless thorough, only the length of a text is hashed. */
  static Answer of(PreparedStatement query, boolean thorough) throws SQLException {
    try (ResultSet result = query.executeQuery()) {
      ResultSetMetaData columns = result.getMetaData();
      int[] types = new int[columns.getColumnCount()];
      for (int i = 1; i <= types.length; i++) {
        types[i - 1] = columns.getColumnType(i);
      }
      long rows = 0;
      long sum = 0;
      for (; result.next(); rows++) {
        long row = 0;
        for (int i = 1; i <= types.length; i++) {
          row = (row + digest(result, i, types[i - 1], thorough)) * 0x9E3779B97F4A7C15L;
          row ^= row >>> 29;
        }
        sum += row;
      }
      return new Answer(rows, sum);
    }
  }

  /** Fetches a value with the getter of its type, as a program would. */
  private static long digest(ResultSet result, int column, int type, boolean thorough) throws SQLException {
    return switch (type) {
      case Types.DATE -> result.getDate(column).getTime();
      case Types.TIMESTAMP -> result.getTimestamp(column).getTime();
      case Types.INTEGER, Types.BIGINT, Types.NUMERIC, Types.DECIMAL -> result.getLong(column);
      default -> {
        String text = result.getString(column);
        yield text == null ? -1 : thorough ? text.hashCode() : text.length();
      }
    };
  }

  Answer plus(Answer other) {
    return new Answer(rows + other.rows, hash + other.hash);
  }
}
