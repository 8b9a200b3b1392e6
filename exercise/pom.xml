<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.jroce</groupId>
    <artifactId>jroce</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>exercise</artifactId>
  <description>jroce exercise: parts of the NIC for a student to write, and their grading</description>

  <dependencies>
    <dependency>
      <groupId>org.jroce</groupId>
      <artifactId>learn</artifactId>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
      </resource>
      <!-- A student's folder gets a copy of the interface to implement. -->
      <resource>
        <directory>src/main/java</directory>
        <targetPath>sources</targetPath>
        <includes>
          <include>**/api/*</include>
        </includes>
      </resource>
    </resources>
  </build>
</project>
