package servers

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// HDFSConfig describes a file system of one name node and one data node.
type HDFSConfig struct {
	// Dir is empty, and gets the data, the configuration and the logs.
	Dir string
	// Properties are added to Hadoop's, and win over ours.
	Properties map[string]string
	// JavaFlags are added to those of both servers.
	JavaFlags []string
}

// HDFS is a running file system, whose superuser is the user who started it.
type HDFS struct {
	// Address is the name node's host:port.
	Address            string
	nameNode, dataNode process
}

// StartHDFS returns once files can be written. It runs from Hadoop's jars, which
// come with HBase's. The caller stops it.
func StartHDFS(ctx context.Context, config HDFSConfig) (*HDFS, error) {
	jars, err := Classpath(ctx, PlainHBase)
	if err != nil {
		return nil, err
	}
	conf := filepath.Join(config.Dir, "conf")
	address, err := config.write(conf)
	if err != nil {
		return nil, err
	}
	java := func(class string, args ...string) *exec.Cmd {
		flags := append(JavaFlags(), "-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", conf+string(os.PathListSeparator)+jars)
		return exec.Command("java", append(append(append(flags, config.JavaFlags...), "org.apache.hadoop.hdfs.server."+class), args...)...)
	}
	if err := run(java("namenode.NameNode", "-format", "-nonInteractive")); err != nil {
		return nil, err
	}
	h := &HDFS{Address: address,
		nameNode: process{name: "The name node", log: filepath.Join(config.Dir, "namenode.log"), cmd: java("namenode.NameNode"), stopSignal: syscall.SIGKILL},
		dataNode: process{name: "The data node", log: filepath.Join(config.Dir, "datanode.log"), cmd: java("datanode.DataNode"), stopSignal: syscall.SIGKILL},
	}
	// The data node keeps trying until the name node is there, so the two start together.
	if err := h.dataNode.start(ctx, func() bool { return true }); err != nil {
		return nil, err
	}
	if err := h.nameNode.start(ctx, h.ready); err != nil {
		h.dataNode.Stop()
		return nil, fmt.Errorf("%w\nThe data node's log ends:\n%s", err, h.dataNode.logTail())
	}
	return h, nil
}

func (h *HDFS) ready() bool {
	return h.dataNode.logged("Successfully sent block report")
}

// Stop ends both servers at once, which suits data about to be removed.
func (h *HDFS) Stop() {
	h.dataNode.Stop()
	h.nameNode.Stop()
}

// write makes the configuration folder, and returns the name node's address.
func (c HDFSConfig) write(conf string) (address string, err error) {
	var port int
	if err := claimPorts(&port); err != nil {
		return "", err
	}
	address = fmt.Sprintf("%s:%d", loopback, port)
	properties := map[string]string{
		"fs.defaultFS":                          "hdfs://" + address,
		"hadoop.tmp.dir":                        filepath.Join(c.Dir, "data"),
		"dfs.replication":                       "1",
		"dfs.heartbeat.interval":                "1",
		"dfs.namenode.fs-limits.min-block-size": "0",
		"ipc.client.connect.retry.interval":     "200",
		"dfs.namenode.rpc-address":              address,
		"dfs.datanode.hostname":                 "localhost",
	}
	for _, listener := range []string{"namenode.http-address", "datanode.address", "datanode.ipc.address", "datanode.http.address"} {
		properties["dfs."+listener] = loopback + ":0"
	}
	maps.Copy(properties, c.Properties)
	// The servers die without the webapps folders, which may be empty.
	return address, errors.Join(
		writeConfiguration(conf, properties),
		os.Rename(filepath.Join(conf, "hbase-site.xml"), filepath.Join(conf, "core-site.xml")),
		os.Symlink("core-site.xml", filepath.Join(conf, "hdfs-site.xml")),
		os.WriteFile(filepath.Join(conf, "log4j.properties"), []byte(logging+"log4j.logger.org.apache.hadoop.hdfs.server.datanode.DataNode=INFO\n"), 0o644),
		os.MkdirAll(filepath.Join(conf, "webapps", "hdfs"), 0o755),
		os.MkdirAll(filepath.Join(conf, "webapps", "datanode"), 0o755))
}
