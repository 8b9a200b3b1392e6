<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.jroce</groupId>
    <artifactId>jroce</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>nic-verbs</artifactId>
  <description>The public Java API</description>

  <dependencies>
    <dependency>
      <groupId>org.jroce</groupId>
      <artifactId>nic-transport</artifactId>
    </dependency>
    <dependency>
      <groupId>org.jroce</groupId>
      <artifactId>native</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
        <configuration>
          <!-- The packages below org.jroce.verbs are not API. -->
          <sourceFileIncludes>
            <sourceFileInclude>org/jroce/verbs/*.java</sourceFileInclude>
          </sourceFileIncludes>
          <doclint>all,-missing</doclint>
          <windowtitle>jroce ${project.version}</windowtitle>
          <!-- The default footer claims a copyright in nobody's name. -->
          <bottom>jroce ${project.version}</bottom>
          <detectOfflineLinks>false</detectOfflineLinks>
          <notimestamp>true</notimestamp>
          <quiet>true</quiet>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
