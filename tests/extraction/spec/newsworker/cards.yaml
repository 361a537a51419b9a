version: 1
source:
  url: https://harbour.example/news/
  analyzed_at: '2026-12-25T11:01:25'
  input_kind: file
feed:
  title: News | Port of Example
  language: en
items:
  selector_type: css
  selector: article.card
  container: /html/body/div/main
fields:
  date:
    selector: span.date
    source: text
    patterns:
    - dt:date:date_eng1
    required: true
  title:
    selector: h2
    source: content
  description:
    selector: a
    source: text
  link:
    selector: a
    source: attr:href
    absolute: true
  image:
    selector: img
    source: attr:src
    absolute: true
