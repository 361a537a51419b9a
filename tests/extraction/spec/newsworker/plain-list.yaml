version: 1
source:
  url: https://harbour.example/news/
  analyzed_at: '2026-12-25T11:01:59'
  input_kind: file
feed:
  title: News | Port of Example
  language: en
items:
  selector_type: css
  selector: li
  container: /html/body/div/main/ul
fields:
  date:
    selector: span
    source: text
    patterns:
    - dt:date:date_9
    required: true
  title:
    selector: a
    source: text
  link:
    selector: a
    source: attr:href
    absolute: true
