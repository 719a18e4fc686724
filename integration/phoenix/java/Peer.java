import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.math.BigDecimal;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.Order;
import org.apache.hadoop.hbase.util.OrderedBytes;
import org.apache.hadoop.hbase.util.PositionedByteRange;
import org.apache.hadoop.hbase.util.SimplePositionedMutableByteRange;

/**
 * Does for the tests what only Java can. A request is a line of URL-encoded words: "sql", a statement for Phoenix and
 * its parameters, or "encode", a method and a value. A value is its Java type, a colon and its text. The reply is a
 * line for each row, and then "done" or "failed".
 */
public final class Peer {
  private static final String NULL = "NULL";
  private static final HexFormat HEX = HexFormat.of();

  private Peer() {}

  public static void main(String[] args) throws IOException, SQLException {
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    try (Connection phoenix = DriverManager.getConnection("jdbc:phoenix+zk")) {
      phoenix.setAutoCommit(true);
      for (String line = requests.readLine(); line != null; line = requests.readLine()) {
        List<String> words = Arrays.stream(line.split(" ")).map(word -> URLDecoder.decode(word, StandardCharsets.UTF_8)).toList();
        try {
          if (words.get(0).equals("sql")) {
            run(phoenix, words.get(1), words.subList(2, words.size()));
          } else {
            reply("row", List.of(HEX.formatHex(encode(words.get(1), parse(words.get(2))))));
          }
          reply("done", List.of());
        } catch (SQLException | RuntimeException e) {
          reply("failed", List.of(e.toString()));
        }
      }
    }
    // Phoenix's threads would keep the JVM alive.
    System.exit(0);
  }

  private static void reply(String kind, List<String> words) {
    System.out.println(kind + words.stream().map(word -> " " + URLEncoder.encode(word, StandardCharsets.UTF_8)).collect(Collectors.joining()));
  }

  private static void run(Connection phoenix, String sql, List<String> parameters) throws SQLException {
    try (PreparedStatement statement = phoenix.prepareStatement(sql)) {
      for (int i = 0; i < parameters.size(); i++) {
        statement.setObject(i + 1, parse(parameters.get(i)));
      }
      if (!statement.execute()) {
        return;
      }
      for (ResultSet rows = statement.getResultSet(); rows.next();) {
        List<String> row = new ArrayList<>();
        for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
          row.add(format(rows.getObject(i)));
        }
        reply("row", row);
      }
    }
  }

  private static Object parse(String value) {
    String[] parts = value.split(":", 2);
    String text = parts[1];
    return switch (text.equals(NULL) ? NULL : parts[0]) {
      case NULL -> null;
      case "boolean" -> Boolean.valueOf(text);
      case "byte" -> Byte.valueOf(text);
      case "short" -> Short.valueOf(text);
      case "int" -> Integer.valueOf(text);
      case "long" -> Long.valueOf(text);
      case "float" -> Float.valueOf(text);
      case "double" -> Double.valueOf(text);
      case "BigDecimal" -> new BigDecimal(text);
      case "byte[]" -> HEX.parseHex(text.substring(2));
      case "Timestamp" -> Timestamp.from(Instant.parse(text));
      case "Date" -> new java.sql.Date(Instant.parse(text).toEpochMilli());
      case "Time" -> new java.sql.Time(Instant.parse(text).toEpochMilli());
      case "millis" -> Long.valueOf(Instant.parse(text).toEpochMilli());
      case "reversed" -> Long.valueOf(Long.MAX_VALUE - Instant.parse(text).toEpochMilli());
      default -> text;
    };
  }

  private static String format(Object value) {
    if (value instanceof byte[] bytes) {
      return "\\x" + HEX.formatHex(bytes);
    }
    if (value instanceof java.util.Date time) {
      return (time instanceof Timestamp ? time.toInstant() : Instant.ofEpochMilli(time.getTime())).toString();
    }
    return value == null ? NULL : value.toString();
  }

  private static byte[] encode(String method, Object value) {
    return switch (method) {
      case "text" -> Bytes.toBytes(value.toString());
      case "bytes" -> plain(value);
      default -> ordered(value, method.endsWith("desc") ? Order.DESCENDING : Order.ASCENDING, method.startsWith("copy"));
    };
  }

  private static byte[] plain(Object value) {
    return switch (value.getClass().getSimpleName()) {
      case "Boolean" -> Bytes.toBytes((boolean) value);
      case "Short" -> Bytes.toBytes((short) value);
      case "Integer" -> Bytes.toBytes((int) value);
      case "Long" -> Bytes.toBytes((long) value);
      case "Float" -> Bytes.toBytes((float) value);
      case "Double" -> Bytes.toBytes((double) value);
      case "BigDecimal" -> Bytes.toBytes((BigDecimal) value);
      default -> Bytes.toBytes((String) value);
    };
  }

  private static byte[] ordered(Object value, Order order, boolean copy) {
    PositionedByteRange out = new SimplePositionedMutableByteRange(256);
    int length = switch (copy ? "copy" : value == null ? NULL : value.getClass().getSimpleName()) {
      case "copy" -> OrderedBytes.encodeBlobCopy(out, (byte[]) value, order);
      case NULL -> OrderedBytes.encodeNull(out, order);
      case "Byte" -> OrderedBytes.encodeInt8(out, (byte) value, order);
      case "Short" -> OrderedBytes.encodeInt16(out, (short) value, order);
      case "Integer" -> OrderedBytes.encodeInt32(out, (int) value, order);
      case "Long" -> OrderedBytes.encodeInt64(out, (long) value, order);
      case "Float" -> OrderedBytes.encodeFloat32(out, (float) value, order);
      case "Double" -> OrderedBytes.encodeFloat64(out, (double) value, order);
      case "BigDecimal" -> OrderedBytes.encodeNumeric(out, (BigDecimal) value, order);
      case "byte[]" -> OrderedBytes.encodeBlobVar(out, (byte[]) value, order);
      default -> OrderedBytes.encodeString(out, (String) value, order);
    };
    return Arrays.copyOf(out.getBytes(), length);
  }
}
