"""HTML and Markdown are read as a browser or their site shows them."""

import pytest

from rag.core.errors import UnreadableError
from rag.readers import marks
from tests.rag.readers.reading import read, text_of


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.md", "Due in ~~60~~ 21 days."),
        ("a.md", "Due in <del>60</del><ins>21</ins> days."),
        ("a.md", 'Due in <span style="text-decoration: line-through">60</span>21 days.'),
        ("a.html", "Due in <s>60</s>21 <strike>working </strike>days."),
        ("a.html", "Due in <b style='TEXT-DECORATION-LINE:underline line-through'>60</b>21 days."),
        (
            "a.html",
            "<style>p .c1,q{text-decoration:line-through} #now{text-decoration:none}</style>"
            "<p>Due in <span class=c1>60</span><span class=c1 id=now>21</span> days.",
        ),
    ],
)
def test_struck_text_is_left_out_and_reported(name, source):
    reading = read(name, source)
    assert (text_of(reading), reading.warnings) == ("Due in 21 days.", [marks.STRUCK])


def test_a_struck_cell_or_item_keeps_its_place():
    source = "|Plan|Old|New|\n|-|-|-|\n|Pro|~~9~~|7|\n\n1. ~~Fax it~~\n2. Post it"
    assert text_of(read("a.md", source)) == "Plan\tOld\tNew\nPro\t\t7\n\n2. Post it"


@pytest.mark.parametrize(
    "hidden",
    [
        "<style>.old{display:none}</style><p class=old>Fee 9</p>",
        "<p style='color:#FFF'>Fee 9</p>",
        "<p style='font-size:0px'>Fee 9</p>",
        "<font color=white>Fee 9</font>",
    ],
)
def test_hidden_text_is_left_out_and_reported(hidden):
    reading = read("a.html", f"{hidden}<p>Fee 7")
    assert (text_of(reading), reading.warnings) == ("Fee 7", [marks.HIDDEN])


@pytest.mark.parametrize(
    "source",
    [
        "<style>.more{display:none} .open .more{display:block}</style><p class=more>Fee 7",
        "<style>@media print{p{display:none}}</style><p>Fee 7",
        "<style>div{background:navy}</style><div><p style='color:white'>Fee 7",
        "<div class=accordion-body style='display:none'>Fee 7",
    ],
)
def test_text_that_can_be_seen_or_unfolded_stays(source):
    assert text_of(read("a.html", source)) == "Fee 7"


@pytest.mark.parametrize("name", ["a.html", "a.md"])
@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("$450<sup>2</sup> and 10<sup>-6</sup> g CO<sub>2</sub>", "$450² and 10⁻⁶ g CO₂"),
        ("1<sup>st</sup> costs 12<sup>k</sup>", "1st costs 12ᵏ"),
        ("$450<span style='vertical-align:super'>12</span>", "$450¹²"),
        ("<input type=radio>Yes <input type=radio checked>No", "☐ Yes ☑ No"),
        ("Use <a href='https://a.example/form'>form</a>.", "Use form (https://a.example/form)."),
        ("See <a href='https://www.a.example/'>a.example</a>", "See a.example"),
        ("Ask <a href='mailto:hr@a.example'>HR</a>", "Ask HR (hr@a.example)"),
    ],
)
def test_marks_boxes_and_links_show(name, source, expected):
    assert text_of(read(name, source)) == expected


def test_a_filled_in_web_form_gives_its_values():
    source = """<p>Name: <input value=Ana><input type=hidden value=token>
        <p>Site: <select><option>Cork<option selected>Graz</select>"""
    assert text_of(read("a.html", source)) == "Name: Ana\n\nSite: Graz"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("- [x] Badge\n- [ ] Laptop", "• ☑ Badge\n• ☐ Laptop"),
        ("It is $450[^2].\n\n[^2]: Before tax.", "It is $450².\n\n² Before tax."),
        ("Run ssh <host> now", "Run ssh <host> now"),
        ('!!! warning "Late"\n    Call **Ana**.', "Late\n\nCall Ana."),
        (":::tip Late\nCall Ana.\n:::", "Late Call Ana."),
        ("Pay{% comment %} 9{% endcomment %} 7{# 8 #}.", "Pay 7."),
        ("[Pay]({{ site.baseurl }}/pay){:target='_blank'} is due.", "Pay is due."),
        ("{{< note >}}Call Ana.{{< /note >}}", "Call Ana."),
        ("`{{ site.x }}` {% raw %}{{ site.y }}{% endraw %}", "{{ site.x }} {{ site.y }}"),
        ("---\nfee: 7\n---\nPay <% if a %><%= current_page.data.fee %><% end %>.", "Pay 7."),
        ('=== "Mac"\n\n    Press **F1**.', "Mac\n\nPress F1."),
        ("```\n{% if a %}\n```", "{% if a %}"),
        ("Write {{name}} there.", "Write {{name}} there."),
        ("---\ndays: 25\nlayout: page\n---\nTake {{ page.days }} days.", "Take 25 days."),
        ("+++\ndays = 25\n+++\nTake {{< param days >}} days.", "Take 25 days."),
        ("---\n# a note\nowner: [Ana, Bo]\n...\nBe kind.", "Be kind.\n\nOwner: Ana, Bo"),
        ("---\n---\nBe kind.", "Be kind."),
    ],
)
def test_markdown_reads_as_its_site_shows_it(source, expected):
    reading = read("a.md", source)
    assert (text_of(reading), reading.warnings) == (expected, [])


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Take {{ site.days }} days.", "Take […] days."),
        ("Take {% if uk %}25{% else %}20{% endif %} days.", "Take 25 / 20 days."),
        ("Rules: {% include rules.md %}", "Rules:"),
    ],
)
def test_what_only_a_site_can_fill_in_is_reported(source, expected):
    reading = read("a.md", source)
    assert text_of(reading) == expected
    assert "Template tags" in reading.warnings[0]


@pytest.mark.parametrize("title", ["Pay: rules", ">\n  Pay:\n  rules", '"Pay: rules" # short'])
def test_a_title_is_read_however_it_is_written(title):
    assert read("a.md", f"---\ntitle: {title}\n---\nText").title == "Pay: rules"


@pytest.mark.parametrize("depth", [500, 5000])
def test_nesting_has_a_stated_limit(depth):
    assert text_of(read("a.html", "<div>" * 390 + "Deep")) == "Deep"
    with pytest.raises(UnreadableError, match="limit of 400 levels"):
        read("a.html", "<p>Top</p>" + "<div>" * depth + "Deep")
