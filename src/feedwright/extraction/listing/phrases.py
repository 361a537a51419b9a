"""Stock phrases that cards carry beside their story, in the main languages."""

from __future__ import annotations

import re
from functools import lru_cache

_FILLER_TEXTS = """
    more|read|read more|read on|read article|read story|read post|read now|read full story|read full article
    |read the full story|read the rest|continue|continue reading|keep reading|learn more|find out more|see more|view
    |view more|view details|details|more details|more info|more information|full story|full text|click here|here|link
    |permalink|download|open|pdf|html|doc|watch|listen|new|view all|see all|show more|all news|more news
    |mehr|weiter|weiterlesen|mehr lesen|mehr erfahren|mehr dazu|zum artikel|herunterladen
    |lire|lire la suite|lire plus|lire l article|en savoir plus|voir plus|la suite|télécharger
    |más|leer|leer más|leer mas|ver más|ver mas|seguir leyendo|más información|descargar|llegir més
    |mais|leia mais|ler mais|saiba mais|veja mais|ver mais|continue lendo
    |leggi|leggi tutto|leggi di più|continua|continua a leggere|scopri di più|approfondisci|scarica
    |lees meer|lees verder|meer|läs mer|les mer|læs mere|lue lisää|loe edasi|lasīt vairāk|plačiau|skaityti daugiau
    |więcej|czytaj więcej|czytaj dalej|zobacz więcej|více|číst více|číst dále|celý článek|viac|čítať viac
    |tovább|bővebben|részletek|citește mai mult|mai mult|detalii|opširnije|više|pročitaj više|več|preberi več
    |подробнее|далее|читать|читать далее|читать полностью|читать дальше|скачать|детальніше|докладніше|читати далі
    |повече|прочети още|виж повече|опширније|περισσότερα|διαβάστε περισσότερα
    |devamı|devamını oku|detay|detaylar|selengkapnya|baca selengkapnya|xem thêm|chi tiết|xem chi tiết|đọc thêm
    |المزيد|اقرأ المزيد|إقرأ المزيد|التفاصيل|ادامه مطلب|بیشتر|קרא עוד|קראו עוד|להמשך קריאה
    |और पढ़ें|आगे पढ़ें|বিস্তারিত|อ่านต่อ|อ่านเพิ่มเติม|รายละเอียด
    |更多|详情|详细|查看详情|查看更多|阅读全文|阅读更多|了解更多|詳情|閱讀更多|閱讀全文|繼續閱讀
    |続きを読む|もっと見る|詳細|詳しく見る|詳細はこちら|더보기|자세히 보기|자세히보기
"""
_PAID_TEXTS = """
    ad|advert|advertisement|advertorial|sponsored|sponsored content|sponsored post|promoted|paid content|paid post
    |partner content|anzeige|werbung|gesponsert|publicité|sponsorisé|contenu sponsorisé|publicidad|patrocinado
    |contenido patrocinado|publicidade|conteúdo patrocinado|pubblicità|sponsorizzato|contenuto sponsorizzato
    |advertentie|gesponsord|annons|annonse|sponsrad|mainos|reklama|materiał sponsorowany|artykuł sponsorowany|inzerce
    |hirdetés|реклама|партнерский материал|sponsorlu|reklam|iklan|quảng cáo|ממומן|广告|廣告|推广|広告|광고
"""
_PUNCTUATION = re.compile(r"[\s\d_.,:;!…»«›>→\-–—+|()\[\]【】'’]+")
_PAID_BY = ("sponsored by ", "paid for by ", "presented by ", "promoted by ")
_VERSION = re.compile(
    r"(?<![\d.])(?:\d+\.\d+\.\d+(?![\d%])|(?:\bv|[Vv]ersion |[Rr]elease )\d+\.\d)|^(?:\w+ )?\d\d?\.\d\d?\s*(?:[-–(:]|$)"
)
_DOTTED_DATE = re.compile(
    r"\d{4}\.\d\d?\.\d\d?|\d\d?\.\d\d?\.\d{4}|\b(?:\d\d|1\d\d)\.\d\d\.\d\d\b|^\d\d\.\d\d$"
)
_SECTION_NUMBER = re.compile(r"\d+(?:\.\d+)+\.?\s+[^\W\d]")
_LONGEST_VERSION_LINE = 120
BYLINE_LABEL = re.compile(
    r"^(?:(?:written|posted|published|submitted|story|verfasst|geschrieben|soumis|écrit|publié|enviado|escrito"
    r"|publicado|geschreven|dodane|napisane|ditulis) )?(?:by|von|par|por|di|door|av|af|przez|oleh|от|מאת|بقلم)[\s:]+"
    r"|^(?:inviato|scritto|pubblicato) da[\s:]+"
    r"|^(?:author|autor|autore|auteur|автор|yazar|作者|著者|작성자)\s*[:：]\s*",
    re.IGNORECASE,
)


def _plain(text: str) -> str:
    return _PUNCTUATION.sub(" ", text.lower()).strip()


_FILLERS = frozenset(map(_plain, _FILLER_TEXTS.split("|")))
_PAID = frozenset(map(_plain, _PAID_TEXTS.split("|")))


@lru_cache(maxsize=1024)
def is_link_filler(text: str) -> bool:
    """Whether the text is a "read more", which names no story."""
    return len(text) < 30 and _plain(text) in _FILLERS


def marks_paid_content(text: str) -> bool:
    return len(text) < 50 and ((text := text.lower()).strip("[]() ") in _PAID or text.startswith(_PAID_BY))


def names_version(text: str) -> bool:
    """Whether the text is a release's name: "v4.3.2", "Version 2.1 (4 March 2026)"."""
    if "." not in text or len(text) > _LONGEST_VERSION_LINE or _SECTION_NUMBER.match(text):
        return False
    return _VERSION.search(_DOTTED_DATE.sub("", text)) is not None
