package bench;

import java.io.IOException;
import java.util.List;
import org.apache.hadoop.hbase.RegionMetrics;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.CompactionState;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;

/** A plain HBase client, for loading. */
final class Cluster implements AutoCloseable {
  /** The attribute of a table that says how many rows a finished load gave it. */
  private static final String LOADED = "bench.rows";

  private final Connection connection;
  private final Admin admin;

  Cluster() throws IOException {
    connection = ConnectionFactory.createConnection();
    admin = connection.getAdmin();
  }

  boolean isLoaded(TableName table, int rows) throws IOException {
    return admin.tableExists(table) && String.valueOf(rows).equals(admin.getDescriptor(table).getValue(LOADED));
  }

  /** Makes an empty table, in place of any of that name. */
  void recreate(TableName table, String family, byte[][] splits) throws IOException {
    if (admin.tableExists(table)) {
      admin.disableTable(table);
      admin.deleteTable(table);
    }
    admin.createTable(TableDescriptorBuilder.newBuilder(table).setColumnFamily(ColumnFamilyDescriptorBuilder.of(family)).build(), splits);
  }

  BufferedMutator writer(TableName table) throws IOException {
    return connection.getBufferedMutator(table);
  }

  void setLoaded(TableName table, int rows) throws IOException {
    admin.modifyTable(TableDescriptorBuilder.newBuilder(admin.getDescriptor(table)).setValue(LOADED, String.valueOf(rows)).build());
  }

  /** Leaves the regions of both systems with their rows in one file. */
  void settle() throws IOException, InterruptedException {
    for (List<RegionMetrics> work = unsettled(); !work.isEmpty(); work = unsettled()) {
      for (RegionMetrics region : work) {
        if (region.getMemStoreSize().getLongValue() > 0) {
          admin.flushRegion(region.getRegionName());
        } else if (admin.getCompactionStateForRegion(region.getRegionName()) == CompactionState.NONE) {
          admin.majorCompactRegion(region.getRegionName());
        }
      }
      Thread.sleep(200);
    }
  }

  /** Heartbeats keep a gateway's state table from ever settling. */
  private List<RegionMetrics> unsettled() throws IOException {
    return admin.getRegionMetrics(admin.getRegionServers().iterator().next()).stream()
        .filter(region -> !region.getNameAsString().matches("(?s)(hbase:|\\w+:state,).*"))
        .filter(region -> region.getMemStoreSize().getLongValue() > 0 || region.getStoreFileCount() > region.getStoreCount()).toList();
  }

  @Override
  public void close() throws IOException {
    admin.close();
    connection.close();
  }
}
