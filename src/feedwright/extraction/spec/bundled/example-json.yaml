# An example to copy: a JSON response whose records have a slug and no address.
match:
  host: api.notices.example
  path: /v1/posts
spec:
  version: 2
  items:
    data: response
    path: result.posts.*
  fields:
    title: headline
    link: {template: "https://notices.example/posts/{slug}"}
    date: published
    author: writers.*.name
  next: {selector: result.cursor, template: "?after={}"}
