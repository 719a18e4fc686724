package bench;

import java.io.IOException;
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

  /** Leaves one file in each region, and marks the table as loaded. */
  void settle(TableName table, int rows) throws IOException, InterruptedException {
    admin.flush(table);
    admin.majorCompact(table);
    do {
      Thread.sleep(1000);
    } while (admin.getCompactionState(table) != CompactionState.NONE);
    admin.modifyTable(TableDescriptorBuilder.newBuilder(admin.getDescriptor(table)).setValue(LOADED, String.valueOf(rows)).build());
  }

  @Override
  public void close() throws IOException {
    admin.close();
    connection.close();
  }
}
