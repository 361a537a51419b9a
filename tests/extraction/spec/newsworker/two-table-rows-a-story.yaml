version: 1
source:
  url: https://harbour.example/news/
  analyzed_at: '2026-12-25T11:02:13'
  input_kind: file
feed:
  title: News | Port of Example
  language: en
items:
  selector_type: xpath
  selector: ./*
  container: /html/body/div/main/table
  stride: 2
fields:
  date:
    selector: td
    source: text
    patterns:
    - dt:date:date_eng1
    required: true
  title:
    selector: br
    source: tail
