<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.jroce</groupId>
    <artifactId>jroce</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>integration</artifactId>
  <description>Runs each module's src/it against the built jroce command, and holds what those tests share</description>

  <dependencies>
    <dependency>
      <groupId>org.jroce</groupId>
      <artifactId>cli</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <properties>
    <wire.forks>2</wire.forks>
  </properties>

  <build>
    <plugins>
      <!-- These tests start the finished command, so they cannot run in the modules that it is built from. -->
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>build-helper-maven-plugin</artifactId>
        <version>3.6.0</version>
        <executions>
          <execution>
            <goals>
              <goal>add-test-source</goal>
            </goals>
            <configuration>
              <sources>
                <source>../nic-core/src/it/java</source>
                <source>../nic-cc/src/it/java</source>
                <source>../nic-transport/src/it/java</source>
                <source>../native/src/it/java</source>
                <source>../nic-verbs/src/it/java</source>
                <source>../run/src/it/java</source>
                <source>../fabric/src/it/java</source>
                <source>../net/src/it/java</source>
                <source>../perf/src/it/java</source>
                <source>../inspect/src/it/java</source>
                <source>../check/src/it/java</source>
                <source>../gen/src/it/java</source>
                <source>../qp/src/it/java</source>
                <source>../learn/src/it/java</source>
                <source>../demo/src/it/java</source>
                <source>../doctor/src/it/java</source>
                <source>../stat/src/it/java</source>
                <source>../cli/src/it/java</source>
              </sources>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-install-plugin</artifactId>
        <configuration>
          <skip>true</skip>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <jroce.root>${maven.multiModuleProjectDirectory}</jroce.root>
          </systemPropertyVariables>
          <forkCount>${wire.forks}</forkCount>
          <runOrder>alphabetical</runOrder>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
