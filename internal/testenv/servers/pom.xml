<?xml version="1.0" encoding="UTF-8"?>
<!-- Builds nothing: it lists the jars that a local HBase runs from. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>pghbase</groupId>
  <artifactId>servers</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <properties>
    <hbase.version>2.6.4-hadoop3</hbase.version>
  </properties>

  <dependencies>
    <!-- First, so that its versions of shared libraries win over Phoenix's. -->
    <dependency>
      <groupId>org.apache.hbase</groupId>
      <artifactId>hbase-server</artifactId>
      <version>${hbase.version}</version>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <id>hbase</id>
    </profile>
    <profile>
      <id>hbase-2.5</id>
      <properties>
        <hbase.version>2.5.13-hadoop3</hbase.version>
      </properties>
    </profile>
    <profile>
      <id>phoenix</id>
      <dependencies>
        <dependency>
          <groupId>org.apache.phoenix</groupId>
          <artifactId>phoenix-core-server</artifactId>
          <version>5.2.1</version>
          <exclusions>
            <!-- Its version range sends Maven to snapshot repositories. -->
            <exclusion>
              <groupId>org.glassfish</groupId>
              <artifactId>javax.el</artifactId>
            </exclusion>
          </exclusions>
        </dependency>
        <dependency>
          <groupId>org.apache.phoenix</groupId>
          <artifactId>phoenix-hbase-compat-2.6.0</artifactId>
          <version>5.2.1</version>
        </dependency>
        <dependency>
          <groupId>org.postgresql</groupId>
          <artifactId>postgresql</artifactId>
          <version>42.7.15</version>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>tpch</id>
      <dependencies>
        <dependency>
          <groupId>io.trino.tpch</groupId>
          <artifactId>tpch</artifactId>
          <version>1.2</version>
        </dependency>
      </dependencies>
    </profile>
  </profiles>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
      </plugin>
    </plugins>
  </build>
</project>
