"""DuckDuckGo's regions, which are this tool's too, and their ISO countries and languages."""

NO_REGION = "wt-wt"
# A country's main language comes first, and a language's main country.
REGIONS = """us-en uk-en de-de fr-fr es-es it-it br-pt nl-nl cn-zh tw-tzh jp-jp kr-kr ru-ru xa-ar xa-en ar-es au-en
    at-de be-nl be-fr bg-bg ca-en ca-fr ct-ca cl-es co-es hr-hr cz-cs dk-da ee-et fi-fi gr-el hk-tzh hu-hu in-en
    id-id id-en ie-en il-he lv-lv lt-lt xl-es my-ms my-en mx-es nz-en no-no pe-es ph-en ph-tl pl-pl pt-pt ro-ro
    sg-en sk-sk sl-sl za-en se-sv ch-de ch-fr ch-it th-th tr-tr ua-uk ue-es ve-es vn-vi""".split()
_COUNTRIES = {"uk": "GB", "xa": "SA", "ue": "US", "ct": "ES", "sl": "SI", "wt": None, "xl": None}
_LANGUAGES = {"jp": "ja", "kr": "ko", "tzh": "zh-TW", "wt": None}
_TRADITIONAL_CHINESE = ("zh-tw", "zh-hk", "zh-hant")


def _as_written(region: str) -> tuple[str | None, str | None]:
    country, _, language = region.partition("-")
    return _COUNTRIES.get(country, country.upper()), _LANGUAGES.get(language, language)


def halves(region: str) -> tuple[str | None, str | None]:
    """The country and the language. A locale such as en-us, which has them the other way round, is understood."""
    written, swapped = _as_written(region), _as_written("-".join(reversed(region.split("-"))))
    return swapped if not regions_with(*written) and regions_with(*swapped) else written


def base_language(tag: str) -> str:
    return tag.lower().partition("-")[0]


def is_traditional_chinese(tag: str) -> bool:
    return tag.lower().startswith(_TRADITIONAL_CHINESE)


def regions_with(country: str | None, language: str | None) -> list[str]:
    """The likeliest first. None matches any."""
    tag = language or ""

    def fits(region: str) -> bool:
        place, spoken = _as_written(region)
        return country in (None, place) and base_language(tag) in ("", base_language(spoken or ""))

    def distance(region: str) -> tuple[bool, bool]:
        is_tags_country = _as_written(region)[0] == tag.partition("-")[2].upper()
        return not is_tags_country, region.endswith("tzh") != is_traditional_chinese(tag)

    return sorted(filter(fits, REGIONS), key=distance)


def locale(country: str | None, language: str | None) -> str:
    """Such as de-AT. A missing half is the other's usual one."""
    usual_country, usual_language = _as_written(next(iter(regions_with(country, language)), "us-en"))
    return f"{base_language(language or usual_language or 'en')}-{country or usual_country or 'US'}"
