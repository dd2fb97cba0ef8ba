import shutil
import threading
from urllib.parse import parse_qs, urlsplit

import pytest

from opcanon_docs.languages import LANGUAGES

pytestmark = pytest.mark.browser

# The characters of `wanted` in the planted paragraph, as the eye meets them from left to right.
GLYPH_ORDER = """(wanted) => {
  const paragraph = document.querySelector("#planted p"), glyphs = [], range = new Range();
  for (const walker = document.createTreeWalker(paragraph, NodeFilter.SHOW_TEXT); walker.nextNode(); ) {
    walker.currentNode.data.split("").forEach((glyph, index) => {
      range.setStart(walker.currentNode, index);
      range.setEnd(walker.currentNode, index + 1);
      glyphs.push({ glyph, left: range.getBoundingClientRect().left });
    });
  }
  const found = glyphs.splice(paragraph.textContent.indexOf(wanted), wanted.length);
  return found.sort((a, b) => a.left - b.left).map(({ glyph }) => glyph).join("");
}"""


@pytest.fixture(scope="module")
def address(site):
    """The site is served below a path, as a project's pages usually are."""
    from opcanon_docs.site.serve import open_server

    with open_server(site.parent, 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{site.name}"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser, address):
    """A page that fails its test on a script error, a missing file or a request to another host."""
    page, problems = browser.new_page(viewport={"width": 1400, "height": 900}, locale="tr-TR"), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: request.url.startswith((address, "blob:", "file:")) or problems.append(request))
    page.on("response", lambda response: response.status < 400 or problems.append(response))
    yield page
    page.close()
    assert problems == []


def search(page, query):
    """The pages found, in order, as paths within the language."""
    page.fill("#search", query)
    page.wait_for_function("(query) => document.getElementById('found').dataset.query === query", arg=query)
    root = page.evaluate("new URL(document.documentElement.dataset.root, location).href")
    return [
        link.removeprefix(root) for link in page.eval_on_selector_all("#found a", "(all) => all.map((a) => a.href)")
    ]


def test_the_root_leads_to_the_readers_language(page, address):
    page.goto(f"{address}/")
    page.wait_for_url(f"{address}/tr/index.html")


def test_the_switcher_stays_on_the_page_and_section(page, address):
    page.goto(f"{address}/en/ops/SplitV.html#constraints")
    for code in reversed(LANGUAGES):
        page.click(".languages summary")
        page.click(f".languages a[lang={code}]")
        page.wait_for_url(f"{address}/{code}/ops/SplitV.html#constraints")
        assert page.get_attribute("html", "lang") == code


@pytest.mark.parametrize("code", ["ar", "he"])
def test_code_reads_left_to_right_in_right_to_left_prose(page, address, code):
    page.goto(f"{address}/{code}/glossary.html")
    for text in ("[2, 3]", "container_", "C++"):
        assert page.evaluate(GLYPH_ORDER, text) == text
    # Without the rule for code, the measurement does see the scrambling.
    page.add_style_tag(content="code { display: inline; direction: inherit; unicode-bidi: normal }")
    for text in ("[2, 3]", "container_"):
        assert page.evaluate(GLYPH_ORDER, text) != text


@pytest.mark.parametrize("language", LANGUAGES.values(), ids=LANGUAGES)
def test_the_layout_is_mirrored_and_fits_a_phone(page, address, language):
    rtl = language.direction == "rtl"
    page.goto(f"{address}/{language.code}/ops/SplitV.html")
    assert (page.locator("#menu").bounding_box()["x"] > page.locator("main").bounding_box()["x"]) == rtl
    assert page.eval_on_selector("pre", "(pre) => getComputedStyle(pre).direction") == "ltr"
    page.set_viewport_size({"width": 390, "height": 800})
    for name in ("index", "operators", "backend-matrix", "ops/TakeManySparseFromTensorsMap"):
        page.goto(f"{address}/{language.code}/{name}.html")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, name
    assert page.is_hidden("#menu")
    page.click(".menu-button")
    menu = page.locator("#menu").bounding_box()
    assert (menu["x"] + menu["width"] == 390) if rtl else (menu["x"] == 0)


@pytest.mark.parametrize("code", LANGUAGES)
def test_names_and_operators_come_first(page, address, code):
    page.goto(f"{address}/{code}/ops/Mul.html")
    for query, first in {
        "*": "operators.html",
        "Add": "ops/Add.html",
        "sparse_add": "ops/SparseAdd.html",
        "tf.raw_ops.SparseAdd": "ops/SparseAdd.html",
        "tensorflow::ops::Multiply": "ops/Mul.html",
        "tf.math.multiply": "api/multiply.html",
    }.items():
        assert search(page, query)[0] == first, query
    assert "ops/Mul.html" in search(page, "*")
    page.fill("#search", "split_v")
    page.press("#search", "Enter")
    page.wait_for_url(f"{address}/{code}/ops/SplitV.html")


@pytest.mark.parametrize(
    ("code", "queries", "wanted"),
    [
        ("en", ["threshold", "thresholds"], "ops/SparseAdd.html"),
        ("ar", ["العتبة", "عتبة", "بالعتبة", "وعتبة"], "ops/SparseAdd.html"),
        ("ar", ["مقابض", "للمقابض"], "ops/TakeManySparseFromTensorsMap.html"),
        ("bn", ["থ্রেশহোল্ড"], "ops/SparseAdd.html"),
        ("bn", ["টুকরো"], "ops/SplitV.html"),
        ("es", ["umbral", "umbrales"], "ops/SparseAdd.html"),
        ("es", ["lexicografico"], "ops/SparseReorder.html"),
        ("he", ["אצווה", "האצווה", "ובאצווה", "ומהאצווה"], "ops/TakeManySparseFromTensorsMap.html"),
        ("he", ["זיכרון"], "ops/ImmutableConst.html"),
        ("tr", ["eşik", "EŞİK", "eşiği"], "ops/SparseAdd.html"),
        ("tr", ["İşlenen", "işlenen", "İŞLENEN"], "ops/Mul.html"),
        ("tr", ["tanıtıcı", "TANITICI", "tanitici", "tanıtıcının"], "ops/TakeManySparseFromTensorsMap.html"),
    ],
)
def test_native_words_find_their_pages(page, address, code, queries, wanted):
    page.goto(f"{address}/{code}/index.html")
    for query in queries:
        assert wanted in search(page, query), query


def test_search_says_when_nothing_is_found(page, address):
    page.goto(f"{address}/en/index.html")
    assert search(page, "§§") == search(page, "xylophone") == []
    assert page.is_visible("#found p")


def test_names_are_found_without_a_server(page, site):
    page.goto((site / "en" / "index.html").as_uri())
    assert search(page, "sparse_add")[0] == "ops/SparseAdd.html"


def test_tabs_show_one_language(page, address):
    page.goto(f"{address}/he/ops/TakeManySparseFromTensorsMap.html")
    page.click("label[for=signature-cpp]")
    assert "Attrs SharedName(StringPiece x);" in page.locator(".panel:visible").inner_text()


def test_a_report_points_at_the_catalog_entry(page, address, site):
    page.goto(f"{address}/es/ops/SplitV.html")
    sentence = page.locator("#attributes dd [data-entry]").first
    sentence.click()
    query = parse_qs(urlsplit(page.get_attribute("#tracker", "href")).query)
    file, line = query["body"][0].split(":")
    assert query["labels"] == ["docs"]
    assert (site.parent / file).read_text("utf-8").split("\n")[int(line)] == f'msgstr "{sentence.inner_text()}"'
