<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.jroce</groupId>
    <artifactId>jroce</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>stat</artifactId>
  <description>jroce stat and --metrics: show the counters of running NICs and switches</description>

  <dependencies>
    <dependency>
      <groupId>org.jroce</groupId>
      <artifactId>nic-verbs</artifactId>
    </dependency>
    <dependency>
      <groupId>org.jroce</groupId>
      <artifactId>report</artifactId>
    </dependency>
    <dependency>
      <groupId>org.jroce</groupId>
      <artifactId>fabric</artifactId>
    </dependency>
    <dependency>
      <groupId>org.jroce</groupId>
      <artifactId>perf</artifactId>
    </dependency>
    <dependency>
      <groupId>io.prometheus</groupId>
      <artifactId>prometheus-metrics-core</artifactId>
      <exclusions>
        <!-- These jars link exemplars to OpenTelemetry's traces, and jroce has neither. -->
        <exclusion>
          <groupId>io.prometheus</groupId>
          <artifactId>prometheus-metrics-tracer-initializer</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.prometheus</groupId>
      <artifactId>prometheus-metrics-exporter-httpserver</artifactId>
      <exclusions>
        <!-- This is 2 MB of protobuf. Every scraper also reads the text formats. -->
        <exclusion>
          <groupId>io.prometheus</groupId>
          <artifactId>prometheus-metrics-exposition-formats</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
