# Build the package first: mvn -DskipTests package
FROM eclipse-temurin:17-jre
ADD cli/target/weir-0.1.0.tar.gz /opt/
# Hadoop needs the user to have a name. The first run saves the classes that later ones start from.
RUN useradd --uid 10001 --user-group --no-create-home weir \
    && ln -s /opt/weir-0.1.0/bin/weir /usr/local/bin/weir \
    && weir --version
USER 10001:10001
ENTRYPOINT ["weir"]
CMD ["--help"]
