# yaml-language-server: $schema=weir.schema.json
# A JSON topic into a local directory. Columns are inferred, and added as they appear.
kafka:
  bootstrap.servers: localhost:9092
tables:
  events:                         # lands in ./warehouse/default.db/events
    topic: events
    format: json
