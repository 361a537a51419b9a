"""Stock phrases that cards carry beside their story, in the main languages."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import takewhile

_FILLER_TEXTS = """
    more|read|read more|read on|read article|read story|read post|read now|read full story|read full article
    |read the full story|read the rest|continue|continue reading|keep reading|learn more|find out more|see more|view
    |view more|view details|details|more details|more info|more information|full story|full text|click here|here|link
    |permanent link|this link|hier|ici|cliquez ici|aquí|aqui|clique aqui|qui|здесь|тут|tutaj|zde|こちら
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
_FILE_LABEL = re.compile(
    r"\S+\.(?:pdf|docx?|xlsx?|hwp|zip|gz|txt)$|\W?(?:(?:PDF|DOCX?)\b.*|[\d.,]*)\d ?[KM]i?[Bo]\W?$"
)
_PAID_BY = ("sponsored by ", "paid for by ", "presented by ", "promoted by ")
_VERSION = re.compile(
    r"(?<![\d.])(?:\d+\.\d+\.\d+(?![\d%])|(?:\bv|[Vv]ersion |[Rr]elease )\d+\.\d)"
    r"|^(?:\w+ )?\d\d?\.\d\d?\s*(?:[-–(:¶]|$)"
    r"|^\W?(?:[A-Z][A-Za-z]{1,9}-){1,3}(?:20\d\d|\d\d)-\d{2,7}\b|^GHSA-|\bCVE-\d{4}-\d{4,}\W{0,2}$"
)
_DOTTED_DATE = re.compile(
    r"\d{4}\.\d\d?\.\d\d?|\d\d?\.\d\d?\.\d{4}|\b(?:\d\d|1\d\d)\.\d\d\.\d\d\b|^\d\d\.\d\d$"
)
_SECTION_NUMBER = re.compile(r"\d+(?:\.\d+)+\.?\s+[^\W\d]")
_LONGEST_VERSION_LINE = 120
NEWS_WORDS = re.compile(
    r"news|blog|press|posts|articles|change-?log|changes|release|updates|advisor|security|cve|announce|notices"
    r"|aktuell|nachricht|meldung|actualit|noticia|notícia|notizie|nieuws|nyhe[td]|uutis|aktualno|haber|berita"
    r"|новост|новин|新闻|新聞|公告|通知|ニュース|お知らせ|新着|공지|뉴스|소식"
)
# Where sites keep what they offer, as opposed to what they report.
LASTING_FOLDERS = re.compile(
    r"\b(?:servi[cçz]|dienst|leistung|produ[ckt]|solu[ctç]|feature|shop|about|team|event|evén|agenda|calendar"
    r"|veranstalt|termine)"
)
ASIDE_WORDS = re.compile(
    r"related|popular|most (?:read|viewed)|trending|recommend|also like|see also|recent (?:posts|comments)|similar"
    r"|meistgelesen|beliebt|ähnliche|plus lus|lire aussi|más le[ií]d|relacionad|mais lid|più lett|correlat"
    r"|najczęściej|podobne|популярн|похожие|читайте также|热门|相关|推荐|関連|人気|ランキング|인기|관련"
    r"|neueste beiträge|articles récents|entradas recientes|posts recentes|articoli recenti|ostatnie (?:wpisy|posty)"
    r"|свежие записи|近期文章|最近の投稿"
)
NEIGHBOUR_WORDS = re.compile(
    r"\bprev|\bnext\b|older|newer|précédent|suivant|anterior|vorherig|上一篇|下一篇|이전|[←→]"
)
# What ties a link's own words to the headline: "Read more about", "Permalink to", "Weiterlesen:".
_TIE = re.compile(r"(?: (?:about|on|of|to|for|über|zu|sur|de|sobre|su|over|om|o|о))?\s*[:：–-]?\s*")
_CLOSING_NOTE = re.compile(
    r"[\s,–-]*[(\[]?(?:opens?|öffnet|nouvelle|abre) [^()]{0,20}(?:window|tab|fenster|fenêtre|ventana)[)\]]?$",
    re.I,
)
BYLINE_LABEL = re.compile(
    r"^(?:(?:written|posted|started|added|published|submitted|story|verfasst|geschrieben|soumis|écrit|publié|enviado|escrito"
    r"|publicado|geschreven|dodane|napisane|ditulis) )?(?:by|von|par|por|di|door|av|af|przez|oleh|от|מאת|بقلم)[\s:]+"
    r"|^(?:inviato|scritto|pubblicato) da[\s:]+"
    r"|^(?:authors?|autor|autore|auteur|автор|yazar|penulis|作者|著者|记者|投稿者|작성자|글쓴이)\s*[:：]\s*",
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


def names_file(text: str) -> bool:
    """Whether the text is no more than a file's name, or its format and size."""
    return len(text) < 80 and _FILE_LABEL.match(text) is not None


def marks_paid_content(text: str) -> bool:
    return len(text) < 50 and ((text := text.lower()).strip("[]() ") in _PAID or text.startswith(_PAID_BY))


def names_version(text: str) -> bool:
    """Whether the text is a release's name, such as "v4.3.2", "Version 2.1 (4 March 2026)", or an advisory's."""
    if ("." not in text and "-" not in text) or _SECTION_NUMBER.match(text):
        return False
    if len(text) > _LONGEST_VERSION_LINE and not text.startswith("CVE-"):
        return False
    return _VERSION.search(_DOTTED_DATE.sub("", text)) is not None


def without_link_words(titles: list[str]) -> list[str]:
    """Takes off the "Read more about" or "(opens in a new window)" that a template adds to every headline."""
    if len(set(titles)) < 2:
        return titles
    opening = _shared_start(titles)
    closing = _shared_start([title[::-1] for title in titles])[::-1]
    start = end = 0
    for word in re.finditer(r"\w+(?=\W)", opening[:30]):
        tie = _TIE.match(opening, word.end())
        if tie and is_link_filler(opening[: word.end()]) and (word.start() or tie[0].strip()):
            start = tie.end()
    if note := _CLOSING_NOTE.search(closing[-60:]):
        end = len(note[0])
    else:
        tails = (closing[found.start() :] for found in re.finditer(r"[\s|…»›→–-]+[(\[]?(?=\w)", closing[:60]))
        end = next((len(tail) for tail in tails if is_link_filler(tail)), 0)
    cut = [title[start : len(title) - end].strip() for title in titles]
    if start and all(title[:1] in '“„«"' and title[-1:] in '”“»"' for title in cut):
        cut = [title[1:-1].strip() for title in cut]
    return cut if all(cut) else titles


def _shared_start(texts: list[str]) -> str:
    pairs = zip(min(texts), max(texts), strict=False)
    return "".join([one for one, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)])
