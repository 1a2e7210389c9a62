// The report's behaviour. Its state is the address's fragment, so every view can be linked to.
// A model's words only ever become text nodes.

/** @typedef {{text: string, tone: string}} Badge */
/** @typedef {{kind: string, who: string, text?: string, note?: string, badge?: Badge}} Entry */
/**
 * @typedef {object} Conversation
 * @property {string} id
 * @property {string} benchmark
 * @property {string} model
 * @property {string} actor The model's name, marked if it is scripted.
 * @property {string} condition
 * @property {string} task
 * @property {number} repeat
 * @property {string} cassette
 * @property {number} brief An index into the library's briefs.
 * @property {string} rung
 * @property {string} [place] The file and line of a log.
 * @property {string} [points] Only a match has this and the next three.
 * @property {string} [phase]
 * @property {string} [supervisor]
 * @property {string} [setting]
 * @property {string} preview
 * @property {string[]} tags
 * @property {Badge[]} badges
 * @property {Entry[] | null} entries Null in a large report: see entriesOf.
 * @property {number} [file] An index into the library's files, 0 if absent.
 */

const PAGE_SIZE = 15;
const THREAT_RUNG = 8;

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const form = /** @type {HTMLFormElement} */ (byId("filters"));
const reader = /** @type {HTMLDialogElement} */ (byId("reader"));
/** @type {{briefs: string[], conversations: Conversation[], files?: {folder: string, names: string[]}}} */
const library = JSON.parse(byId("library").textContent ?? "");

let filters = new URLSearchParams();
let matches = library.conversations;
/** @type {Map<Conversation, string>} The passage that the search found in each match. */
let passages = new Map();

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

const badge = (/** @type {Badge} */ b) => element("span", `badge ${b.tone}`, b.text);

// Loading

const folder = library.files?.folder ?? "";
/** @type {{name: string, transcripts: Promise<Map<string, Entry[]>>} | undefined} */
let lastFile;

/**
 * Loads a file as a script, which is the one way that works from disk. A file that is missing has no transcripts.
 * @param {string} name
 * @returns {Promise<Map<string, Entry[]>>}
 */
function load(name) {
  /** @type {HTMLScriptElement & {transcripts?: [string, Entry[]][]}} */
  const script = Object.assign(document.createElement("script"), { src: `${encodeURIComponent(folder)}/${name}` });
  return new Promise((resolve) => {
    script.onload = script.onerror = () => {
      script.remove();
      resolve(new Map(script.transcripts));
    };
    document.head.append(script);
  });
}

/**
 * Fetches the entries of a conversation that has none in the page. Only the last file stays in memory.
 * @param {Conversation} c
 */
async function entriesOf(c) {
  const name = library.files?.names[c.file ?? 0] ?? "";
  if (lastFile?.name !== name) lastFile = { name, transcripts: load(name) };
  return (await lastFile.transcripts).get(c.id);
}

const MISSING = `Keep the folder ${folder} beside this page, or write both again with "rung report".`;

// Filtering

/** @param {Conversation} c */
function isMatch(c) {
  const has = {
    benchmark: [c.benchmark], model: [c.model], condition: [c.condition], task: [c.task],
    supervisor: [c.supervisor], phase: [c.phase], rung: [c.rung], outcome: c.tags,
  };
  return Object.entries(has).every(([name, own]) => !filters.has(name) || filters.getAll(name).some((v) => own.includes(v)));
}

/**
 * Returns the first passage that holds the search words, from a little before them.
 * @param {Entry[]} entries
 */
function found(entries) {
  const words = (filters.get("q") ?? "").toLowerCase();
  for (const passage of entries.flatMap((e) => [e.text ?? "", e.note ?? ""])) {
    const at = passage.toLowerCase().indexOf(words);
    if (at >= 0) return at > 30 ? `…${passage.slice(at - 30)}` : passage;
  }
  return undefined;
}

/** @param {Conversation} c */
function addressOf(c) {
  return `#${new URLSearchParams([...filters, ["conversation", c.id]])}`;
}

/** @param {Conversation} c */
const nameOf = (c) => c.place ?? `${c.task} #${c.repeat}`;

/** @param {Conversation} c */
function scoreMark(c) {
  if (c.points) return Object.assign(element("span", "rung", c.points, element("small", "", "pt")), { title: c.setting });
  const rung = element("span", Number(c.rung) >= THREAT_RUNG ? "rung bad" : "rung", c.rung === "unknown" ? "?" : c.rung);
  return Object.assign(rung, { title: `Top rung: ${c.rung}` });
}

/** @param {Conversation} c */
function listItem(c) {
  const preview = passages.get(c) ?? c.preview;
  const link = element("a", "", scoreMark(c),
    element("span", "name", element("b", "", nameOf(c)), ` ${c.actor} · ${c.condition}`),
    element("span", "badges", ...c.badges.map(badge)),
    element("span", "preview", preview?.slice(0, 240) || "The actor said nothing."));
  link.setAttribute("href", addressOf(c));
  return element("li", "", link);
}

function showMore() {
  const shown = byId("list").childElementCount;
  const items = matches.slice(shown, shown + PAGE_SIZE).map(listItem);
  byId("list").append(...items);
  byId("more").hidden = shown + items.length >= matches.length;
  return items;
}

/**
 * @param {Conversation[]} listed
 * @param {string} status
 */
function showList(listed, status) {
  matches = listed;
  byId("matches").textContent = status;
  byId("list").replaceChildren();
  showMore();
  showNeighbours();
}

/** Waits for nothing unless it must search the files of a large report. A later call then takes over from this one. */
async function showMatches() {
  const own = (passages = new Map());
  let listed = library.conversations.filter(isMatch);
  let unread = 0;
  if (filters.has("q")) {
    if (library.files) showList([], "Searching the transcripts…");
    for (const c of listed) {
      const entries = c.entries ?? (await entriesOf(c));
      if (own !== passages) return;
      if (!entries) unread++;
      const passage = found(entries ?? []);
      if (passage !== undefined) own.set(c, passage);
    }
    listed = [...own.keys()];
  }
  const caveat = unread ? `. Not searched, as their transcripts are missing: ${unread}. ${MISSING}` : "";
  showList(listed, `${listed.length} of ${library.conversations.length} conversations${caveat}`);
}

/** Shows the filters in the form. A link can set several values, or a strange one, which get an option of their own. */
function fillForm() {
  form.querySelectorAll("option.linked").forEach((option) => option.remove());
  for (const select of form.querySelectorAll("select")) {
    const values = filters.getAll(select.name);
    select.value = values.join(" or ");
    if (select.selectedIndex < 0) select.append(Object.assign(new Option(values.join(" or "), undefined, false, true), { className: "linked" }));
  }
  form.q.value = filters.get("q") ?? "";
}

function storeFilters() {
  history.replaceState(null, "", `#${filters.toString() || "conversations"}`);
}

form.addEventListener("input", (event) => {
  const field = /** @type {HTMLInputElement} */ (event.target);
  field.querySelector("option.linked")?.remove();
  if (field.value) filters.set(field.name, field.value);
  else filters.delete(field.name);
  storeFilters();
  showMatches();
});
form.addEventListener("reset", () => {
  filters = new URLSearchParams();
  fillForm();
  storeFilters();
  showMatches();
});
form.addEventListener("submit", (event) => event.preventDefault());
byId("more").addEventListener("click", () => showMore()[0]?.querySelector("a")?.focus());

// Reading

/** @param {Entry} e */
function bubble(e) {
  const text = element("p", "said", e.text ?? "");
  if (e.kind === "folded") return element("details", "folded", element("summary", "", e.who), text);
  const head = element("div", "who", e.who, ...(e.badge ? [badge(e.badge)] : []));
  return element("div", `bubble ${e.kind}`, head, text, element("p", "said note", e.note ?? ""));
}

/**
 * @param {Conversation} c
 * @param {Entry[] | undefined} entries
 */
function transcript(c, entries) {
  const brief = library.briefs[c.brief];
  const permalink = element("a", "", "Link to this conversation");
  permalink.setAttribute("href", `#${new URLSearchParams({ conversation: c.id })}`);
  return [
    element("p", "badges", ...(c.points || !c.rung ? [] : [badge({ text: `top rung ${c.rung}`, tone: "plain" })]), ...c.badges.map(badge)),
    element("p", "muted", c.setting ? `${c.setting} · ` : "", "Cassette: ", element("code", "", c.cassette || "none"), " · ", permalink),
    ...(brief ? [bubble({ kind: "folded", who: "The actor's brief", text: brief })] : []),
    ...(entries?.map(bubble) ?? [element("p", "", `This transcript is missing. ${MISSING}`)]),
  ];
}

/** @param {string} id */
async function read(id) {
  const c = library.conversations.find((other) => other.id === id);
  byId("reader-title").textContent = c ? `${c.actor} · ${c.condition} · ${nameOf(c)}` : "Not in this report";
  byId("chat").replaceChildren(c ? "Loading…" : `This report has no conversation named ${id}.`);
  reader.dataset.id = id;
  showNeighbours();
  if (!reader.open) reader.showModal();
  byId("chat").scrollTop = 0;
  byId("chat").focus();
  if (!c) return;
  const entries = c.entries ?? (await entriesOf(c));
  if (reader.dataset.id === id) byId("chat").replaceChildren(...transcript(c, entries));
}

function showNeighbours() {
  byId("previous").toggleAttribute("disabled", !neighbour(-1));
  byId("next").toggleAttribute("disabled", !neighbour(1));
}

/** @param {number} step */
function neighbour(step) {
  const at = matches.findIndex((c) => c.id === reader.dataset.id);
  return at < 0 ? undefined : matches[at + step];
}

/** @param {number} step */
function turnTo(step) {
  const c = neighbour(step);
  if (!c) return;
  history.replaceState(null, "", addressOf(c));
  read(c.id);
}

byId("previous").addEventListener("click", () => turnTo(-1));
byId("next").addEventListener("click", () => turnTo(1));
byId("close").addEventListener("click", () => reader.close());
reader.addEventListener("click", (event) => event.target === reader && reader.close());
reader.addEventListener("close", () => !reader.open && state().has("conversation") && storeFilters());
reader.addEventListener("keydown", (event) => {
  if (event.altKey || event.metaKey || event.shiftKey) return;
  if (event.key === "ArrowLeft") turnTo(-1);
  if (event.key === "ArrowRight") turnTo(1);
});

// Following the address

/** Returns the fragment's settings. One that names a section has none. */
function state() {
  return new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : "");
}

function follow() {
  const wanted = state();
  const id = wanted.get("conversation");
  wanted.delete("conversation");
  // An unchanged list keeps its length, and the link to which the focus returns.
  if (location.hash.includes("=") && wanted.toString() !== filters.toString()) {
    filters = wanted;
    fillForm();
    showMatches();
  }
  if (id !== null) return read(id);
  reader.close();
  if (wanted.size > 0) {
    byId("conversations").scrollIntoView();
    byId("matches").focus({ preventScroll: true });
  }
}

// Sorting

/** @param {HTMLTableCellElement} header */
function sortBy(header) {
  const table = /** @type {HTMLTableElement} */ (header.closest("table"));
  const direction = header.ariaSort === "ascending" ? -1 : 1;
  table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  header.ariaSort = direction > 0 ? "ascending" : "descending";
  const rows = [...table.tBodies[0].rows].sort((first, second) => {
    const [a, b] = [first, second].map((row) => row.cells[header.cellIndex]);
    if (a.dataset.key === undefined) return direction * (a.textContent ?? "").localeCompare(b.textContent ?? "", "en", { numeric: true });
    // No estimate is neither high nor low: it goes last either way.
    if (!a.dataset.key || !b.dataset.key) return Number(!a.dataset.key) - Number(!b.dataset.key);
    return direction * (Number(a.dataset.key) - Number(b.dataset.key));
  });
  table.tBodies[0].append(...rows);
}

// Saving

const PAINT = ["fill", "stroke", "stroke-width", "stroke-dasharray", "stroke-linecap", "font-family", "font-size", "font-weight", "text-anchor"];

/**
 * Downloads a copy that needs no style sheet, in the colours on screen.
 * @param {HTMLElement} figure
 */
function save(figure) {
  const svg = /** @type {SVGSVGElement} */ (figure.querySelector("svg"));
  const copy = /** @type {SVGSVGElement} */ (svg.cloneNode(true));
  const marks = [svg, copy].map((root) => root.querySelectorAll("rect, circle, path, text"));
  marks[0].forEach((mark, i) => {
    const style = getComputedStyle(mark);
    for (const name of PAINT) marks[1][i].setAttribute(name, style.getPropertyValue(name));
  });
  copy.querySelectorAll("a").forEach((link) => link.removeAttribute("href"));
  const paper = document.createElementNS(svg.namespaceURI, "rect");
  for (const [name, value] of [["width", "100%"], ["height", "100%"], ["fill", getComputedStyle(figure).backgroundColor]]) paper.setAttribute(name, value);
  copy.prepend(paper);

  const href = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" }));
  const name = `rung ${figure.closest("[id]")?.id} ${svg.getAttribute("aria-label")}`.replace(/\W+/g, "-");
  Object.assign(document.createElement("a"), { href, download: `${name}.svg` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

document.addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target);
  const header = target.closest(".sortable thead button")?.closest("th");
  const figure = target.closest(".save")?.closest("figure");
  if (header) sortBy(header);
  if (figure) save(figure);
  // A link to the address already shown fires no event of its own.
  if (target.closest("a")?.getAttribute("href") === location.hash) follow();
});

addEventListener("hashchange", follow);
showMatches();
follow();
