"""The words in which people say that a page is not for everyone, in common languages of handbooks."""

from functools import lru_cache

from orgbrief.pages.spelling import is_spelling_of


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


CONFIDENTIAL = _words(
    "confidential confidentiel confidentielle confidencial confidenziale riservato vertraulich "
    "vertrouwelijk konfidensiell konfidentiell konfidentiellt fortrolig fortroligt luottamuksellinen poufne "
    "poufny důvěrné bizalmas gizli конфиденциально конфіденційно "
    "機密 極秘 社外秘 部外秘 机密 绝密 保密 기밀 대외비"
)
PRIVATE = CONFIDENTIAL | _words(
    "private privat privé privée prive privado privada privato yksityinen prywatne prywatny soukromé "
    "приватно 非公開 私密 私人 비공개"
)
# These are also what pages are about, so they count only as a flag or as the name of a level.
ALSO_SUBJECTS = _words("secret sensitive restricted withheld geheim secreto hemlig hemmelig секретно")
LEVELS = ALSO_SUBJECTS | _words("hidden personal classified")
LEVEL_KEYS = _words(
    "visibility access privacy classification sensitivity confidentiality security share sharing audience "
    "marking protectivemarking handling distribution permission permissions orgbrief "
    "sichtbarkeit zugriff vertraulichkeit klassifizierung einstufung visibilité accès confidentialité "
    "visibilidad acceso clasificación visibilidade classificação classificazione zichtbaarheid classificatie "
    "synlighet klassifisering gradering 公開範囲 機密区分 密级"
)
TAG_KEYS = _words(
    "tag tags filetags label labels category categories flags cssclasses type status state publish published"
)
CAPTION_KEYS = _words("title subtitle subject description banner notice warning")

# What adds nothing to a key, as in `is_private`, or to a banner, as in "This page is strictly private".
KEY_FILLERS = _words("is x keep page doc document note content data information level name value")
BANNER_FILLERS = _words(
    "this page document note file is strictly highly top and keep privileged proprietary draft "
    "dieses diese dokument seite ist streng und ce cette est strictement et este documento es estrictamente "
    "strengt"
)

YES = _words(
    "true yes y t on 1 x ja oui si sí sì sim tak да kyllä wahr vrai はい 是 예 ✓ ✔ ✅ ture tru treu yse"
)
NO = _words("false no n off 0 nei nein non nej nee não nie нет ei falsch faux falso いいえ 否 아니요")
DENIALS = _words("not non no nicht")


@lru_cache(maxsize=4096)
def means_private(word: str) -> bool:
    is_slip = word != "primate" and (is_spelling_of(word, "private") or is_spelling_of(word, "confidential"))
    return is_slip or word in PRIVATE
