# The web preview of a public Telegram channel. Posts have no headline, so the first sentence serves.
match:
  host: t.me
  path: /s/*
spec:
  version: 2
  items:
    selector: div.tgme_widget_message
  fields:
    title:
      selector: .tgme_widget_message_text:not(.tgme_widget_message_reply *)
      regex: '^.{10,119}?[.!?](?:\s|$)|^.{1,120}(?:\s|$)|^.{120}'
    link: a.tgme_widget_message_date
    date: .tgme_widget_message_date time
    description: .tgme_widget_message_text:not(.tgme_widget_message_reply *)
    image: .tgme_widget_message_photo_wrap, .tgme_widget_message_video_thumb
  next: a.tme_messages_more[data-before]
