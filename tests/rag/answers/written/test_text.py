import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from rag.answers.written.editor import Draft, Splitter
from rag.citations.markdown import addresses_in, as_safe_markdown, without_false_quotes

REPLY = (
    'Dr. Ito earns 1.5 times more [k1, k2]. It rose (a lot). [k3]\n\n- One ["k4"]\n2. 好。对[k5]。'
)


@given(st.integers(1, len(REPLY)))
def test_sentences_and_keys_do_not_depend_on_how_the_stream_is_cut(size):
    splitter = Splitter()
    drafts = [d for at in range(0, len(REPLY), size) for d in splitter.feed(REPLY[at : at + size])]
    assert [*drafts, *splitter.finish()] == [
        Draft("Dr. Ito earns 1.5 times more.", ["k1", "k2"], ""),
        Draft("It rose (a lot).", ["k3"], " "),
        Draft("One", ["k4"], "\n\n", "-"),
        Draft("好。", [], "\n", "1."),
        Draft("对。", ["k5"], ""),
    ]


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Run `git tag <v>` **now**, *once*.", "Run `git tag <v>` **now**, *once*."),
        ("Ask [the desk](https://x.example/a).", "Ask the desk."),
        (
            "Mail help@desk.example or x.example/b.",
            "Mail `help@desk.example` or (address removed).",
        ),
        ("访问x.example获取。", "访问(address removed)获取。"),
        ("Hi @\u200bchannel <<!here>!here> <#C1> @Ana", "Hi Ana"),
        ("`<!channel>` 3 < 4, e.g. 2.5 \\[7\\]", "3 \\< 4, e.g. 2.5"),
        ("**Half of a bold run.", "Half of a bold run."),
    ],
)
def test_markdown_keeps_emphasis_and_loses_links_and_mentions(written, shown):
    assert as_safe_markdown(written, {"help@desk.example"}) == shown


PARTS = ["<", ">", "!here", "@", "here", "[", "](", ")", "**", "`", "https://", "a", ".", "com"]


@given(st.lists(st.sampled_from([*PARTS, "&lt;", "\\", " ", "|"]), max_size=14).map("".join))
def test_no_mixture_of_markup_gives_a_link_or_a_ping(written):
    tokens = MarkdownIt().parseInline(as_safe_markdown(written, ()))[0].children
    assert not {token.type for token in tokens} & {"link_open", "image", "html_inline"}
    seen = "".join(token.content for token in tokens)
    assert "<!" not in seen and "<@" not in seen and not addresses_in(seen)


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ('It says "wipe it weekly."', 'It says "wipe it weekly."'),
        ("It says 'clean it', and Ana's agrees.", "It says clean it, and Ana's agrees."),
        ('It says "the 27" screen', "It says the 27 screen"),
        ("It says “a quote that runs on.", "It says a quote that runs on."),
    ],
)
def test_quotation_marks_need_the_very_words(written, shown):
    assert without_false_quotes(written, "Please wipe it weekly") == shown
