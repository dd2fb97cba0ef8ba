import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from opcanon_conformance.errors import UserError
from opcanon_conformance.reports.report import read_report

HOSTILE = "</script><img src=x onerror=alert(1)> ]]> & <!-- {{ 7 * 7 }} \x00"
SHOWN = HOSTILE.replace("\x00", r"\x00")
MIXED = {
    "Mul/a/float32": "pass",
    "Mul/b/float32": "wrong-value",
    "Mul/a/int32": "crash",
    "Mul/bad/int32": "accepted-invalid",
    "MulNoNan/a/float32": "pass",
    "SplitV/a/string": "unsupported",
}


def test_merged_shards_equal_the_whole(opcanon):
    for name, shard in {"whole": "1/1", "one": "1/2", "two": "2/2"}.items():
        opcanon("check", "--op", "Mul", "--op", "SplitV", "--shard", shard, "--json", f"{name}.json", "-j1")
    assert opcanon("merge", "one.json", "two.json", "--json", "merged.json").exit_code == 0
    assert Path("merged.json").read_bytes() == Path("whole.json").read_bytes()
    alone = opcanon("merge", "one.json")
    assert (alone.exit_code, alone.output.splitlines()[-1]) == (1, "Missing shards: 2/2")


@pytest.mark.parametrize(
    ("verdict", "fields", "cause"),
    [
        ("pass", {"backend": "other"}, "the backend of"),
        ("pass", {"tier": "quick"}, "the tier"),
        ("error", {}, "is error"),
    ],
)
def test_reports_that_disagree_are_not_merged(opcanon, write_report, verdict, fields, cause):
    write_report("one.json", {"Mul/a/int8": "pass"})
    write_report("two.json", {"Mul/a/int8": verdict}, **fields)
    with pytest.raises(UserError, match=cause):
        opcanon("merge", "one.json", "two.json")


@pytest.mark.parametrize(
    ("change", "heading", "status"),
    [
        ({"Mul/a/float32": "unsupported"}, "regressed", 1),
        ({"SplitV/a/string": "error"}, "regressed", 1),
        ({"Mul/b/float32": "pass"}, "fixed", 0),
        ({"Mul/a/int32": "error"}, "changed", 0),
    ],
)
def test_compare(opcanon, write_report, change, heading, status):
    write_report("old.json", MIXED)
    write_report("new.json", MIXED | change)
    run = opcanon("compare", "old.json", "new.json")
    [(identifier, verdict)] = change.items()
    assert run.output.startswith(f"{heading} (1):\n  {identifier}: {MIXED[identifier]} -> {verdict}\n")
    assert run.exit_code == status


def test_a_report_reads_the_same_in_utf_16_and_a_newer_one_is_refused(write_report):
    write_report("report.json", MIXED)
    document = json.loads(Path("report.json").read_bytes())
    Path("saved.json").write_text(json.dumps(document, indent=2, sort_keys=True), "utf-16", newline="\r\n")
    assert read_report(Path("saved.json")) == read_report(Path("report.json"))
    Path("newer.json").write_text(json.dumps(document | {"format_version": 2}))
    with pytest.raises(UserError, match="upgrade opcanon"):
        read_report(Path("newer.json"))


def test_junit_fails_what_the_run_fails_and_keeps_messages_as_text(opcanon, write_report):
    write_report("report.json", MIXED, HOSTILE)
    opcanon("merge", "report.json", "--junit", "junit.xml")
    root = ElementTree.parse("junit.xml").getroot()
    assert [root.get(name) for name in ("tests", "failures", "errors", "skipped")] == ["6", "1", "1", "2"]
    assert root.find(".//testcase[@name='Mul/b/float32']/failure").text == SHOWN


def test_html_keeps_messages_as_text(opcanon, write_report):
    write_report("report.json", MIXED, HOSTILE, backend=HOSTILE)
    opcanon("merge", "report.json", "--html", "out")
    page = Path("out/index.html").read_text("utf-8")
    assert "<img" not in page and "<!--" not in page
    assert "\\u003cimg src=x" in page


@pytest.mark.browser
def test_the_html_reports_filters(opcanon, write_report, folder):
    from playwright.sync_api import expect, sync_playwright

    write_report("report.json", MIXED, HOSTILE)
    opcanon("merge", "report.json", "--html", "out")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        problems = []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda request: request.url.endswith("index.html") or problems.append(request))
        page.goto((folder / "out/index.html").as_uri())
        ops, groups = page.locator("#map tbody th"), page.locator("#groups .tag")

        expect(ops).to_have_text(["Mul", "MulNoNan", "SplitV"])
        expect(groups).to_have_text(["wrong-value", "crash", "accepted-invalid"])
        assert page.locator("article pre").first.text_content() == SHOWN
        page.fill("[name=op]", "mul")
        expect(ops).to_have_text(["Mul", "MulNoNan"])
        page.check("[name=failing]")
        expect(ops).to_have_text(["Mul"])
        page.select_option("[name=dtype]", "int32")
        expect(groups).to_have_text(["crash", "accepted-invalid"])
        page.select_option("[name=level]", "invalid")
        expect(groups).to_have_text(["accepted-invalid"])
        page.click("[type=reset]")
        expect(page.locator("#shown")).to_have_text("6 cases")
        page.get_by_role("button", name="Mul, float32").click()
        expect(page.locator("article h3")).to_have_text(["Mul/b/float32"])
        page.select_option("[name=verdict]", "unsupported")
        expect(ops).to_have_text(["SplitV"])
        expect(groups).to_have_text(["unsupported"])
        assert not problems
