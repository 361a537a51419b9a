"""One text at a time. Each row is `language | text | what it means in UTC`, read on Tuesday 10 March 2026."""

from datetime import UTC, datetime, timedelta

import pytest

from feedwright.dates import DateReader

NOW = datetime(2026, 3, 10, 12, tzinfo=UTC)

NAMED = """
be | 13 студ 2025 г. | 2025-01-13
si | 2025 ජනවාරි 13 | 2025-01-13
tg | 13 январи 2025 | 2025-01-13
en | March 4, 2026 | 2026-03-04
en | Wednesday, the 4th of March 2026 | 2026-03-04
en | Sept. 3rd, 2025 | 2025-09-03
en | 04Mar2026 | 2026-03-04
en | 04-MAR-26 | 2026-03-04
en | 4 Mar '25 | 2025-03-04
en | 4 Mar 25 | 2025-03-04
en | Mar 4, 25 | 2025-03-04
en | 2026 Mar 4 | 2026-03-04
en | 2026-Mar-04 | 2026-03-04
en | Mar 2026 04 | 2026-03-04
en | Mar 4 | 2026-03-04
en | Dec 29 | 2025-12-29
en | 4 Mar 12 comments | 2026-03-04
en | 12 March 4, 2025 | 2025-03-04
en | March 4, 2025 12 | 2025-03-04
en | March 2026 | 2026-03-01
en | March 4-6, 2025 | 2025-03-04
en | 4 to 6 March 2025 | 2025-03-04
en | 28 Dec – 3 Jan 2024 | 2023-12-28
en | WASHINGTON, March 4, 2026 /Newswire/ -- The board met | 2026-03-04
en | By Jo SmithMarch 4, 2025 | 2025-03-04
en | April 10, 202311 min read | 2023-04-10
en | 04 Tuesday Mar 2025 | 2025-03-04
en | Mar · 04 · 2025 | 2025-03-04
en | Jo Smith4 March 2025 | 2025-03-04
en | Monday, March 4 | 2024-03-04
en | Feb 29 | 2024-02-29
de | Mittwoch, 4. März 2026 | 2026-03-04
de | 4. Jänner 2026 | 2026-01-04
de | 4.–6. Okt. 2025 | 2025-10-04
fr | 1er février 2026 | 2026-02-01
fr | 1 FEVRIER 2026 | 2026-02-01
fr | mar. 3 févr. | 2026-02-03
fr | du 4 au 6 mars 2025 | 2025-03-04
es | mar, 03/02/2026 - 10:15 | 2026-02-03 10:15
es | 1º de setiembre del 2025 | 2025-09-01
es | 4 ago | 2025-08-04
es | marzo 4, 2025 | 2025-03-04
pt | 4 de out. de 2025 | 2025-10-04
pt | 4.mar.2025 às 14h30 | 2025-03-04 14:30
ca | 4 d’abril de 2025 | 2025-04-04
pt | 4 mar, 05h38 | 2026-03-04 05:38
fr | 4 mars 23h27 | 2026-03-04 23:27
ru | «15» февраля 2025 г. | 2025-02-15
ru | 4 марта 2025 г. | 2025-03-04
ru | 4-го сент. 2025 года | 2025-09-04
uk | 4 листопада 2025 р. | 2025-11-04
pl | 4 listopada 2025 | 2025-11-04
hr | 4. listopada 2025. | 2025-10-04
pl | 4 III 2025 | 2025-03-04
sr | 4. марта 2025. | 2025-03-04
fi | 4. maaliskuuta 2025 | 2025-03-04
et | 4. märtsil 2025 | 2025-03-04
hu | 2025. március 4., kedd 10:15 | 2025-03-04 10:15
hu | 2025. márc. 4-én | 2025-03-04
lt | 2025 m. kovo 4 d. | 2025-03-04
lv | 2025. gada 4. martā | 2025-03-04
eu | 2025eko martxoaren 4a | 2025-03-04
el | 4 ΜΑΪΟΥ 2025 | 2025-05-04
tr | 4 NİSAN 2025 Cuma | 2025-04-04
tr | 4 Kasım 2025 | 2025-11-04
uz | 2025-yil 4-mart | 2025-03-04
mn | 2025 оны 3-р сарын 4 | 2025-03-04
he | 4 במרץ 2025 | 2025-03-04
he | 4 לאפריל 2025 | 2025-04-04
ar | ٤ مارس ٢٠٢٥ | 2025-03-04
ar | 4 كانون الثاني 2025 | 2025-01-04
ar | 4 آذار/مارس 2025 | 2025-03-04
ar | 4 مارس (آذار) 2025 | 2025-03-04
ar | 4 جويلية 2025 | 2025-07-04
ar | 4 غشت 2025م | 2025-08-04
hi | ४ सितम्बर २०२५ | 2025-09-04
bn | ৪ঠা মার্চ ২০২৫ | 2025-03-04
vi | Thứ Ba, ngày 4 tháng 3 năm 2025 | 2025-03-04
vi | 4 Tháng Mười Một, 2025 | 2025-11-04
vi | Tháng 3 4, 2025 | 2025-03-04
vi | 04 Th3 2025 | 2025-03-04
zh | 2025年3月4日 | 2025-03-04
zh | ２０２５年０３月０４日 | 2025-03-04
zh | 25年3月4号 | 2025-03-04
zh | 二〇二五年十二月二十四日 | 2025-12-24
zh | 三月四日 | 2026-03-04
zh | 4 3 月, 2025 | 2025-03-04
zh | 十二月 4, 2025 | 2025-12-04
zh | 04 2025年03月 | 2025-03-04
ja | 2025年3月4日（火） | 2025-03-04
ja | 2025年(令和7年)3月4日 | 2025-03-04
ko | 2025년 3월 4일 (화) | 2025-03-04
en | 4 de marzo de 2025 | 2025-03-04
en | 12 de Ago | 2025-08-12
en | 4 Okt 2025 | 2025-10-04
en | Автор: Анна, 4 марта 2025 | 2025-03-04
- | 2025年3月4日 | 2025-03-04
de | March 4, 2025 | 2025-03-04
"""

CALENDARS = """
ja | 令和8年3月4日 | 2026-03-04
ja | 令和元年5月1日 | 2019-05-01
ja | 平成30年12月4日 | 2018-12-04
ja | 令和8年2月 | 2026-02-01
ja | R8.3.4 | 2026-03-04
ja | H30.03.04 | 2018-03-04
zh-TW | 民國115年3月4日 | 2026-03-04
zh-TW | 中華民國一百一十四年三月四日 | 2025-03-04
zh-TW | 114年3月4日 | 2025-03-04
zh-TW | 115/03/04 | 2026-03-04
zh | 115.03.04 | 2026-03-04
- | 115-03-04 | 2026-03-04
th | 4 มีนาคม 2569 | 2026-03-04
th | วันที่ ๔ มีนาคม พ.ศ. ๒๕๖๘ | 2025-03-04
th | 4 มี.ค. 69 | 2026-03-04
en | 4 มี.ค. 68 | 2025-03-04
th | 04/03/2569 | 2026-03-04
th | 04/03/69 | 2026-03-04
th | 04/03/25 | 2025-03-04
th | 29 ก.พ. 2567 | 2024-02-29
fa | ۱۳ اسفند ۱۴۰۴ | 2026-03-04
fa | ۱۴۰۴/۱۲/۱۳ | 2026-03-04
fa | 13/12/1404 | 2026-03-04
fa | ۳۰ اسفند ۱۴۰۳ | 2025-03-20
fa | ۱ فروردین ماه ۱۴۰۴ | 2025-03-21
fa | ۱۳ اسفند | 2026-03-04
fa | ۱۳ اسفندماه ۱۴۰۴ | 2026-03-04
fa | 99/12/13 | 2021-03-03
fa | ۱۳ حوت ۱۴۰۴ | 2026-03-04
ar | 15 رمضان 1447 هـ | 2026-03-04
ar | 1447/09/15 | 2026-03-04
ar | 14 رمضان 1447 هـ الموافق 4 مارس 2026 م | 2026-03-04
ne | २०८२ फागुन २० गते | 2026-03-04
ne | २०८२-११-२० | 2026-03-04
am | የካቲት 25, 2018 | 2026-03-04
"""

NUMERIC = """
en | 2025-03-04 | 2025-03-04
en-US | 03/04/2025 | 2025-03-04
en-GB | 03/04/2025 | 2025-04-03
en | 03.04.2025 | 2025-04-03
en | 28/11/2025 | 2025-11-28
de | 4.3.25 | 2025-03-04
de | 04.03. | 2026-03-04
de | 4.-6.3.2025 | 2025-03-04
de | 04.03.2025-06.03.2025 | 2025-03-04
de | 04.03. - 06.03.2025 | 2025-03-04
cs | 4. 3. 2025 | 2025-03-04
sv | 4/3-2025 | 2025-03-04
ko | 2025. 3. 4. | 2025-03-04
ko | 25.03.04 | 2025-03-04
ja | 2025/3/4 | 2025-03-04
zh | [03-04] | 2026-03-04
zh | 04 2025-03 | 2025-03-04
zh | 2025-03 04 | 2025-03-04
zh | 2025 03-04 | 2025-03-04
zh | 03/04 2025 | 2025-03-04
zh | 03-04 / 2025 | 2025-03-04
zh | 04 / 2025.03 | 2025-03-04
zh | 2025 03 04 | 2025-03-04
zh | 04 03/2025 | 2025-03-04
fr | 04 03 2025 | 2025-03-04
zh | 2025年 03-04 | 2025-03-04
ja | 2025・03・04 お知らせ | 2025-03-04
cs | 4.3. Sraz v Brně | 2026-03-04
ja | 3/4 新店舗のお知らせ | 2026-03-04
en | Press release 4.3.2025 | 2025-03-04
en | 2.10 - 2025-03-04 | 2025-03-04
zh | 04 25-03 | 2025-03-04
zh | 03-04 25 | 2025-03-04
en | 2025-03-0415:30 | 2025-03-04 15:30
en | 20250304 | 2025-03-04
"""

TIMES = """
en | March 4, 2026 at 3:15 PM | 2026-03-04 15:15
en | Mar 4, 11 am | 2026-03-04 11:00
en | 12:05 a.m., March 4, 2026 | 2026-03-04 00:05
en | 3:15 PM ET, Wed March 4, 2026 | 2026-03-04 20:15
en | July 4, 2025 3:15pm ET | 2025-07-04 19:15
en | 4 March 2026 10:00 (GMT+5:30) | 2026-03-04 04:30
en | 4 March 2026 10:00 IST | 2026-03-04 04:30
en-IE | 4 July 2025 10:00 IST | 2025-07-04 09:00
en | 2026-03-04 10:00 CST | 2026-03-04 16:00
zh | 2026-03-04 10:00 CST | 2026-03-04 02:00
en | 4 March 2026, 10:00-12:00 | 2026-03-04 10:00
en | Tue Mar 4 15:30:00 UTC 2025 | 2025-03-04 15:30
en | Nov 15, 20195:45 AM | 2019-11-15 05:45
en | 10:15,04.03.2025 | 2025-03-04 10:15
en | 1h 6m - Nov 24, 2025 | 2025-11-24
en | 10:30 Mar 4 | 2026-03-04 10:30
fr | le 4 mars 2026 à 14h30 | 2026-03-04 14:30
fr | 4 mars à 14 h | 2026-03-04 14:00
fr | 4 mars 2026 10:00 et plus | 2026-03-04 10:00
de | 04.03.2026, 14.30 Uhr | 2026-03-04 14:30
de | 4. März, 12.30 Uhr | 2026-03-04 12:30
de | 12:30 Uhr am 4. März 2026 | 2026-03-04 12:30
fi | 4.3. klo 9.05 | 2026-03-04 09:05
es | 4 de marzo de 2026, 3:15 p. m. | 2026-03-04 15:15
id | Rabu, 04 Mar 2026 14:30 WIB | 2026-03-04 07:30
ru | 14:30, 4 марта 2026 | 2026-03-04 14:30
ru | 04.03.2026 в 14:30 мск | 2026-03-04 11:30
zh | 2026年3月4日 星期三 下午3:15 | 2026-03-04 15:15
zh | 03-04 15:15 | 2026-03-04 15:15
ja | 2026年3月4日 15時05分 | 2026-03-04 15:05
ja | (3/4-15:05) | 2026-03-04 15:05
ja | 3/4(水) 15:05 | 2026-03-04 15:05
ko | 2026.03.04. 오후 3:15 | 2026-03-04 15:15
ko | 3월 4일 오전 12시 5분 | 2026-03-04 00:05
th | 4 มี.ค. 2569 เวลา 14.30 น. | 2026-03-04 14:30
th | 4 มี.ค. 69 14:30 น. | 2026-03-04 14:30
ar | 4 مارس 2026 - 3:15 م | 2026-03-04 15:15
vi | Thứ tư, 4/3/2026, 14:30 (GMT+7) | 2026-03-04 07:30
vi | 14:30 ngày 04/03/2026 | 2026-03-04 14:30
fa | ۱۳ اسفند ۱۴۰۴ - ۱۴:۳۰ | 2026-03-04 14:30
"""

RELATIVE = """
ar | أمس عند الساعة 09:00 | 2026-03-09 09:00
ga | Inné ag 09:00 | 2026-03-09 09:00
cs | dnes v 9:00 | 2026-03-10 09:00
et | 5 minutit tagasi | 2026-03-10 11:55
nb | 2 dager siden | 2026-03-08 12:00
ms | 2 jam yang lepas | 2026-03-10 10:00
ru | 3 часа тому назад | 2026-03-10 09:00
el | 2 μέρες πριν | 2026-03-08 12:00
en | 5h | 2026-03-10 07:00
en | 1h 30m | 2026-03-10 10:30
en | Reuters · 2d | 2026-03-08 12:00
en | 5 mins ago | 2026-03-10 11:55
en | an hour ago | 2026-03-10 11:00
en | about half an hour ago | 2026-03-10 11:30
en | 1 day 3 hours ago | 2026-03-09 09:00
en | 1 week, 2 days ago | 2026-03-01 12:00
en | 3 hour(s) ago | 2026-03-10 09:00
en | 1 dag 18 uur ago | 2026-03-08 18:00
en | 2 months ago | 2026-01-10 12:00
en | 5 min read 3 hours ago | 2026-03-10 09:00
en | 31 points by jo 3 hours ago | 2026-03-10 09:00
en | By Jo, an hour ago | 2026-03-10 11:00
en | just now | 2026-03-10 12:00
en | Posted yesterday in News | 2026-03-09
en | Yesterday | 2026-03-09
en | Today at 3:15 AM | 2026-03-10 03:15
en | 3:15 PM yesterday | 2026-03-09 15:15
en | Monday at 9:00 | 2026-03-09 09:00
en | Tuesday at 18:00 | 2026-03-03 18:00
en | Friday | 2026-03-06
en | 09:15 | 2026-03-10 09:15
en | 23:50 | 2026-03-09 23:50
en | 6:15 AM EST | 2026-03-10 11:15
ja | 18:30 | 2026-03-10 18:30
en | 10.54 GMT | 2026-03-10 10:54
fr | 11h30 | 2026-03-10 11:30
sv | kl. 9.15 | 2026-03-10 09:15
de | vor einer Stunde | 2026-03-10 11:00
de | vor 3 Std. | 2026-03-10 09:00
de | Gestern, 14:30 Uhr | 2026-03-09 14:30
fr | il y a environ 2 heures | 2026-03-10 10:00
fr | Aujourd’hui à 9h05 | 2026-03-10 09:05
fr | avant-hier | 2026-03-08
es | Hace un día | 2026-03-09 12:00
es | 2 horas atrás | 2026-03-10 10:00
pt | há 2 horas | 2026-03-10 10:00
it | un'ora fa | 2026-03-10 11:00
nb | for 3 timer siden | 2026-03-10 09:00
ro | acum 3 ore | 2026-03-10 09:00
pl | godzinę temu | 2026-03-10 11:00
hu | 3 órája | 2026-03-10 09:00
ru | вчера в 14:30 | 2026-03-09 14:30
ru | час назад | 2026-03-10 11:00
ru | полчаса назад | 2026-03-10 11:30
en | 5 минут назад | 2026-03-10 11:55
tr | 3 saat önce | 2026-03-10 09:00
ar | منذ ساعتين | 2026-03-10 10:00
ar | منذ ٣ أيام | 2026-03-07 12:00
ar | قبل ساعة واحدة | 2026-03-10 11:00
he | לפני יומיים | 2026-03-08 12:00
fa | ۳ ساعت پیش | 2026-03-10 09:00
hi | 3 घंटे पहले | 2026-03-10 09:00
sw | saa 3 zilizopita | 2026-03-10 09:00
id | 2 minggu lalu | 2026-02-24 12:00
id | 2 bulan lalu | 2026-01-10 12:00
id | 3 jam yang lalu | 2026-03-10 09:00
vi | 3 giờ trước | 2026-03-10 09:00
vi | 2 tháng trước | 2026-01-10 12:00
th | 3 วันที่แล้ว | 2026-03-07 12:00
th | 3 ชั่วโมงที่แล้ว | 2026-03-10 09:00
zh | 3小时前 | 2026-03-10 09:00
zh | 两天前 | 2026-03-08 12:00
zh | 半小时前 | 2026-03-10 11:30
zh | 昨天 14:30 | 2026-03-09 14:30
zh | 刚刚 | 2026-03-10 12:00
ja | 3ヶ月前 | 2025-12-10 12:00
ko | 3시간전 | 2026-03-10 09:00
"""

NOT_DATES = """
en | Council approves the school kitchen budget
en | $3.99
en | Only 12.05 € today
en | 4.5%
en | Rated 4.5
en | Rovers win 3-1
en | 2-1
en | Version 3.4.12
en | v2026.3.4
en | Python 3.12.1 is out
en | 192.168.1.10
en | 555-12-2026-1
en | +1 202-555-0104
en | Tel. 03-04-2026
en | Case No. 16-0775
en | 1:24-cv-01234
en | 5 min read
en | in 3 days
en | 3 comments
en | Top 10 for 2026
en | 2026
en | Page 3 of 12
en | 5 may be enough
en | Open 24/7 for you
en | 1/2 cup of sugar
en | John 3:16
en | iPhone 15 Pro 2024 review
en | 15 Pro
en | 3 out of 10
en | 2 sets
en | Gen 5
en | $5m
en | Firm raises 5M
en | USA Today
en | Today's best deals
en | Years ago, nobody came
en | Read now
en | 31 February 2026
en | 13/13/2026 10:00
en | 14 Smarch 2025, 09:45
en | 13/13/2026
en | 1 January 1970
en | Saturday, March 14
en | No. 3, March 2025
en | 4 March 2031
en | 0001-01-01T00:00:00Z
de | 5 Minuten vor Schluss
de | hier:
de | 14-Tage
de | 1.200 Teilnehmer
de | 12.345.678
da | for 3 år
fr | 3 min de lecture
fr | 01.23.45.67.89
es | El mar 5 veces
zh | 第3期
zh | 4日
ja | 2026年度
th | 5 มีคนมา
"""


def rows(*tables):
    return [line.split(" | ") for table in tables for line in table.strip().splitlines()]


def reader(language):
    return DateReader(now=NOW, language=None if language == "-" else language)


@pytest.mark.parametrize(("language", "text", "meaning"), rows(NAMED, CALENDARS, NUMERIC, TIMES, RELATIVE))
def test_reads(language, text, meaning):
    assert reader(language).read(text) == datetime.fromisoformat(meaning).replace(tzinfo=UTC)


@pytest.mark.parametrize("language", ["en", "-", "es", "pt", "it", "lt", "de", "ja"])
def test_english_ages_are_no_other_languages_words(language):
    units = {
        "seconds": "s sec",
        "minutes": "m min mins",
        "hours": "h hr hours",
        "days": "d days",
        "weeks": "w wk",
    }
    for unit, spellings in units.items():
        for spelling in spellings.split():
            for text in (f"3{spelling} ago", f"3 {spelling} ago"):
                assert reader(language).read(text) == NOW - timedelta(**{unit: 3}), text


@pytest.mark.parametrize(("language", "text"), rows(NOT_DATES))
def test_is_no_date(language, text):
    assert reader(language).read(text) is None
