# The plainest bridge: one element for each item, and a selector for each field.
match:
  host: github.com
  path: /trending*
version: 2
items:
  selector: article.Box-row
fields:
  title: h2 a
  link: h2 a
  description: p
  categories: "[itemprop=programmingLanguage]"
