package clients;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Prints what the driver reports, a line for each fact. */
final class Transcript {
  private Transcript() {}

  /** Something to ask the server. */
  interface Question<T> {
    T ask() throws Exception;
  }

  /** Prints an answer, or the failure to get one. */
  static void say(String topic, Question<Object> question) {
    try {
      System.out.println(topic + ": " + question.ask());
    } catch (Exception e) {
      fail(topic, e);
    }
  }

  /** Prints the SQLSTATE of something that should be refused. */
  static void refusal(String topic, Question<Object> question) {
    say(topic, () -> {
      try {
        return "FAILED to be refused: " + question.ask();
      } catch (SQLException e) {
        return e.getSQLState();
      }
    });
  }

  /** Prints the named columns of each row, or all of them. */
  static void rows(String topic, Question<ResultSet> question, String... columns) {
    try (ResultSet rows = question.ask()) {
      if (!rows.next()) {
        System.out.println(topic + ": none");
        return;
      }
      do {
        System.out.println(topic + ": " + row(rows, columns));
      } while (rows.next());
    } catch (Exception e) {
      fail(topic, e);
    }
  }

  static String row(ResultSet rows, String... columns) throws SQLException {
    List<String> shown = new ArrayList<>();
    for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
      String label = rows.getMetaData().getColumnLabel(i);
      if (columns.length == 0 || Arrays.stream(columns).anyMatch(label::equalsIgnoreCase)) {
        Object value = rows.getObject(i);
        shown.add(label + "=" + (value instanceof byte[] bytes ? Arrays.toString(bytes) : value));
      }
    }
    return String.join(" ", shown).replace('\n', ' ');
  }

  private static void fail(String topic, Exception e) {
    System.out.println(topic + " FAILED: " + e.toString().replace('\n', ' '));
  }
}
