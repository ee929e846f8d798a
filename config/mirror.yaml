# yaml-language-server: $schema=weir.schema.json
# Every table of a PostgreSQL schema, through Debezium with topic.prefix=pg. See docs/mirroring.md.
kafka:
  bootstrap.servers: localhost:9092
defaults:
  format: json
  max_age: 1m
tables:
  shop.{name}:                    # pg.public.customers lands in shop.customers, and so on
    topic_pattern: pg\.public\.(?<name>.+)
    envelope: debezium            # the Kafka key gives each table's key

  shop.orders:                    # the template's topic and envelope, and these keys besides
    partition_by:
      month: month(created_at)

  shop.order_lines:               # a hyphen is not legal in a table's name
    topic: pg.public.order-lines
    envelope: debezium
