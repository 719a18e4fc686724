package bench;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;

/** The constants of a statement's nth execution, which are the same for both systems. */
interface Parameters {
  Parameters NONE = n -> List.of();

  List<Object> of(int n);

  static void set(PreparedStatement statement, List<Object> values) throws SQLException {
    for (int i = 0; i < values.size(); i++) {
      statement.setObject(i + 1, values.get(i));
    }
  }
}
