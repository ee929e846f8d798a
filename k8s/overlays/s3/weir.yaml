# ${NAME} reads the Secret named weir.
kafka:
  bootstrap.servers: kafka.kafka:9092
warehouse: s3a://example-lake/warehouse
hadoop:
  fs.s3a.endpoint.region: eu-central-1
  # For a role in place of keys, see docs/stores.md.
  fs.s3a.access.key: ${AWS_ACCESS_KEY_ID}
  fs.s3a.secret.key: ${AWS_SECRET_ACCESS_KEY}
metastore:
  uri: thrift://metastore.hive:9083
  grace: 1h
metrics:
  host: 0.0.0.0
tables:
  shop.orders:
    topic: orders
    format: json
    partition_by:
      dt: day(kafka_timestamp)
