# An example to copy: a notice board whose stories stand under a heading for each day.
match:
  host: "*.notices.example"
  path: /board*
spec:
  version: 2
  feed:
    title: Harbour notices
    timezone: Europe/London
    date_order: dmy
  items:
    selector: "#board li"
    exclude: .expired
  fields:
    title: a
    date: {selector: "#board h2", place: above}
    categories: .office
