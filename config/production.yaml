# yaml-language-server: $schema=weir.schema.json
# A secured cluster, a registry, S3 and a metastore. ${NAME} reads the environment.
kafka:
  bootstrap.servers: [kafka-1.example.com:9093, kafka-2.example.com:9093]
  security.protocol: SASL_SSL
  sasl.mechanism: SCRAM-SHA-512
  sasl.jaas.config: org.apache.kafka.common.security.scram.ScramLoginModule required username="weir" password="${KAFKA_PASSWORD}";
registry:
  url: https://registry.example.com/apis/registry/v2
warehouse: s3a://example-lake/warehouse
hadoop:
  fs.s3a.endpoint.region: eu-central-1
metastore:
  uri: [thrift://hms-1.example.com:9083, thrift://hms-2.example.com:9083]
  grace: 2h                       # longer than the longest query
metrics:
  host: 0.0.0.0
tables:
  shop.orders:
    topic: orders
    format: avro                  # columns come from the registry
    partition_by:
      dt: day(created_at)
      country: country
    sort_by: [customer_id]        # applied by compaction
    bloom_filters: [order_id]
    retention: 400d
  web.clicks:
    topic_pattern: clicks\..*
    format: json
    columns:                      # the others are inferred
      price: decimal(12,2)
      ts: timestamp
    exclude: [user.email]
    partition_by:
      hr: hour(ts)
    kafka_columns: true
    compression: zstd
    max_age: 1m
