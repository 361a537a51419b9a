# A story takes several table rows, and its exact time is the first word of an attribute.
match:
  host: news.ycombinator.com
version: 2
feed:
  timezone: UTC
items:
  selector: tr.athing.submission
  group: siblings
fields:
  title: .titleline > a
  link: .titleline > a
  date: {selector: .age, source: "attr:title", regex: '^\S+'}
  author: .hnuser
next: a.morelink
