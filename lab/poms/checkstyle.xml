<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>lab</groupId><artifactId>checkstyle</artifactId><version>1</version><packaging>pom</packaging>
  <dependencies>
    <!-- The last release that runs on Java 8. -->
    <dependency><groupId>com.puppycrawl.tools</groupId><artifactId>checkstyle</artifactId><version>9.3</version></dependency>
  </dependencies>
</project>
