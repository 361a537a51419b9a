library: [__version__, Article, AsyncFeedService, BaseExtractorPlugin, ContentError, DeliveryResult, Feed,
  FeedExtractor, FeedInfo, FeedService, FeedSpec, FeedsFinder, FeedwrightError, FetchError, InputError,
  Item, MissingExtraError, NoListingError, Settings, SettingsError, SpecAnalyzer, SpecError, SpecExtractor,
  StoreError, crawl_all_feeds, crawl_rss_feed, extract, extract_article, format_feed, format_scan, output_opml,
  search, search_async, search_async_with_info, search_with_info, Failure, PlainHit, PlainRecord, group_stories]
AsyncFeedService: [call, 1.settings=None, 2.use_cache=True, 3.plugins=None, 4.bridges=None]
AsyncFeedService.close: [async]
AsyncFeedService.get_feed: [async, 1.url, 2.force_refresh=False, 3.explicit_spec=None, 4.max_pages=1,
  5.data=None, '**choices']
AsyncFeedService.get_feeds: [async, 1.urls, 2.max_workers=4, 3.force_refresh=False, 4.use_async=None]
BaseExtractorPlugin: [call]
BaseExtractorPlugin.extract: [call, 1.url, 2.data=None, '**kwargs']
BaseExtractorPlugin.matches: [call, 1.url]
ContentError: [code unreadable_content, is FeedwrightError]
DeliveryResult: [call, 1.status, 2.detail='', 3.retry_after=None, 4.blame='message', 5.reached=frozenset()]
FeedExtractor: [call, 1.debug=True, 2.patterns=None, 3.filtered_text_length=150, 4.max_bytes=None, 5.verify_tls=True,
  6.respect_robots=True, 7.timeout=None, 8.proxy=None, 9.extra_headers=None, 10.cookies_file=None, 11.default_language=None]
FeedExtractor.get_feed: [call, 1.url, 2.data=None, 3.user_agent=None, 4.cached_p=None]
FeedInfo.serialize: [call]
FeedService: [call, 1.settings=None, 2.use_cache=True, 3.plugins=None, 4.bridges=None]
FeedService.close: [call]
FeedService.get_feed: [call, 1.url, 2.force_refresh=False, 3.explicit_spec=None, 4.max_pages=1, 5.data=None,
  '**choices']
FeedService.get_feeds: [call, 1.urls, 2.max_workers=4, 3.force_refresh=False, 4.use_async=None]
FeedSpec.from_dict: [call, 1.data]
FeedSpec.from_yaml: [call, 1.text]
FeedSpec.load: [call, 1.path]
FeedSpec.save: [call, 1.path]
FeedSpec.to_dict: [call]
FeedSpec.to_yaml: [call]
FeedsFinder: [call, 1.settings=None]
FeedsFinder.find_feeds: [call, 1.url, 2.noverify=True, 3.force_htmlparse=False, 4.include_entries=False,
  5.extractrss=False, 6.crawl=False, 7.timeout=30, 8.include_sitemap=False, 9.max_workers=8]
FeedwrightError: [code error]
FetchError: [code fetch_failed, is FeedwrightError]
InputError: [code bad_input, is FeedwrightError]
MissingExtraError: [code missing_extra, is FeedwrightError]
NoListingError: [code no_listing, is InputError, is FeedwrightError]
Settings: [call, '**values']
Settings.replace: [call, '**changes']
Settings.resolve: [call, 1.path=None, '**overrides']
SettingsError: [code bad_settings, is InputError, is FeedwrightError]
SpecAnalyzer: [call, 1.extractor=None, 2.filtered_text_length=150, settings=None]
SpecAnalyzer.analyze: [call, 1.url, 2.data=None, 3.user_agent=None, 4.require_items=False, examples=(),
  link_pattern=None, selector=None]
SpecError: [code bad_spec, is InputError, is FeedwrightError]
SpecExtractor: [call, 1.extractor=None, settings=None]
SpecExtractor.extract: [call, 1.url, 2.spec, 3.data=None, 4.user_agent=None]
StoreError: [code store_unavailable, is FeedwrightError]
crawl_all_feeds: [call, 1.max_articles_per_feed=10, settings=None]
crawl_rss_feed: [call, 1.feed_url, 2.feed_name=None, 3.max_articles=10, settings=None]
extract: [call, 1.content, 2.url, content_type=None, now=None, spec=None]
extract_article: [call, 1.content, 2.url, content_type=None, title_hint=None, settings=None]
format_feed: [call, 1.feed, 2.fmt='json', 3.public_url=None]
format_scan: [call, 1.results, 2.fmt='json', 3.public_url=None]
output_opml: [call, 1.feeds]
search: [call, 1.url, 2.try_urls=False, '**options']
search_async: [async, 1.url, 2.try_urls=False, '**options']
search_async_with_info: [async, 1.url, 2.try_urls=False, 3.include_stats=False, '**options']
search_with_info: [call, 1.url, 2.try_urls=False, 3.include_stats=False, '**options']
feedwright: [runs, --version, --show-completion=, --install-completion=]
feedwright analyze: [runs, 'argument?', -o=, --output=, --example=, --example*, --link-pattern=, --selector=,
  --undated, --no-undated, --render, --no-render, --no-cache, --refresh, --file=, --base-url=, --user-agent=,
  --language=, --timezone=, --proxy=, --timeout=, --header=, --header*, --cookies=, --insecure, --ignore-robots,
  -c=, --config=, -v, --verbose, --verbose=0, --json-logs]
feedwright archive: [runs]
feedwright archive export: [runs, --source=, --since=, --until=, -f=, --format=, --format|jsonl, --format|csv,
  --format|markdown, --format=jsonl, -o=, --output=, -c=, --config=, -v, --verbose, --verbose=0, --json-logs,
  'argument?', --source*, --tag=, --tag*, --topic=]
feedwright archive search: [runs, 'argument?', --source=, --since=, --until=, -n=, --limit=, --limit=20,
  --offset=, --offset=0, -f=, --format=, --format|text, --format|json, --format=text, -c=, --config=,
  -v, --verbose, --verbose=0, --json-logs, --source*, --tag=, --tag*, --topic=, --grouped]
feedwright article: [runs, 'argument?', -f=, --format=, --format|json, --format|markdown, --format|text,
  --format|html, --format=json, --extractor=, --file=, --base-url=, --user-agent=, --language=, --timezone=,
  --proxy=, --timeout=, --header=, --header*, --cookies=, --insecure, --ignore-robots, -o=, --output=,
  -c=, --config=, -v, --verbose, --verbose=0, --json-logs]
feedwright batch: [runs, 'argument?', --urls-file=, --from-opml=, --opml-pages, -d=, --output-dir=, --output-dir=.,
  -f=, --format=, --format|json, --format|jsonfeed, --format|rss, --format|atom, --format|csv, --format|html,
  --format|markdown, --format|yaml, --format=json, --names=, --names|hash, --names|readable, --names=hash,
  --manifest=, --manifest-format=, --manifest-format|json, --manifest-format|csv, --failure-policy=, --failure-policy|strict,
  --failure-policy|partial-success, --failure-policy=strict, --max-workers=, --max-workers=64, --async,
  --full-text, --render, --no-cache, --refresh, --user-agent=, --language=, --timezone=, --proxy=, --timeout=,
  --header=, --header*, --cookies=, --insecure, --ignore-robots, -c=, --config=, -v, --verbose, --verbose=0,
  --json-logs]
feedwright cache: [runs]
feedwright cache clear: [runs, --specs, --content, -c=, --config=, -v, --verbose, --verbose=0, --json-logs]
feedwright cache list: [runs, --specs, --content, -c=, --config=, -v, --verbose, --verbose=0, --json-logs]
feedwright cache stats: [runs, --specs, --content, -c=, --config=, -v, --verbose, --verbose=0, --json-logs]
feedwright channels: [runs]
feedwright channels list: [runs, -c=, --config=, -v, --verbose, --verbose=0, --json-logs]
feedwright channels test: [runs, argument, --webhook=, --smtp-recipient=, --telegram-chat-id=, -c=, --config=,
  -v, --verbose, --verbose=0, --json-logs]
feedwright crawl: [runs, 'argument?', --source=, --source*, --delay=, --retry-failed, -f=, --format=,
  --format|text, --format|json, --format=text, --user-agent=, --language=, --timezone=, --proxy=, --timeout=,
  --header=, --header*, --cookies=, --insecure, --ignore-robots, -c=, --config=, -v, --verbose, --verbose=0,
  --json-logs, --site=, --spider=, --urls-file=, --since=, --until=, --allow=, --allow*, --deny=, --deny*,
  --domain=, --domain*, -n=, --limit=, --max-pages=, --list]
feedwright db: [runs]
feedwright db copy: [runs, 'argument?', --from=, -c=, --config=, -v, --verbose, --verbose=0, --json-logs]
feedwright db import-newsworker: [runs, 'argument?', -c=, --config=, -v, --verbose, --verbose=0, --json-logs]
feedwright explain: [runs, 'argument?', -f=, --format=, --format|text, --format|json, --format|html, --format=text,
  -o=, --output=, -s=, --spec=, --example=, --example*, --link-pattern=, --selector=, --undated, --no-undated,
  --render, --no-render, --no-cache, --refresh, --file=, --base-url=, --user-agent=, --language=, --timezone=,
  --proxy=, --timeout=, --header=, --header*, --cookies=, --insecure, --ignore-robots, -c=, --config=,
  -v, --verbose, --verbose=0, --json-logs]
feedwright extract: [runs, 'argument?', -f=, --format=, --format|json, --format|jsonfeed, --format|rss,
  --format|atom, --format|csv, --format|html, --format|markdown, --format|yaml, --format=json, -o=, --output=,
  -n=, --limit=, --since=, --until=, --include=, --include*, --exclude=, --exclude*, --max-pages=, --max-pages=1,
  --full-text, --no-full-text, --fail-on-empty, --explain, --explain-json, -s=, --spec=, --example=, --example*,
  --link-pattern=, --selector=, --undated, --no-undated, --render, --no-render, --no-cache, --refresh,
  --file=, --base-url=, --user-agent=, --language=, --timezone=, --proxy=, --timeout=, --header=, --header*,
  --cookies=, --insecure, --ignore-robots, -c=, --config=, -v, --verbose, --verbose=0, --json-logs, --query=]
feedwright feed-url: [runs, argument, -f=, --format=, --format|json, --format|jsonfeed, --format|rss,
  --format|atom, --format|csv, --format|html, --format|markdown, --format|yaml, --format=atom, -n=, --limit=,
  --since=, --include=, --include*, --exclude=, --exclude*, --full-text, --example=, -c=, --config=, -v,
  --verbose, --verbose=0, --json-logs, --query=]
feedwright history: [runs, 'argument?', -f=, --format=, --format|jsonl, --format|csv, --format=jsonl,
  --since=, -o=, --output=, -c=, --config=, -v, --verbose, --verbose=0, --json-logs]
feedwright languages: [runs, -f=, --format=, --format|text, --format|json, --format|markdown, --format=text]
feedwright mcp: [runs, -c=, --config=, -v, --verbose, --verbose=0, --json-logs]
feedwright outbox: [runs]
feedwright outbox drop: [runs, 'argument?', --channel=, --all, -c=, --config=, -v, --verbose, --verbose=0,
  --json-logs]
feedwright outbox list: [runs, --channel=, -f=, --format=, --format|text, --format|json, --format=text,
  -c=, --config=, -v, --verbose, --verbose=0, --json-logs]
feedwright outbox retry: [runs, 'argument?', --channel=, --all, --to=, --webhook=, -c=, --config=, -v,
  --verbose, --verbose=0, --json-logs]
feedwright parsedate: [runs, argument, --language=, --timezone=, --now=, -f=, --format=, --format|text,
  --format|json, --format=text, -c=, --config=, -v, --verbose, --verbose=0, --json-logs]
feedwright scan: [runs, argument, -f=, --format=, --format|json, --format|rss, --format|atom, --format|csv,
  --format|opml, --format=json, -o=, --output=, --sitemap, --no-verify, --max-workers=, --max-workers=8,
  --max-depth=, --max-depth=10, --total-timeout=, --total-timeout=60, --fail-on-empty, --user-agent=,
  --language=, --timezone=, --proxy=, --timeout=, --header=, --header*, --cookies=, --insecure, --ignore-robots,
  -c=, --config=, -v, --verbose, --verbose=0, --json-logs]
feedwright serve: [runs, -h=, --host=, -p=, --port=, --cache-dir=, --content-ttl=, --poll, --no-poll,
  --open, -c=, --config=, -v, --verbose, --verbose=0, --json-logs]
feedwright sources: [runs]
feedwright sources add: [runs, argument, --as-is, --name=, --tag=, --tag*, -i=, --interval=, --channel=,
  --channel*, --include=, --include*, --exclude=, --exclude*, -s=, --spec=, --max-pages=, --render, --no-render,
  --full-text, --no-full-text, --content-extractor=, --language=, --timezone=, --header=, --header*, --cookies=,
  --proxy=, -c=, --config=, -v, --verbose, --verbose=0, --json-logs, --query=, --ignore-robots, --obey-robots]
feedwright sources edit: [runs, --url=, --name=, --tag=, --tag*, -i=, --interval=, --channel=, --channel*,
  --include=, --include*, --exclude=, --exclude*, -s=, --spec=, --max-pages=, --render, --no-render, --full-text,
  --no-full-text, --content-extractor=, --language=, --timezone=, --header=, --header*, --cookies=, --proxy=,
  --clear=, --clear|name, --clear|interval, --clear|include, --clear|exclude, --clear|spec, --clear|max-pages,
  --clear|render, --clear|full-text, --clear|content-extractor, --clear|language, --clear|timezone, --clear|proxy,
  --clear|tag, --clear|channel, --clear|header, --clear|cookies, --clear*, -c=, --config=, -v, --verbose,
  --verbose=0, --json-logs, 'argument?', --query=, --ignore-robots, --obey-robots, --add-tag=, --add-tag*,
  --remove-tag=, --remove-tag*, --clear|query, --clear|ignore-robots]
feedwright sources export: [runs, -f=, --format=, --format|opml, --format|yaml, --format|urls, --tag=,
  -o=, --output=, -c=, --config=, -v, --verbose, --verbose=0, --json-logs]
feedwright sources import: [runs, argument, --opml-pages, --tag=, --tag*, -c=, --config=, -v, --verbose,
  --verbose=0, --json-logs, --as-is]
feedwright sources list: [runs, --tag=, -f=, --format=, --format|text, --format|json, --format=text, -c=,
  --config=, -v, --verbose, --verbose=0, --json-logs]
feedwright sources pause: [runs, -c=, --config=, -v, --verbose, --verbose=0, --json-logs, 'argument?',
  --tag=, --tag*]
feedwright sources remove: [runs, -c=, --config=, -v, --verbose, --verbose=0, --json-logs, 'argument?',
  --tag=, --tag*]
feedwright sources resume: [runs, -c=, --config=, -v, --verbose, --verbose=0, --json-logs, 'argument?',
  --tag=, --tag*]
feedwright spec: [runs]
feedwright spec schema: [runs, -o=, --output=]
feedwright spec validate: [runs, argument]
feedwright status: [runs, -f=, --format=, --format|text, --format|json, --format=text, --max-lag=, -c=,
  --config=, -v, --verbose, --verbose=0, --json-logs]
feedwright watch: [runs, 'argument?', --urls-file=, --from-opml=, --opml-pages, -i=, --interval=, --channel=,
  --channel*, --webhook=, --smtp-recipient=, --telegram-chat-id=, --alert-channel=, -f=, --format=, --format|json,
  --format|jsonfeed, --format|rss, --format|atom, --format|csv, --format|html, --format|markdown, --format|yaml,
  --format=json, --include=, --include*, --exclude=, --exclude*, --max-pages=, --once, --max-iterations=,
  --max-iterations=0, --due, --backfill=, --deliver-updates, --full-text, --user-agent=, --language=,
  --timezone=, --proxy=, --timeout=, --header=, --header*, --cookies=, --insecure, --ignore-robots, -c=,
  --config=, -v, --verbose, --verbose=0, --json-logs, --query=]
feedwright worker: [runs, -i=, --interval=, --channel=, --channel*, --webhook=, --smtp-recipient=, --telegram-chat-id=,
  --alert-channel=, -f=, --format=, --format|json, --format|jsonfeed, --format|rss, --format|atom, --format|csv,
  --format|html, --format|markdown, --format|yaml, --format=json, --processes=, --user-agent=, --language=,
  --timezone=, --proxy=, --timeout=, --header=, --header*, --cookies=, --insecure, --ignore-robots, -c=,
  --config=, -v, --verbose, --verbose=0, --json-logs]
settings: [home=~/.feedwright, cache_dir=, bridges_dir=, content_ttl=3600, content_cache_max_entries=0,
  content_cache_max_bytes=268435456, spec_ttl=0, spec_cache_max_entries=0, user_agent=Mozilla/5.0 (compatible;
    Feedwright/VERSION; feed reader), request_timeout=30, request_retries=2, max_content_bytes=10485760,
  verify_tls=True, ca_file=, respect_robots=True, redirect_limit=5, proxy=, trust_env_proxy=False, 'extra_headers={}',
  cookies_file=, use_async=False, block_private_hosts=True, 'allowed_hosts=[]', 'private_hosts=[]', allow_private_hosts=False,
  trusted_proxy=False, per_host_concurrency=2, per_host_delay=0, max_host_wait=30, default_language=,
  default_timezone=UTC, structured_data=True, native_feeds=True, undated_fallback=True, filtered_text_length=150,
  mongodb_uri=, mongodb_database=, mongodb_feeds_collection=feeds, mongodb_articles_collection=articles,
  full_text=False, full_text_workers=4, full_text_ttl=604800, 'extractor_order=(''trafilatura'', ''newspaper'',
    ''custom'', ''basic'')', 'extractors={}', content_extractor=, crawl_delay=1, crawl_attempts=3, crawl_concurrency=8,
  archive_max_chars=0, render=False, render_fallback=False, render_timeout=15, render_concurrency=1, render_max_bytes=10485760,
  render_max_requests=300, chromium_path=, chromium_sandbox=True, host=127.0.0.1, port=8787, public_base_url=,
  'server_names=[]', 'api_tokens=[]', open_access=False, feed_signing_key=, rate_limit_per_minute=0, rate_limit_burst=20,
  trust_proxy_client_ip=False, 'cors_allowed_origins=[]', metrics_enabled=False, max_concurrent_builds=8,
  feed_max_items=200, feed_wait=45, feed_retention_days=30.0, feed_memory_bytes=67108864, serve_polling=True,
  database_url=, watch_interval=300.0, watch_min_interval=300.0, watch_max_interval=21600.0, watch_max_pages=1,
  watch_concurrency=128, 'watch_channels=[]', worker_takeover=30.0, deliver_updates=False, alert_channel=,
  alert_after_failures=3, digest_hour=8, delivery_retries=3, delivery_backoff=1.0, delivery_retry_days=7.0,
  delivered_retention_days=30, history_retention_days=365, 'channels={}', delivery_max_response_bytes=1048576,
  webhook_url=, webhook_secret=, smtp_host=, smtp_port=587, smtp_security=auto, smtp_username=, smtp_password=,
  smtp_from=, smtp_recipient=, telegram_token=, telegram_chat_id=, 'telegram_api_url=https://api.telegram.org',
  slack_webhook_url=, discord_webhook_url=, matrix_homeserver=, matrix_token=, matrix_room=, mastodon_instance=,
  mastodon_token=, mastodon_visibility=unlisted, parse_timeout=60, parse_max_memory=1073741824, archive_retention_days=0,
  watch_catch_up_pages=20, llm_url=, llm_model=, llm_api_key=, llm_timeout=30]
routes: [/health, /health/live, /health/ready, /metrics, /feed, '/s/{slug}', '/t/{slug}', /feeds.opml,
  '/q/{slug}']
parameters of /feed: [url, format, limit, since, include, exclude, full_text, example, query, list]
GET /api/sources: ['200', 'tag?', 'after?', 'limit?']
POST /api/sources: ['201']
POST /api/sources/import: ['200', 'opml_pages?', 'discover?']
GET /api/sources/{source_id}: ['200', source_id]
PATCH /api/sources/{source_id}: ['200', source_id]
DELETE /api/sources/{source_id}: ['204', source_id]
POST /api/sources/{source_id}/poll: ['200', source_id]
GET /api/tags: ['200']
GET /api/items: ['200', 'source?', 'tag?', 'since?', 'include?', 'exclude?', 'limit?', 'offset?', 'q?']
GET /api/search: ['200', 'q?', 'source?', 'since?', 'until?', 'limit?', 'offset?', 'tag?', 'topic?', 'grouped?']
GET /api/articles/{article_id}: ['200', article_id]
GET /api/scan: ['200', url, 'sitemap?']
GET /api/outbox: ['200', 'status?', 'channel?', 'limit?']
POST /api/outbox/retry: ['200']
DELETE /api/outbox/{message_id}: ['204', message_id]
GET /api/status: ['200']
POST /api/crawler/start: ['202']
POST /api/crawler/feed/{source_id}: ['202', source_id]
GET /api/crawler/status: ['200']
API's ChannelStatus: [channel, destination, due_messages, delivery_lag]
API's CrawlCounts: [sources, sources_done, sources_failed, planned, archived, failed, words, skipped,
  mongodb_written, mongodb_waiting, mongodb_error]
API's CrawlOrder: [max_articles_per_feed, retry_failed]
API's EnclosureBody: [url, type, length]
API's FoundFeed: [title, url, feedtype, source, confidence, verification, num_entries, language]
API's HitBody: [id, title, link, source, author, published_at, word_count, score, snippet, highlights,
  also]
API's Imported: [added, already_saved, skipped, unused_columns, notes]
API's ItemBody: [source, unique_id, title, link, description, pubdate, first_seen, image, enclosures,
  author, categories, content, content_kind]
API's MessageBody: [id, status, channel, destination, title, link, created_at, due_at, attempts, retry_at,
  error, source]
API's MessageChoice: [ids, channel]
API's NewSource: [name, tags, paused, interval, include, exclude, spec, timezone, language, max_pages,
  render, full_text, content_extractor, channels, url, headers, query]
API's Progress: [state, started_at, finished_at, error, counts]
API's Record: [id, title, link, summary, full_content, content_html, word_count, source, source_id, author,
  language, image, published_at, crawled_at, created_at, error, categories, keywords, group_id]
API's ScanBody: [url, items, suggestions, warnings]
API's SourceBody: [name, tags, paused, interval, include, exclude, spec, timezone, language, max_pages,
  render, full_text, content_extractor, channels, id, url, feed_url, title, status, last_poll_at, last_success_at,
  last_new_at, next_poll_at, failures, error, error_hint, query]
API's SourceChange: [name, tags, paused, interval, include, exclude, spec, timezone, language, max_pages,
  render, full_text, content_extractor, channels, url, headers, query]
API's SourcePage: [sources, next]
API's Status: [sources, paused_sources, failing_sources, troubles, due_sources, polling_lag, due_messages,
  delivery_lag, held_messages, parked_messages, channels, workers]
API's SuggestedPage: [kind, title, url, num_entries, feed_url]
API's TagBody: [name, sources, feed_url]
MCP's explain_page: [async, 1.url]
MCP's extract_news: [async, 1.url, 2.limit=20]
MCP's find_feeds: [async, 1.url]
MCP's read_article: [async, 1.url, 2.max_chars=20000, 3.offset=0]
MCP's search_archive: [async, 1.query='', 2.source=None, 3.since=None, 4.until=None, 5.limit=10, 6.offset=0,
  7.tag=None, 8.topic=None, 9.grouped=False]
MCP's ArchiveResults: [results, next_offset, total]
MCP's ArchivedStory: [title, link, source, author, published, word_count, snippet, also]
MCP's Explanation: [result]
MCP's FoundFeed: [title, url, feedtype, num_entries, language]
MCP's FoundFeeds: [source, error, feeds, news_pages]
MCP's News: [source, title, language, strategy, confidence, warnings, items]
MCP's NewsItem: [title, link, published, description, author, categories]
MCP's Story: [url, title, author, published, language, word_count, text, next_offset, archived_at, paywalled]
keys of SearchError: [url, error_type, message, status_code, original_exception]
keys of SearchOptions: [crawl_hosts, concurrency, total_timeout, request_timeout, user_agent, max_content_length,
  max_depth, headers, favicon_data_uri, delay, max_retries, respect_robots, requests_per_host_per_sec,
  full_crawl, allowed_domains, ssl, settings]
keys of SearchResult: [feeds, root_error, stats]
keys of Failure: [error, error_type, code]
keys of FeedInfo: [url, title, description, version, link, language, author, copyright, generator, tags,
  image, is_explicit, new_feed_url, item_count, last_updated, velocity, site_name, site_url, favicon,
  favicon_data_uri, is_push, is_podcast, hubs, content_type, content_length, bozo, self_url, score]
keys of ItemMessage: [item, feed, idempotency_key]
keys of CrawlCounts: [sources, sources_done, sources_failed, planned, archived, failed, words, skipped,
  mongodb_written, mongodb_waiting, mongodb_error]
keys of HistoryRow: [feed, uid, version, title, link, pubdate, first_seen, last_seen]
keys of Status: [sources, paused_sources, failing_sources, troubles, due_sources, polling_lag, due_messages,
  delivery_lag, held_messages, parked_messages, channels, workers]
keys of ChannelStatus: [channel, destination, due_messages, delivery_lag]
keys of Enclosure: [url, type, length]
keys of ItemExtra: [links, images]
keys of Item: [title, description, pubdate, link, unique_id, content_hash, raw_html, extra, image, enclosures,
  author, categories, content, content_kind, native_id, revised, comments, pictures, source, extensions]
keys of Provenance: [source, strategy, confidence, warnings, effective_url]
keys of Feed: [title, language, link, description, items, provenance, next_url, native_format, icon, image,
  author, copyright, extensions, id]
keys of ScanItem: [title, url, feedtype, source, confidence, verification, num_entries, language, hubs,
  self_url, description, version, last_updated, velocity, is_podcast, site_name, site_url, favicon, content_type,
  content_length, bozo, score, entries]
keys of Suggestion: [kind, title, url, num_entries, command]
keys of ScanResult: [url, items, suggestions, warnings, error]
keys of ArticleMetadata: [top_image, keywords, summary, paywalled]
keys of Article: [url, title, content, content_html, author, published_date, word_count, language, source,
  metadata]
keys of FeedSummary: [title, link, description, language]
keys of DeliveredItem: [title, description, pubdate, link, unique_id, content_hash, raw_html, extra, image,
  enclosures, author, categories, content, content_kind, native_id, updated, version, revised, comments,
  pictures, source, extensions, match]
error codes: [bad_address, bad_feed, bad_filter, bad_format, bad_input, bad_redirect, bad_settings, bad_spec,
  bad_template, blocked_address, body_too_large, bot_challenge, broken_response, busy, cannot_connect,
  cannot_copy, cannot_listen, cannot_write, consent_wall, crawl_running, delivery_failed, dns, duplicate_source,
  fetch_failed, forbidden, host_busy, http_status, javascript_shell, login_wall, missing_browser, missing_extra,
  mongodb_unavailable, no_article, no_listing, no_such_message, no_such_source, not_found, not_html, proxy,
  rate_limited, render_failed, robots, source_failed, store_too_new, store_unavailable, timeout, tls,
  too_large, unauthorized, unknown_host, unreadable_content, worker_failed, bad_backup, bad_query, channel_conflict,
  duplicate_topic, edit_conflict, language_model, no_such_channel, no_such_topic, too_heavy, topic_changed]
AsyncFeedService.articles: [call, 1.site, since=None, until=None, allow=(), deny=(), domains=(), limit=None]
AsyncFeedService.get_article: [async, 1.url, 2.force_refresh=False]
AsyncFeedService.iter_archive: [call, 1.query='', '**choices']
AsyncFeedService.search_archive: [async, 1.query='', limit=20, offset=0, '**choices']
FeedService.articles: [call, 1.site, since=None, until=None, allow=(), deny=(), domains=(), limit=None]
FeedService.get_article: [call, 1.url, 2.force_refresh=False]
FeedService.iter_archive: [call, 1.query='', '**choices']
FeedService.search_archive: [call, 1.query='', limit=20, offset=0, '**choices']
group_stories: [call, 1.items]
feedwright archive delete: [runs, 'argument?', --source=, --source*, --tag=, --tag*, --topic=, --since=,
  --until=, --all, --yes, -c=, --config=, -v, --verbose, --verbose=0, --json-logs]
feedwright archive stats: [runs, 'argument?', --source=, --source*, --tag=, --tag*, --topic=, --since=,
  --until=, --by=, --by|day, --by|source, --by|tag, --by|tone, --by=day, -f=, --format=, --format|table,
  --format|csv, --format|json, --format=table, -o=, --output=, -c=, --config=, -v, --verbose, --verbose=0,
  --json-logs]
feedwright backup: [runs, argument, -c=, --config=, -v, --verbose, --verbose=0, --json-logs]
feedwright briefing: [runs, --topic=, --topic*, --since=, --since=24h, -f=, --format=, --format|markdown,
  --format|html, --format|json, --format=markdown, -o=, --output=, --send=, --webhook=, --smtp-recipient=,
  --telegram-chat-id=, -c=, --config=, -v, --verbose, --verbose=0, --json-logs]
feedwright restore: [runs, argument, --replace, -c=, --config=, -v, --verbose, --verbose=0, --json-logs]
feedwright topics: [runs]
feedwright topics add: [runs, argument, --tag=, --tag*, --source=, --source*, --channel=, --channel*,
  --full-text, --no-full-text, -c=, --config=, -v, --verbose, --verbose=0, --json-logs]
feedwright topics edit: [runs, argument, 'argument?', --name=, --query=, --tag=, --tag*, --source=, --source*,
  --channel=, --channel*, --full-text, --no-full-text, --clear=, --clear|tag, --clear|source, --clear|channel,
  --clear*, -c=, --config=, -v, --verbose, --verbose=0, --json-logs]
feedwright topics list: [runs, -f=, --format=, --format|table, --format|json, --format=table, -c=, --config=,
  -v, --verbose, --verbose=0, --json-logs]
feedwright topics remove: [runs, argument, -c=, --config=, -v, --verbose, --verbose=0, --json-logs]
GET /api/articles/{article_id}/related: ['200', article_id]
GET /api/topics: ['200']
POST /api/topics: ['201']
GET /api/topics/{topic}: ['200', topic]
PATCH /api/topics/{topic}: ['200', topic]
DELETE /api/topics/{topic}: ['204', topic]
GET /api/briefing: ['200', 'topic?', 'since?']
POST /api/crawler/site/{source_id}: ['202', source_id]
GET /api/crawler/site/{source_id}: ['200', source_id]
DELETE /api/crawler/site/{source_id}: ['200', source_id]
API's Briefing: [since, until, sections]
API's Event: [title, link, summary, summary_by, sentence, outlets, stories]
API's NewTopic: [tags, sources, channels, full_text, name, query]
API's RelatedBody: [id, title, link, source]
API's Retried: [queued, sent, reasons, has_failed]
API's Section: [topic, stories, events]
API's SiteCounts: [archived, without_text, words, fetched, failed, ruled_out, waiting, bounds, error]
API's SiteOrder: [since, until, limit, retry_failed]
API's SiteProgress: [state, started_at, finished_at, error, counts]
API's SkippedEntry: [entry, reason]
API's Story: [id, title, link, outlet, published_at, tone]
API's TopicBody: [tags, sources, channels, full_text, id, name, query, feed_url]
API's TopicChange: [tags, sources, channels, full_text, name, query]
MCP's get_briefing: [async, 1.topic=None, 2.since='24h', 3.limit=10]
MCP's list_sources: [async, 1.tag=None, 2.offset=0]
MCP's list_topics: [async, 1.offset=0]
MCP's Briefing: [since, sections, other_topics]
MCP's BriefingEvent: [title, summary, outlets, stories]
MCP's BriefingSection: [topic, total_stories, total_events, events]
MCP's OtherStory: [title, link, source]
MCP's SavedSource: [id, name, link, tags, status, last_new_at]
MCP's SavedSources: [sources, next_offset]
MCP's SavedTopic: [id, name, query, tags, sources, full_text]
MCP's SavedTopics: [topics, next_offset]
keys of ManifestRow: [source, status, output_path, elapsed_ms, transport, cache_state, strategy, item_count,
  confidence, warnings, error_type, error]
keys of Picture: [url, description]
keys of ItemSource: [title, link]
keys of Extension: [name, text, attributes, children]
keys of ItemDetails: [revised, comments, pictures, source, extensions]
keys of FeedDetails: [icon, image, author, copyright, extensions]
keys of FeedHead: [title, link, description, language, icon, image, author, copyright, extensions, provenance,
  native_format, update_interval]
keys of PlainRecord: [title, link, summary, full_content, word_count, source, published_at, crawled_at,
  created_at, author, language, image, error, keywords, tags, group]
keys of PlainHit: [title, link, summary, full_content, word_count, source, published_at, crawled_at, created_at,
  author, language, image, error, keywords, tags, group, score, snippet]
keys of Match: [topic, outlet, sentence]
