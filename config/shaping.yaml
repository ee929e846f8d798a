# yaml-language-server: $schema=weir.schema.json
# One topic of clicks, split into two tables. docs/shaping.md explains each key.
kafka:
  bootstrap.servers: localhost:9092
warehouse: warehouse

defaults:
  format: json
  topic: clicks
  exclude: [email, user.ip]

tables:
  web.views:
    where: kind = 'view' AND lower(agent) NOT LIKE '%bot%'
    computed:
      email_hash: sha2(lower(email), 256)
      country: user.geo.country
    partition_by:
      dt: day(kafka_timestamp)
      country: country

  web.buys:
    where: kind = 'buy'
    columns:
      coupon: string   # few records have it
    computed:
      email_hash: sha2(lower(email), 256)
      total: cast(price * quantity AS decimal(12,2))
      coupon_code: upper(coupon)
    partition_by:
      dt: day(kafka_timestamp)
