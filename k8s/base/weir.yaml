# An overlay replaces this file. ${NAME} reads the Secret named weir.
kafka:
  bootstrap.servers: ${KAFKA_BOOTSTRAP_SERVERS}
warehouse: ${WAREHOUSE}
metastore:
  uri: ${METASTORE_URI}
metrics:
  host: ${METRICS_HOST:-0.0.0.0}
  port: ${METRICS_PORT:-9404}
tables:
  shop.orders:
    topic: orders
    format: json
    partition_by:
      dt: day(kafka_timestamp)
