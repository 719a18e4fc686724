package bench;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * A firewall's log as a plain HBase client writes it: a SHA-1 key in hex and 20 text cells, in 4
 * regions, with about 10 rows for each source address. Phoenix reads it as a view, we as a mapping.
 */
record FilterLogs(int rows) implements Dataset {
  private static final TableName TABLE = TableName.valueOf("filterlogs");
  private static final String FAMILY = "f";

  /** A cell, and our column for it. A view in Phoenix has to use the qualifier. */
  private record Cell(String column, String qualifier, Function<SplittableRandom, Object> value) {}

  private static Function<SplittableRandom, Object> oneOf(Object... values) {
    return random -> values[random.nextInt(values.length)];
  }

  private List<Cell> cells() {
    return List.of(
        // First, because source() draws it alone.
        new Cell("src", "ip_source_address", r -> address(r.nextInt(rows / 10))),
        new Cell("dst", "ip_destination_address", r -> "192.0.2." + r.nextInt(1, 255)),
        new Cell("sport", "tcp_source_port", r -> r.nextInt(1024, 65536)),
        new Cell("dport", "tcp_destination_port", oneOf(22, 23, 80, 443, 443, 445, 3389, 8080)),
        new Cell("logged", "timestamp", r -> Instant.ofEpochSecond(1_450_000_000L + r.nextInt(30 * 86_400))),
        new Cell("hostname", "hostname", oneOf("gate-1", "gate-2")),
        new Cell("logname", "logname", oneOf("filterlog")),
        new Cell("rule_number", "rule_number", r -> r.nextInt(1, 120)),
        new Cell("tracker", "tracker", r -> 1_000_000_100 + r.nextInt(120)),
        new Cell("nic", "real_interface", oneOf("em0", "em1", "em2")),
        new Cell("reason", "reason", oneOf("match")),
        new Cell("verdict", "action", oneOf("block", "pass")),
        new Cell("direction", "direction", oneOf("in", "in", "in", "out")),
        new Cell("ip_version", "ip_version", oneOf(4)),
        new Cell("ttl", "ipv4_ttl", r -> r.nextInt(32, 256)),
        new Cell("protocol", "ipv4_protocol", oneOf("tcp")),
        new Cell("bytes", "ip_packet_length", r -> r.nextInt(40, 1501)),
        new Cell("flags", "tcp_flags", oneOf("S", "S", "A", "PA", "FA", "R")),
        new Cell("seq", "tcp_sequence_number", r -> r.nextLong(1L << 32)),
        new Cell("win", "tcp_window", oneOf(1024, 8192, 14600, 29200, 65535)));
  }

  static String hash(int n) {
    return DigestUtils.sha1Hex(String.valueOf(n));
  }

  static String address(int n) {
    return "10." + (n >> 16 & 255) + "." + (n >> 8 & 255) + "." + (n & 255);
  }

  int anyRow(int seed) {
    return new SplittableRandom(~seed).nextInt(rows);
  }

  String source(int row) {
    return cells().get(0).value().apply(new SplittableRandom(row)).toString();
  }

  @Override
  public void prepare(Cluster cluster) throws Exception {
    if (!cluster.isLoaded(TABLE, rows)) {
      System.err.printf("Loading %,d rows into %s%n", rows, TABLE);
      Side.PHOENIX.execute("DROP VIEW IF EXISTS \"filterlogs\"");
      cluster.recreate(TABLE, FAMILY, Bytes.toByteArrays(new String[] {"4", "8", "c"}));
      write(cluster);
      Side.PHOENIX.execute("CREATE VIEW \"filterlogs\" (id varchar PRIMARY KEY, "
          + columns(c -> "\"f\".\"" + c.qualifier() + "\" varchar") + ") " + CACHE_METADATA);
      cluster.settle(TABLE, rows);
    }
    Side.PGHBASE.execute("DROP FOREIGN TABLE IF EXISTS filterlogs", "CREATE FOREIGN TABLE filterlogs (id text PRIMARY KEY, "
        + columns(c -> c.column() + " text OPTIONS (cell 'f:" + c.qualifier() + "')") + ") SERVER hbase OPTIONS (table 'filterlogs', family 'f')");
  }

  private String columns(Function<Cell, String> definition) {
    return cells().stream().map(definition).collect(Collectors.joining(", "));
  }

  private void write(Cluster cluster) throws IOException {
    List<Cell> cells = cells();
    try (BufferedMutator writer = cluster.writer(TABLE)) {
      for (int row = 0; row < rows; row++) {
        SplittableRandom random = new SplittableRandom(row);
        Put put = new Put(Bytes.toBytes(hash(row)));
        for (Cell cell : cells) {
          put.addColumn(Bytes.toBytes(FAMILY), Bytes.toBytes(cell.qualifier()), Bytes.toBytes(cell.value().apply(random).toString()));
        }
        writer.mutate(put);
      }
    }
  }

  @Override
  public String forPhoenix(String sql) {
    for (Cell cell : cells()) {
      sql = sql.replaceAll("\\b" + cell.column() + "\\b", '"' + cell.qualifier() + '"');
    }
    return sql.replace("filterlogs", "\"filterlogs\"");
  }
}
