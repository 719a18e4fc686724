package bench;

import java.sql.Timestamp;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.IntStream;

/** An object store's requests: 40 days around October 2013, from 1,000 customers with 10 buckets each. */
record Logs(String name, int rows) implements OwnTable {
  private static final long START = Timestamp.valueOf("2013-09-26 00:00:00").getTime();
  private static final long MILLIS = 40 * 86_400_000L;
  private static final List<String> REGIONS = List.of("ASIA", "EU", "US");
  private static final List<String> METHODS = List.of("GET", "PUT", "HEAD", "POST");
  private static final List<String> CUSTOMERS = IntStream.range(0, 1_000)
      .mapToObj(n -> UUID.nameUUIDFromBytes(new byte[] {(byte) (n >> 8), (byte) n}).toString()).toList();

  static String customer(int n) {
    return CUSTOMERS.get(n);
  }

  /** All of October but its first n minutes. */
  static List<Object> october(int n) {
    return List.of(new Timestamp(Timestamp.valueOf("2013-10-01 00:00:00").getTime() + n * 60_000L), Timestamp.valueOf("2013-11-01 00:00:00"));
  }

  @Override
  public List<Object> row(int n) {
    SplittableRandom random = new SplittableRandom(n);
    int bucket = random.nextInt(10 * CUSTOMERS.size());
    return List.of(new Timestamp(START + MILLIS * n / rows), (long) n, customer(bucket / 10), REGIONS.get(bucket % REGIONS.size()),
        "bucket-" + bucket, METHODS.get(random.nextInt(METHODS.size())), "objects/" + Long.toHexString(random.nextLong()));
  }

  @Override
  public String change() {
    return "SET region = region WHERE id % 100 = 0";
  }

  @Override
  public List<String> definition(Layout layout) {
    return List.of(layout.create(name, "ts " + OwnTable.timeType(layout) + " NOT NULL, id bigint NOT NULL, customer varchar, region varchar, "
        + "bucket varchar, method varchar, object varchar, CONSTRAINT " + name + "_key PRIMARY KEY (ts, id)", OwnTable.salted(layout, 4)));
  }
}
