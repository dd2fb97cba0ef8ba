import pytest

from opcanon_docs.catalogs.checks import entry_faults
from opcanon_docs.catalogs.files import BY_MODEL, BY_NATIVE_SPEAKER, Entry
from opcanon_docs.catalogs.glossary import Glossary
from opcanon_docs.languages import LANGUAGES
from opcanon_docs.paths import LOCALES


def kinds(code, english, translation, comments=(BY_MODEL,), **fields):
    entry = Entry(english, translation, comments=list(comments), **fields)
    return {kind for kind, _ in entry_faults(entry, LANGUAGES[code], Glossary(LOCALES, code))}


@pytest.mark.parametrize(
    ("kind", "code", "english", "wrong", "right"),
    [
        ("missing", "es", "The first piece.", " ", "El primer trozo."),
        ("missing", "es", "Cut it into pieces.", "Cut it into pieces.", "Córtalo en trozos."),
        ("code", "bn", "See `a_indices`.", "`a_index` দেখুন।", "`a_indices` দেখুন।"),
        ("code", "bn", "Below `thresh`.", "মাড়াইয়ের নিচে।", "`thresh`-এর নিচে।"),
        ("code", "es", "See `x`.", "Mira `x` y `y`.", "Mira `x`."),
        ("code", "es", "See `x`.", "Mira `x` `.", "Mira `x`."),
        ("number", "tr", "From 1 to 5.", "1 ile 6 arası.", "1 ile 5 arası."),
        ("number", "bn", "At most 25.", "সর্বোচ্চ ২৬।", "সর্বোচ্চ ২৫।"),
        ("number", "es", "Use 0.5 of 3,000.", "Usa 5 de 3000.", "Usa 0,5 de 3.000."),
        ("number", "es", "It is zero.", "Es 1.", "Es 0."),
        ("number", "es", "It is -1.", "Es 1.", "Es -1."),
        ("placeholder", "es", "Version {version}.", "Versión {versión}.", "Versión {version}."),
        ("link", "es", "See [it](a.md#b).", "Mira [esto](a.md#c).", "Mira [esto](a.md#b)."),
        ("link", "es", "Look.", "<script>Mira.", "Mira."),
        ("name", "ar", "As TensorFlow does.", "كما يفعل تدفق التوتر.", "كما يفعل TensorFlow."),
        ("signed-number", "he", "It is -1.", "הוא -1.", "הוא `-1`."),
        ("signed-number", "ar", "It is -1.", "هو (-1).", "هو `-1`."),
        ("bidi-control", "he", "Done.", "\u202eבוצע.", "בוצע."),
        ("glossary", "bn", "Its magnitude is small.", "এটি ছোট।", "এর পরম মান ছোট।"),
        ("glossary", "tr", "The threshold.", "Sınır.", "Eşiğin kendisi."),
        ("wrong-sense", "ar", "Public functions", "الوظائف العامة", "الدوال العامة"),
        ("wrong-sense", "bn", "Arguments", "যুক্তিসমূহ", "আর্গুমেন্ট"),
        ("wrong-sense", "bn", "It is positive.", "এটি ইতিবাচক।", "এটি ধনাত্মক।"),
        ("wrong-sense", "he", "And the arguments", "והטיעונים", "והארגומנטים"),
        ("wrong-sense", "he", "The operation", "המבצע", "הפעולה שהוא מבצע"),
        ("wrong-sense", "es", "Returns", "Devoluciones", "Valor devuelto"),
        ("wrong-sense", "es", "In the range.", "En el rango.", "En el intervalo."),
        ("wrong-sense", "tr", "A tensor.", "Bir torsördür.", "Bir tensördür."),
    ],
)
def test_a_planted_fault_is_refused_and_its_repair_passes(kind, code, english, wrong, right):
    assert kinds(code, english, wrong) == {kind}
    assert kinds(code, english, right) == set()


@pytest.mark.parametrize(
    ("code", "english", "translation"),
    [
        ("he", "It counts from 0.", "הספירה מ-0."),
        ("he", "With the shapes.", "ובצורות."),
        ("ar", "For the axes.", "وللمَحاوِر."),
        ("ar", "A 2-D window.", "نافذة ثنائية الأبعاد."),
        ("tr", "Indices", "İndeksler"),
        ("es", "The rank is out of range.", "El rango queda fuera de los límites."),
        ("es", "The code handles any size.", "El código admite cualquier longitud."),
        ("es", "See `tensor`.", "Mira `tensor`."),
        ("bn", "It is a combination.", "এটি একটি সংযুক্তি।"),
        ("es", "All NaNs.", "Todos los NaN."),
    ],
)
def test_inflection_and_ordinary_words_pass(code, english, translation):
    assert kinds(code, english, translation) == set()


def test_a_stale_entry_is_refused():
    assert kinds("es", "Done.", "Hecho.", stale=True) == {"stale"}


@pytest.mark.parametrize("comments", [[], ["review: maybe"], [BY_MODEL, BY_NATIVE_SPEAKER]])
def test_an_entry_needs_one_review_state(comments):
    assert kinds("es", "Done.", "Hecho.", comments) == {"review-state"}


def test_a_comment_exempts_only_the_terms_that_it_names():
    comments = [BY_MODEL, "glossary-exempt: shape"]
    assert kinds("es", "In good shape.", "En buen estado.", comments) == set()
    assert kinds("es", "An axis in good shape.", "En buen estado.", comments) == {"glossary"}
