<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.jroce</groupId>
    <artifactId>jroce</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>compatibility</artifactId>
  <description>Lints the programs that tools/check-compatibility runs, and compiles them against today's API</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.jroce</groupId>
      <artifactId>nic-verbs</artifactId>
    </dependency>
  </dependencies>

  <build>
    <!-- These are tests, but Error Prone and NullAway check only what Maven compiles as main source. -->
    <sourceDirectory>src/it/java</sourceDirectory>
  </build>
</project>
