<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.jroce</groupId>
    <artifactId>jroce</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>learn</artifactId>
  <description>jroce learn: lessons that step through the protocol</description>

  <dependencies>
    <dependency>
      <groupId>org.jroce</groupId>
      <artifactId>nic-verbs</artifactId>
    </dependency>
    <dependency>
      <groupId>org.jroce</groupId>
      <artifactId>fabric</artifactId>
    </dependency>
    <dependency>
      <groupId>org.jline</groupId>
      <artifactId>jline-terminal</artifactId>
      <version>4.6.0</version>
    </dependency>
  </dependencies>

  <build>
    <!-- A step shows the lines that decided it, so the jar carries the sources of the engine and of the switch. -->
    <resources>
      <resource>
        <directory>../nic-transport/src/main/java</directory>
        <targetPath>sources</targetPath>
      </resource>
      <resource>
        <directory>../nic-cc/src/main/java</directory>
        <targetPath>sources</targetPath>
      </resource>
      <resource>
        <directory>../fabric/src/main/java</directory>
        <targetPath>sources</targetPath>
        <includes>
          <include>**/switching/*</include>
          <include>**/Router.java</include>
        </includes>
      </resource>
    </resources>
  </build>
</project>
