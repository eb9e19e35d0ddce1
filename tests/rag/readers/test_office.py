from datetime import date, datetime, time, timedelta

import docx
import openpyxl
import pptx
import pytest
from docx.oxml.parser import parse_xml
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE

from rag.readers import marks
from rag.readers.office.cells import displayed
from tests.rag.readers.reading import read, read_here, saved, text_of, unzipped, zipped

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
COMPATIBLE = 'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
MORE = (
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math" '
    'xmlns:w14="http://schemas.microsoft.com/office/word/2010/wordml"'
)


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def field(code, result="", settings=""):
    step = '<w:r><w:fldChar w:fldCharType="{}">{}</w:fldChar></w:r>'.format
    begun = step("begin", f"<w:ffData>{settings}</w:ffData>")
    code = f"<w:r><w:instrText>{code}</w:instrText></w:r>"
    return begun + code + step("separate", "") + run(result) + step("end", "")


def control(settings, text):
    return f"<w:sdt><w:sdtPr>{settings}</w:sdtPr><w:sdtContent>{run(text)}</w:sdtContent></w:sdt>"


def maths(**parts):
    return "".join(f"<m:{k}><m:r><m:t>{v}</m:t></m:r></m:{k}>" for k, v in parts.items())


def word_file(*paragraphs):
    document = docx.Document()
    for content in reversed(paragraphs):
        document.element.body.insert(
            0, parse_xml(f"<w:p {WORD} {COMPATIBLE} {MORE}>{content}</w:p>")
        )
    return saved(document)


def edited(data, part, old, new):
    files = unzipped(data)
    assert old.encode() in files[part]
    return zipped({**files, part: files[part].replace(old.encode(), new.encode())})


def test_docx_gives_headings_lists_and_tables_in_order():
    document = docx.Document()
    document.add_heading("Handbook", 0)
    document.add_heading("Leave", 1)
    for text, style in [("Ask", "List Number"), ("Wait", "List Number"), ("Go", "List Bullet")]:
        document.add_paragraph(text, style)
    table = document.add_table(3, 3)
    for row, values in zip(table.rows, ["Team,Days,Note", "Ops,25,a\nb", ",30,"], strict=True):
        for cell, text in zip(row.cells, values.split(","), strict=True):
            cell.text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    document.add_heading("Sick", 2)
    document.add_paragraph("Call\tus.")
    reading = read("a.docx", saved(document))
    assert reading.title == "Handbook"
    assert [section.heading for section in reading.sections] == ["Leave", "Leave > Sick"]
    assert text_of(reading) == (
        "Handbook\n\nLeave\n\n1. Ask\n2. Wait\n• Go\n\n"
        "Team\tDays\tNote\nOps\t25\ta b\nOps\t30\t\n\nSick\n\nCall us."
    )


def test_docx_reads_as_if_changes_were_accepted():
    data = word_file(
        f"{run('Pay ')}<w:del><w:r><w:delText>10</w:delText></w:r></w:del><w:ins>{run('20')}"
        f"</w:ins><w:moveFrom>{run('old')}</w:moveFrom><w:sdt><w:sdtContent>{run(' euros')}"
        "</w:sdtContent></w:sdt><w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r>"
    )
    assert text_of(read_here("a.docx", data)) == "Pay 20 euros"


def test_docx_gives_text_boxes_and_footnotes_once():
    box = f"<w:txbxContent><w:p>{run('Box')}</w:p></w:txbxContent>"
    data = word_file(
        f"{run('First')}<w:r><mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}"
        '</mc:Fallback></mc:AlternateContent><w:footnoteReference w:id="2"/></w:r>',
        run("Last"),
    )
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/footnotes"
    relation = f'<Relationship Id="rId99" Type="{kind}" Target="notes.xml"/></Relationships>'
    files = unzipped(edited(data, "word/_rels/document.xml.rels", "</Relationships>", relation))
    note = f'<w:footnote w:id="2"><w:p>{run("Note")}</w:p></w:footnote>'
    files["word/notes.xml"] = f"<w:footnotes {WORD}>{note}</w:footnotes>"
    assert text_of(read_here("a.docx", zipped(files))) == "First¹\n\nBox\n\nLast\n\n¹ Note"


RAISED, WHITE = '<w:vertAlign w:val="superscript"/>', '<w:color w:val="FFFFFF"/>'
SYMBOL = '<w:r><w:sym w:font="Wingdings" w:char="{}"/></w:r>'.format
TICK = '<w14:checkbox><w14:checked w14:val="{}"/></w14:checkbox>'.format
WORD_CASES = {
    "Due in 21 days": run("Due in ") + run("60", "<w:strike/>") + run("21 days"),
    "You may go": run("You may") + run(" not ", "<w:dstrike/>") + run("go"),
    "It stands": run("It stands", '<w:strike w:val="0"/>'),
    "$450² or 10⁻⁶": run("$450") + run("2", RAISED) + run(" or 10") + run("-6", RAISED),
    "$90³": run("$90") + run("3", '<w:position w:val="8"/>'),
    "10⁶": f"<m:oMath><m:sSup>{maths(e=10, sup=6)}</m:sSup></m:oMath>",
    "2 1/3": f"{run('2')}<m:oMath><m:f>{maths(num=1, den=3)}</m:f></m:oMath>",
    "Run ☐ hourly ☑ nightly": f"{run('Run')}{SYMBOL('F0A8')}{run('hourly')}{SYMBOL('F0FE')}"
    + run("nightly"),
    "Paid ☑": run("Paid") + run("þ", '<w:rFonts w:ascii="Wingdings"/>'),
    "Old ☑ yes ☐ no": run("Old")
    + field("FORMCHECKBOX", "", '<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>')
    + run("yes")
    + field("FORMCHECKBOX", "", '<w:checkBox><w:default w:val="0"/></w:checkBox>')
    + run("no"),
    "New ☐ yes ☑ no": f"{run('New')}{control(TICK(0), 'o')}{run('yes')}{control(TICK(1), 'x')}"
    + run("no"),
    "Size: L": run("Size: ")
    + field(
        "FORMDROPDOWN",
        settings='<w:ddList><w:result w:val="1"/><w:listEntry w:val="S"/><w:listEntry w:val="L"/>'
        "</w:ddList>",
    ),
    "Owner:": run("Owner: ") + control("<w:showingPlcHdr/>", "Choose an item."),
    "this form (https://example.com/a#b)": field(
        'HYPERLINK "https://example.com/a" \\l "b"', "this form"
    ),
    "Seen": run("Seen") + run(" unseen", WHITE),
    "Banner": run("Banner", WHITE + '<w:shd w:val="clear" w:fill="003366"/>'),
}


def test_docx_reads_as_word_shows_it():
    reading = read_here("a.docx", word_file(*WORD_CASES.values()))
    assert text_of(reading).split("\n\n") == list(WORD_CASES)
    assert reading.warnings == [marks.HIDDEN, marks.STRUCK]


def test_docx_follows_styles_links_headers_and_comments():
    document = docx.Document()
    document.styles.add_style("Withdrawn", 2).font.strike = True
    for text, style in [("Ask", None), ("Beg", "Withdrawn"), ("Wait", None)]:
        document.add_paragraph(style="List Number").add_run(text, style)
    paragraph = document.add_paragraph("Use ")
    document.add_comment(paragraph.runs, "Or 99?")
    link = parse_xml(f"<w:hyperlink {WORD}>{run('this form')}</w:hyperlink>")
    link.rId = document.part.relate_to("https://example.com/f", "hyperlink", is_external=True)
    paragraph._p.append(link)
    section = document.sections[0]
    section.header.add_paragraph("Owner: Facilities")
    section.footer.add_paragraph("Page 1 of 2")
    section.first_page_header.add_paragraph("Switched off")
    reading = read_here("a.docx", saved(document))
    assert text_of(reading) == (
        "1. Ask\n3. Wait\n\nUse this form (https://example.com/f)\n\nOwner: Facilities"
    )
    assert reading.warnings == [marks.COMMENTS, marks.STRUCK]


def test_pptx_gives_each_slide_with_groups_tables_charts_and_notes():
    deck = pptx.Presentation()
    first, _, last = (deck.slides.add_slide(deck.slide_layouts[n]) for n in (5, 6, 6))
    first.shapes.title.text = "Plan"
    first.shapes.add_textbox(0, 900, 9, 9).text = "Lower"
    first.shapes.add_group_shape().shapes.add_textbox(0, 100, 9, 9).text = "Grouped"
    first.notes_slide.notes_text_frame.text = "Speak slowly."
    table = last.shapes.add_table(2, 2, 0, 0, 99, 99).table
    for cell, text in zip(table.iter_cells(), ["Team", "Size", "Ops", "4"], strict=True):
        cell.text = text
    data = CategoryChartData(number_format="0%")
    data.categories = ["East", "West"]
    data.add_series("Share", [0.25, 0.75])
    last.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 500, 99, 99, data)
    reading = read("a.pptx", saved(deck))
    assert (reading.title, reading.page_count) == ("Plan", 3)
    assert [(section.unit, section.page, section.text) for section in reading.sections] == [
        ("slide", 1, "Plan\n\nGrouped\n\nLower\n\nSpeak slowly."),
        ("slide", 3, "Team\tSize\nOps\t4\n\nCategory\tShare\nEast\t25%\nWest\t75%"),
    ]


@pytest.mark.parametrize(("is_dark", "shown"), [(False, "Fee 7"), (True, "Fee 7 or 9")])
def test_pptx_white_text_counts_only_on_a_colour(is_dark, shown):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.add_textbox(0, 0, 9, 9).text = "Fee 7"
    white = slide.shapes[1].text_frame.paragraphs[0].add_run()
    white.text, white.font.color.rgb = " or 9", RGBColor(255, 255, 255)
    if is_dark:
        slide.background.fill.solid()
        slide.background.fill.fore_color.rgb = RGBColor(0, 0, 80)
    assert text_of(read_here("a.pptx", saved(deck))) == shown


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def test_xlsx_gives_each_sheet_row_by_row():
    header, row = ["Team", "From", "Share"], ["Ops", date(2024, 3, 1), 0.125]
    book = workbook([], ["Budget"], header, row, [None, None, 1], [], ["IT", None, 2])
    book.active["C4"].number_format = "0.0%"
    book.active.merge_cells("A2:C2")
    book.active.merge_cells("A4:A5")
    book.create_sheet("Empty")
    book.create_sheet("Rooms")["B3"] = "Attic"
    reading = read("a.xlsx", saved(book))
    assert reading.title == "Budget"
    assert [(section.heading, section.first_row, section.text) for section in reading.sections] == [
        ("Sheet", 2, "Budget\nTeam\tFrom\tShare\nOps\t2024-03-01\t12.5%\nOps\t\t1\n\nIT\t\t2"),
        ("Rooms", 3, "Attic"),
    ]


@pytest.mark.parametrize("recorded", ["A1:A1", "A1:XFD1048576"])
def test_xlsx_does_not_trust_a_sheets_recorded_size(recorded):
    data = edited(
        saved(workbook(["a", "b"], ["c", "d"])), "xl/worksheets/sheet1.xml", "A1:B2", recorded
    )
    assert text_of(read_here("a.xlsx", data)) == "a\tb\nc\td"


def test_xlsx_formulas_give_their_saved_result_or_a_warning():
    data = saved(workbook(["Total", "=1+2"]))
    assert "no saved result on Sheet" in read_here("a.xlsx", data).warnings[0]
    files = unzipped(data)
    sheet = files["xl/worksheets/sheet1.xml"].replace(b"<v></v>", b"<v/>").replace(b" />", b"/>")
    files["xl/worksheets/sheet1.xml"] = sheet.replace(b"<v/>", b"<v>3</v>")
    reading = read_here("a.xlsx", zipped(files))
    assert (text_of(reading), reading.warnings) == ("Total\t3", [])


def test_xlsx_hidden_sheets_are_named_and_left_out():
    book = workbook(["Shown"])
    book.create_sheet("Salaries").append(["Private"])
    book["Salaries"].sheet_state = "hidden"
    reading = read_here("a.xlsx", saved(book))
    assert text_of(reading) == "Shown"
    assert reading.warnings == ["Hidden sheets were left out: Salaries."]


@pytest.mark.parametrize(
    ("value", "number_format", "expected"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (0.285, "0%", "29%"),
        (-1234.5, "#,##0.00", "-1,234.50"),
        (-1234, '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"_)', "$(1,234)"),
        (-5, "0;[Red]0", "-5"),
        (9.5, "#,##0.00\\ [$€-407]", "9.50 €"),
        (1234, "00000", "01234"),
        (2_500_000, '0.0,,"M"', "2.5M"),
        (1.5, "0.##", "1.5"),
        (12345.678, "0.00E+00", "12345.678"),
        (7, "@", "7"),
        (True, "General", "TRUE"),
        (45352, "m/d/yyyy", "2024-03-01"),
        (datetime(2024, 3, 1), "mmm-yy", "2024-03"),
        (datetime(2024, 3, 1, 9, 30), "m/d/yy h:mm", "2024-03-01 09:30"),
        (time(9, 30), "h:mm", "09:30"),
        (timedelta(hours=26), "[h]:mm", "26:00:00"),
    ],
)
def test_a_value_is_written_as_its_cell_shows_it(value, number_format, expected):
    assert displayed(value, number_format) == expected


def open_document(suffix, kind, body, styles=""):
    names = " ".join(
        f'xmlns:{short}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for short, name in zip(
            "otsbd", ["office", "text", "style", "table", "drawing"], strict=True
        )
    )
    looks = {"old": 'text-line-through-style="solid"', "up": 'text-position="super 58%"'}
    styles += "".join(
        f'<s:style s:family="text" s:name="{name}"><s:text-properties s:{look}/></s:style>'
        for name, look in looks.items()
    )
    content = f"<o:document-content {names}>{styles}<o:body><o:{kind}>{body}</o:{kind}></o:body>"
    files = {"content.xml": f"{content}</o:document-content>", "META-INF/manifest.xml": "<a/>"}
    return read_here(f"a.{suffix}", zipped(files))


FEE = '<t:p><t:span t:style-name="old">60</t:span>21<t:span t:style-name="up">2</t:span></t:p>'


def table_row(*cells, settings=""):
    inner = "".join(f"<b:table-cell><t:p>{cell}</t:p></b:table-cell>" for cell in cells)
    return f"<b:table-row {settings}>{inner}</b:table-row>"


def test_odt_reads_as_its_page_looks():
    numbers = '<t:list-level-style-number s:num-format="a" s:num-suffix=")"/>'
    item = "<t:list-item><t:p>{}</t:p></t:list-item>".format
    note = "<t:note><t:note-citation>1</t:note-citation><t:p>Net.</t:p></t:note>"
    reading = open_document(
        "odt",
        "text",
        f'<t:tracked-changes><t:p>Gone</t:p></t:tracked-changes><t:h t:outline-level="2">Fees</t:h>'
        f'{FEE}<t:p>Pay<t:s/><t:a href="https://example.com/p">here</t:a>{note}'
        "<o:annotation><t:p>Or 9?</t:p></o:annotation></t:p>"
        f'<t:list t:style-name="L">{item("Ask")}{item("Wait")}</t:list>'
        f"<b:table>{table_row('Item', 'Fee')}{table_row('Tea', 2)}</b:table>",
        f'<t:list-style s:name="L">{numbers}</t:list-style>',
    )
    assert reading.sections[0].heading == "Fees"
    assert text_of(reading) == (
        "Fees\n\n21²\n\nPay here (https://example.com/p)¹\n\na) Ask\nb) Wait\n\n"
        "Item\tFee\nTea\t2\n\n¹ Net."
    )
    assert reading.warnings == [marks.COMMENTS, marks.STRUCK]


def test_ods_leaves_out_what_is_hidden_by_hand_but_not_by_a_filter():
    rows = [
        '<b:table-column/><b:table-column b:visibility="collapse"/>',
        table_row("Item", "Cost", "Fee"),
        table_row("Old", 1, 9, settings='b:visibility="collapse"'),
        table_row("Tea", 1, 2, settings='b:visibility="filter"'),
        '<b:table-row b:number-rows-repeated="1048000"><b:table-cell/></b:table-row>',
    ]
    reading = open_document("ods", "spreadsheet", f'<b:table b:name="S">{"".join(rows)}</b:table>')
    assert (text_of(reading), reading.sections[0].first_row) == ("Item\tFee\n\nTea\t2", 1)
    assert "hidden by hand: row 2; column B." in reading.warnings[0]


def test_odp_gives_the_slides_that_are_shown():
    title = '<d:frame class="title"><d:text-box><t:p>Plan</t:p></d:text-box></d:frame>'
    reading = open_document(
        "odp",
        "presentation",
        f'<d:page d:style-name="off">{title}</d:page>'
        f"<d:page><d:frame>{FEE}</d:frame>{title}</d:page>",
        '<s:style s:family="drawing-page" s:name="off"><s:p visibility="hidden"/></s:style>',
    )
    assert [(s.page, s.heading, s.text) for s in reading.sections] == [(2, "Plan", "Plan\n\n21²")]
    assert reading.warnings == [*marks.hidden_slides([1]), marks.STRUCK]
