"""The words for places: `second`, `Zweitwunsch`, `2e choix`, `第二志愿`."""

import re

from rankgauge.formats.names import vocabulary

ORDINALS = {
    word: number
    for number, word in enumerate(
        re.findall(
            r"\w+",
            "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth "
            "thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth",
        ),
        1,
    )
}
_FOREIGN_PLACES = vocabulary(
    "wahl wunsch platz rang priorität präferenz choix vœu voeu place opción opcion opção lugar "
    "puesto preferencia preferência elección escolha scelta preferenza posto keus keuze voorkeur"
)
PLACE_WORDS = _FOREIGN_PLACES | vocabulary(
    "rank ranks ranked ranking choice choices pref preference position pos pick priority top "
    "favorite favourite"
)
#: From first to tenth, in German, Dutch, French, Spanish, Portuguese and Italian.
_STEMS = (
    "erst|eerst|premi[eè]r|primer|primeir|prim",
    "zweit|tweed|deuxièm|second|segund",
    "dritt|derd|troisièm|tercer|terceir|terz",
    "viert|vierd|quatrièm|cuart|quart",
    "fünft|vijfd|cinquièm|quint",
    "sechst|zesd|sixièm|sext|sest",
    "siebt|zevend|septièm|sép?tim|settim",
    "acht|achtst|huitièm|octav|oitav|ottav",
    "neunt|negend|neuvièm|noven|non",
    "zehnt|tiend|dixièm|d[eé]cim",
)
# Alone, `Quinta` or `Premier` is more often a name, so a word for a place has to follow.
_FOREIGN = re.compile(
    rf"(?<![^\W_])(?!second\s*place)"
    rf"(?:(?:{'|'.join(f'({stem})' for stem in _STEMS)})(?:e[rs]?|[ao])?"
    rf"|(\d+)(?:\.?[ºª°]|[eè]re?|i?[eè]me|nde|[dr]?[eao]|ste|\.))"
    rf"\s*(?:{'|'.join(sorted(_FOREIGN_PLACES))})\b",
    re.IGNORECASE,
)
_HAN = "一二三四五六七八九十"
_EASTERN = re.compile(rf"第?(\d+|(?<=第)[{_HAN}])\s*(?:志愿|志願|希望|选择|選擇|位|名|순위|지망)")


def in_english(text: str) -> str:
    """With `2th choice` for a second choice in another language, so that one grammar reads all."""

    def western(found: re.Match[str]) -> str:
        return f"{found[len(_STEMS) + 1] or found.lastindex}th choice"

    def eastern(found: re.Match[str]) -> str:
        return f" {_HAN.find(found[1]) + 1 or int(found[1][:9])}th choice "

    return _FOREIGN.sub(western, text if text.isascii() else _EASTERN.sub(eastern, text))
