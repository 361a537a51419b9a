version: 1
source:
  url: https://harbour.example/news/
  analyzed_at: '2026-12-25T11:01:44'
  input_kind: file
feed:
  title: News | Port of Example
  language: en
items:
  selector_type: css
  selector: h3
  container: /html/body/div/main
  group: siblings
fields:
  date:
    selector: ''
    source: text
    patterns:
    - dt:date:date_eng1
    required: true
  title:
    selector: ''
    source: content
  link:
    selector: a
    source: attr:href
    absolute: true
