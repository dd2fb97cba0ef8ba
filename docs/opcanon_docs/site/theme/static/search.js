// Search: exact names and operators first, then parts of names, then Pagefind's full text.
{
  const MOST_NAMES = 8;
  const MOST_PAGES = 8;
  const SHORTEST_STEM = 3;
  const TURKISH_STEM = 5;
  const language = document.documentElement.lang;
  const root = new URL(document.documentElement.dataset.root, location.href);
  const input = document.getElementById("search");
  const panel = document.getElementById("found");
  const list = panel.querySelector("ol");
  let sources;
  let latest = Promise.resolve();

  function loadNames() {
    return new Promise((resolve) => {
      const script = Object.assign(document.createElement("script"), { src: new URL("names.js", root) });
      script.onload = () => resolve(window.opcanonNames);
      document.head.append(script);
    });
  }

  async function loadFullText() {
    // Browsers load no modules from file: addresses. Names still work there.
    if (location.protocol === "file:") return null;
    const pagefind = await import(new URL("pagefind/pagefind.js", root));
    // Bengali's vowel signs count as diacritics, and words that differ in them are different words.
    await pagefind.options({ baseUrl: root.pathname, exactDiacritics: language === "bn" });
    return pagefind;
  }

  const load = () => (sources ??= Promise.all([loadNames(), loadFullText()]));
  const bare = (query) => query.replace(/^(?:(?:org|tf|tensorflow|opcanon|raw_ops|ops?|math|nn|core)(?:\.|::))+/, "");
  const key = (name) => (/[a-z]/i.test(name) ? name.replace(/[_.\-\s]|\(\)$/g, "").toLowerCase() : name);

  function byName(query, entries) {
    const spelled = bare(query);
    const wanted = key(spelled);
    const tests = [
      ({ names }) => names.includes(spelled),
      ({ aliases }) => aliases.includes(spelled),
      ({ names }) => names.some((name) => key(name) === wanted),
      ({ aliases }) => aliases.some((name) => key(name) === wanted),
      ({ names }) => /\w/.test(wanted) && names.some((name) => key(name).startsWith(wanted)),
      ({ names }) => /\w{3}/.test(wanted) && names.some((name) => key(name).includes(wanted)),
    ];
    return [...new Set(tests.flatMap((test) => entries.filter(test)))].slice(0, MOST_NAMES);
  }

  // The query as typed, then without the particles and sound changes that search.py also takes off.
  function spellings(query, particles) {
    const plain = query.replace(/[\u05b0-\u05bd\u064b-\u0652]/g, "").replaceAll("İ", "i").toLowerCase();
    if (language === "tr") {
      const folded = plain.replaceAll("ı", "i").replaceAll("ğ", "k");
      return [folded, folded.replace(/\S+/g, (word) => word.slice(0, TURKISH_STEM))];
    }
    const stems = (word) => [
      word,
      ...particles
        .filter((particle) => word.startsWith(particle) && word.length >= particle.length + SHORTEST_STEM)
        .map((particle) => word.slice(particle.length)),
    ];
    const words = plain.split(/\s+/).map(stems);
    return [0, 1, 2].map((depth) => words.map((forms) => forms[depth] ?? forms.at(-1)).join(" "));
  }

  // For an unknown word, Pagefind settles for any word that it starts with, even one letter.
  function holdsHalfOfEachWord(content, text) {
    const fold = (words) => words.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
    const folded = fold(content);
    const words = fold(text).match(/[\p{L}\p{N}]+/gu) ?? [];
    return words.every((word) => folded.includes(word.slice(0, Math.max(SHORTEST_STEM, word.length / 2))));
  }

  async function byText(query, pagefind, particles) {
    if (!pagefind || !/\p{L}/u.test(query)) return [];
    const texts = [...new Set(spellings(query, particles))];
    const searches = await Promise.all(texts.map((text) => pagefind.search(text)));
    const ranked = searches.flatMap(({ results }) => results).sort((a, b) => b.score - a.score);
    const best = ranked.filter(({ id }, index) => ranked.findIndex((other) => other.id === id) === index);
    const pages = await Promise.all(best.slice(0, MOST_PAGES).map((result) => result.data()));
    return pages
      .filter(({ content }) => texts.some((text) => holdsHalfOfEachWord(content, text)))
      .map(({ url, meta }) => ({ url, title: meta.title, summary: meta.summary }));
  }

  function item({ url, title, summary }) {
    const link = Object.assign(document.createElement("a"), { href: new URL(url, root) });
    const dir = /[\u0590-\u06ff]/.test(summary) ? "rtl" : "ltr";
    link.append(
      Object.assign(document.createElement("bdi"), { textContent: title }),
      Object.assign(document.createElement("small"), { textContent: summary ?? "", dir }),
    );
    const row = document.createElement("li");
    row.append(link);
    return row;
  }

  async function search() {
    const query = input.value.trim();
    const [{ entries, particles }, pagefind] = await load();
    const found = query ? [...byName(query, entries), ...(await byText(query, pagefind, particles))] : [];
    if (query !== input.value.trim()) return;
    const address = ({ url }) => new URL(url, root).href.replace(/index\.html$/, "");
    const unique = found.filter((page, index) => found.findIndex((other) => address(other) === address(page)) === index);
    list.replaceChildren(...unique.map(item));
    panel.dataset.query = query;
    panel.hidden = !query;
  }

  for (const event of ["input", "focus"]) input.addEventListener(event, () => (latest = search()));
  input.form.addEventListener("submit", async (event) => {
    event.preventDefault();
    await latest;
    list.querySelector("a")?.click();
  });
  input.form.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") panel.hidden = true;
    if (!step) return;
    event.preventDefault();
    const stops = [input, ...list.querySelectorAll("a")];
    stops.at((stops.indexOf(document.activeElement) + step) % stops.length).focus();
  });
  document.addEventListener("click", ({ target }) => {
    if (!input.form.contains(target)) panel.hidden = true;
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || document.activeElement === input) return;
    event.preventDefault();
    input.focus();
  });
}
