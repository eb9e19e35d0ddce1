import pytest

from rag.citations.checker import check, multilingual

pytestmark = pytest.mark.slow

GERMAN = (
    "Die Beschäftigten erhalten 28 Tage bezahlten Urlaub im Jahr. Überstunden werden nicht "
    "ausgezahlt. Das Budget für die Weiterbildung beträgt 1.200 Euro. Die Firma wurde in Bristol "
    "gegründet."
)
CHINESE = "公司位于上海。员工每年有28天带薪假期。加班不支付工资。"
ENGLISH = (
    "Employees get 28 days of paid holiday a year. Overtime is not paid out. The learning budget "
    "is 1,200 euros. The company was founded in Bristol."
)


@pytest.mark.parametrize(
    ("claim", "evidence", "quoted"),
    [
        ("Mitarbeiter haben jährlich 28 Tage bezahlten Urlaub.", GERMAN, "28 Tage"),
        ("Für die Weiterbildung gibt es ein Budget von 1200 Euro.", GERMAN, "1.200"),
        ("The training budget is 1,200 euros.", GERMAN, "1.200"),
        ("Die Mitarbeiter bekommen 28 Tage bezahlten Urlaub im Jahr.", ENGLISH, "28 days"),
        ("Überstunden werden nicht bezahlt.", ENGLISH, "Overtime"),
        ("员工每年可以享受二十八天的带薪假期。", CHINESE, "28天"),
        ("员工每年有28天带薪假期。", ENGLISH, "28 days"),
    ],
)
def test_a_paraphrase_or_translation_is_supported(claim, evidence, quoted):
    verdict = check(claim, evidence)
    assert verdict.supported
    assert quoted in verdict.quote


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("Die Beschäftigten erhalten 30 Tage bezahlten Urlaub im Jahr.", GERMAN),
        ("Die Beschäftigten erhalten 1.200 Tage bezahlten Urlaub im Jahr.", GERMAN),
        ("Überstunden werden ausgezahlt.", GERMAN),
        ("Die Firma wurde in Leipzig gegründet.", GERMAN),
        ("Die Firma bezahlt das Fitnessstudio.", GERMAN),
        ("Die Mitarbeiter bekommen keinen bezahlten Urlaub.", ENGLISH),
        ("员工每年有三十天带薪假期。", CHINESE),
        ("加班支付工资。", CHINESE),
        ("公司提供免费午餐。", CHINESE),
    ],
)
def test_a_changed_or_invented_fact_is_caught(claim, evidence):
    assert not check(claim, evidence).supported


def test_without_the_multilingual_model_shared_words_decide(monkeypatch):
    monkeypatch.setattr(multilingual, "_embedder", lambda: None)
    assert check("Im Jahr erhalten die Beschäftigten 28 Tage Urlaub.", GERMAN).supported
    assert not check("Die Firma bezahlt das Fitnessstudio.", GERMAN).supported
