"""DuckDuckGo's regions, which are this tool's too, and their ISO countries and languages."""

# A country's main language comes first, and a language's main country.
_REGIONS = """us-en uk-en de-de fr-fr es-es it-it br-pt nl-nl cn-zh tw-tzh jp-jp kr-kr ru-ru xa-ar xa-en ar-es au-
    en at-de be-fr be-nl bg-bg ca-en ca-fr ct-ca cl-es co-es hr-hr cz-cs dk-da ee-et fi-fi gr-el hk-
    tzh hu-hu in-en id-id id-en ie-en il-he lv-lv lt-lt my-ms my-en mx-es nz-en no-no pe-es ph-en
    ph-tl pl-pl pt-pt ro-ro sg-en sk-sk sl-sl za-en se-sv ch-de ch-fr ch-it th-th tr-tr ua-uk ue-es
    ve-es vn-vi""".split()
_COUNTRIES = {"uk": "GB", "xa": "SA", "ue": "US", "ct": "ES", "sl": "SI", "wt": None, "xl": None}
_LANGUAGES = {"jp": "ja", "kr": "ko", "tzh": "zh-TW", "wt": None}
_TRADITIONAL_CHINESE = ("zh-tw", "zh-hk", "zh-hant")


def halves(region: str) -> tuple[str | None, str | None]:
    country, _, language = region.partition("-")
    return _COUNTRIES.get(country, country.upper()), _LANGUAGES.get(language, language)


def base_language(tag: str) -> str:
    return tag.lower().partition("-")[0]


def is_traditional_chinese(tag: str) -> bool:
    return tag.lower().startswith(_TRADITIONAL_CHINESE)


def regions_with(country: str | None, language: str | None) -> list[str]:
    def speaks(spoken: str | None) -> bool:
        return bool(spoken and language and base_language(spoken) == base_language(language))

    found = [region for region in _REGIONS if country in (None, halves(region)[0])]
    found = [region for region in found if not language or speaks(halves(region)[1])]
    return sorted(found, key=lambda region: region.endswith("tzh") != is_traditional_chinese(language or ""))
