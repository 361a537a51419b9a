default_timezone: Europe/Paris
content_ttl: 0
crawl_delay: 0
extra_headers: {Accept-Language: en}
trusted_proxy: true
deliver_updates: true
delivery_retries: 1
# The store is opened years later, and nothing in it may have expired by then.
delivery_retry_days: 36500
delivered_retention_days: 0
history_retention_days: 0
