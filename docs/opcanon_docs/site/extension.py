"""What Sphinx is taught: translating the guides, generated blocks, generated pages and the frame around them."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from docutils import nodes
from markupsafe import Markup
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform
from sphinx.util.docutils import SphinxDirective

import opcanon
from opcanon.spec.export import TENSORFLOW_VERSION
from opcanon_docs import guides
from opcanon_docs.catalogs.glossary import read_renderings, read_terms
from opcanon_docs.catalogs.translator import Text, message
from opcanon_docs.content.operators import dispatches
from opcanon_docs.languages import ENGLISH, LANGUAGES
from opcanon_docs.markup import change_outside_code, prose
from opcanon_docs.site import navigation
from opcanon_docs.site.render import Renderer, attributed
from opcanon_docs.site.search import word_aliases

_BLOCKS = ("backend-matrix", "glossary", "guide-cards", "family-cards", "operators", "sparse-diagram")
_ADMONITIONS = {"note": message("Note"), "warning": message("Warning")}
_TABLE = re.compile(r"<table\b.*?</table>", re.DOTALL)
_SECTION = re.compile(r'<section id="([^"]+)"[^>]*>\s*(?:<span id="[^"]*"></span>)*<h2>(.*?)</h2>', re.DOTALL)


class Extension:
    def __init__(self, renderer: Renderer) -> None:
        self.renderer = renderer
        self.site = renderer.site
        self.guides = navigation.read_guides(self.site.settings.guides)
        self._texts: dict[str, list[Text]] = {}

    def connect(self, app: Sphinx) -> None:
        extension = self

        class Block(SphinxDirective):  # type: ignore[misc]
            required_arguments = 1

            def run(self) -> list[Any]:
                if self.arguments[0] not in _BLOCKS:
                    raise self.error(f"choose from {', '.join(_BLOCKS)}")
                return [nodes.raw("", extension.block(self.arguments[0]), format="html")]

        class Divergence(SphinxDirective):  # type: ignore[misc]
            required_arguments = 2

            def run(self) -> list[Any]:
                backend, identifier = self.arguments
                found = extension.site.divergences.get((backend, identifier))
                if extension.site.divergences and not found:
                    raise self.error(f"{backend} has no divergence with the id {identifier}")
                html = extension.renderer.render("divergence.html", backend=backend, divergence=found)
                return [nodes.raw("", str(html), format="html")]

        class Polish(SphinxTransform):  # type: ignore[misc]
            default_priority = 200  # before MyST resolves links to headings

            def apply(self) -> None:
                extension.polish(self.env.docname, self.document)

        app.add_directive("opcanon", Block)
        app.add_directive("divergence", Divergence)
        app.add_transform(Polish)
        app.connect("source-read", self.translate_guide)
        app.connect("html-collect-pages", self.generated_pages)
        app.connect("html-page-context", self.frame)

    def translate_guide(self, app: Sphinx, name: str, source: list[str]) -> None:
        def translated(english: str) -> str:
            text = self.renderer.translator(english)
            markdown = text.markdown
            if "<" not in prose(english) and text.entry:
                markdown = change_outside_code(markdown, lambda part: re.sub("<(?!https?://)", "&lt;", part))
            return attributed(text, markdown)

        self.renderer.start_page(name)
        source[0] = self.guides[name].source
        if self.guides[name].translated and self.renderer.language != ENGLISH:
            source[0] = guides.replace_messages(source[0], translated)
        if name == "index":
            source[0] += "\n".join(["\n\n```{toctree}\n:hidden:\n", *(self.guides.keys() - {"index"}), "```\n"])

    def block(self, name: str) -> str:
        locales, language = self.site.settings.locales, self.renderer.language
        context: dict[str, Any] = {"guides": self.guides, "dispatches": dispatches()}
        if name == "glossary":
            context["terms"] = read_terms(locales)
            context["renderings"] = None if language == ENGLISH else read_renderings(locales / language.code)
        return str(self.renderer.render(f"{name}.html", **context))

    def polish(self, name: str, document: Any) -> None:
        guide = self.guides[name]
        _keep_english_anchors(document, guide.headings)
        for literal in list(document.findall(nodes.literal)):
            page = self.renderer.page_of_code(literal.astext())
            if page and not isinstance(literal.parent, nodes.title | nodes.reference | nodes.inline):
                literal.replace_self(nodes.reference("", "", literal.deepcopy(), refuri=page))
        for box in list(document.findall(lambda node: node.tagname in _ADMONITIONS)):
            english = _ADMONITIONS[box.tagname]
            title = nodes.raw("", str(self.renderer.text(english)) if guide.translated else english, format="html")
            box.replace_self(nodes.admonition("", nodes.title("", "", title), *box.children, classes=[box.tagname]))
        self._texts[name] = self.renderer.translator.take_given()

    def generated_pages(self, app: Sphinx) -> Iterator[tuple[str, dict[str, Any], str]]:
        for page in navigation.generated_pages(self.site):
            self.renderer.start_page(page.name)
            body = self.renderer.render(page.template, **page.context)
            self._texts[page.name] = self.renderer.translator.take_given()
            yield page.name, {"body": body, "page": page}, "page.html"

    def frame(self, app: Sphinx, name: str, template: str, context: dict[str, Any], doctree: Any) -> None:
        renderer, language = self.renderer, self.renderer.language
        renderer.start_page(name)
        page = context.get("page") or self.guides[name]
        body = _TABLE.sub(r'<div class="scroll" tabindex="0">\g<0></div>', str(context["body"]))
        entries = [text.entry for text in self._texts[name] if text.entry]
        english_only = not page.translated and language != ENGLISH
        context["document"] = renderer.render(
            "frame.html",
            name=name,
            page=page,
            body=Markup(body),
            title=renderer.plain(page.title, translated=page.translated),
            summary=renderer.plain(page.summary, translated=page.translated),
            sections=[(anchor, Markup(title)) for anchor, title in _SECTION.findall(body)],
            guides=self.guides,
            languages=[LANGUAGES[code] for code in self.site.languages],
            english_only=english_only,
            unreviewed=not all(entry.reviewed for entry in entries),
            incomplete=any(text.fallback for text in self._texts[name]),
            entry=next((entry for entry in entries if entry.catalog != "interface"), next(iter(entries), None)),
            aliases=word_aliases(Markup(body).striptags(), language.code),
            version=opcanon.__version__,
            tensorflow=TENSORFLOW_VERSION,
        )


def _keep_english_anchors(document: Any, headings: list[str]) -> None:
    """Give each section the anchor of its English heading, so that one link serves all languages."""
    sections = list(document.findall(nodes.section))
    if len(sections) != len(headings):
        document.reporter.warning("headings may stand only at the top level, not inside lists or notes")
        return
    seen: Counter[str] = Counter()
    document.myst_slugs.clear()
    for section, heading in zip(sections, headings, strict=True):
        slug = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
        anchor = f"{slug}-{seen[slug]}" if seen[slug] else slug
        seen[slug] += 1
        section["ids"], section["slug"] = [anchor], anchor
        document.ids[anchor] = section
        document.nameids.update(dict.fromkeys(section["names"], anchor))
        document.myst_slugs[anchor] = (section.line, anchor, heading)
