version: 1
source:
  url: https://harbour.example/news/
  analyzed_at: '2026-12-25T11:02:09'
  input_kind: file
feed:
  title: News | Port of Example
  language: en
items:
  selector_type: xpath
  selector: ./*
  container: /html/body/div/main/table
fields:
  date:
    selector: td
    source: text
    patterns:
    - dt:date:date_2
    required: true
  title:
    selector: a
    source: text
  link:
    selector: a
    source: attr:href
    absolute: true
