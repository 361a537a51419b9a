version: 2
source:
  url: http://gazette.example/news
feed:
  language: en
items:
  selector: main > article
fields:
  title: h2
  date: time
  description: p
  image: img
