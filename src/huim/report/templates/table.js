// The table is in the page already. This searches, sorts and exports its rows.
"use strict";

const byId = (id) => document.getElementById(id);
const [search, group, clear, more, table] = ["search", "group", "clear", "more", "rows"].map(byId);
const data = JSON.parse(byId("data").textContent);
const headings = [...table.tHead.rows[0].cells];

// Searching

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const items = new Map(
  Object.entries(data.names).map(([code, [caption, , label]]) => [
    code,
    { caption, name: folded(caption).trim(), text: folded(`${caption} ${label}`) },
  ]),
);
const rows = [...table.tBodies[0].rows].map((element, rank) => ({
  element,
  rank,
  items: [...element.querySelectorAll("[data-item]")].map((name) => items.get(name.dataset.item)),
  group: element.querySelector(".group")?.textContent,
}));

// Commas and plus signs part the terms. A term in quotes is one item's whole name.
const termsIn = (text) =>
  (text.match(/\s*(?:“.+?”|".+?")\s*(?=[,;+]|$)|[^,;+]+/g) ?? []).map((term) => term.trim()).filter(Boolean);
const unquoted = (term) => term.replace(/^[“"](.+)[”"]$/, "$1");

function testFor(term) {
  const name = folded(unquoted(term)).trim();
  const words = name.split(/\s+/);
  const isNamed = (item) => item.name === name;
  const hasWords = (item) => words.every((word) => item.text.includes(word));
  // "red wine" means one item if any has both words. "wine brie" must mean two.
  const isIt = (term === unquoted(term) ? [hasWords] : [isNamed, hasWords]).find((test) => [...items.values()].some(test));
  if (isIt) return (row) => row.items.some(isIt);
  return (row) => words.every((word) => word === "and" || row.items.some((item) => item.text.includes(word)));
}

const chosenGroup = () => (group?.value ? group.selectedOptions[0].textContent : null);

function matching() {
  const tests = termsIn(search.value).map(testFor);
  const chosen = chosenGroup();
  return rows.filter((row) => (chosen === null || row.group === chosen) && tests.every((test) => test(row)));
}

// Showing

const counted = (number) => `${number.toLocaleString("en")} ${number === 1 ? data.noun : data.nouns}`;
let order = { column: 0, ascending: true };
let limit = data.page;

function summary(found) {
  const terms = termsIn(search.value).map((term) => `“${unquoted(term)}”`);
  const asked = (terms.length ? ` with ${terms.join(" and ")}` : "") + (chosenGroup() ? ` in ${chosenGroup()}` : "");
  if (!asked) return counted(found);
  return found ? `${found.toLocaleString("en")} of ${counted(rows.length)}${asked}` : `This report has no ${data.noun}${asked}`;
}

// Rows are hidden and never removed, so that focus stays where it is and printing needs no script.
function show() {
  const matches = matching();
  limit = Math.max(limit, matches.findIndex((row) => row.element.contains(document.activeElement)) + 1);
  const places = new Map(matches.map((row, place) => [row, place]));
  for (const row of rows) {
    row.element.hidden = !places.has(row);
    row.element.classList.toggle("later", places.get(row) >= limit);
  }
  more.hidden = matches.length <= limit;
  more.textContent = `Show more (${(matches.length - limit).toLocaleString("en")} left)`;
  clear.hidden = !search.value && !chosenGroup();
  byId("download").disabled = byId("copy").disabled = !matches.length;
  byId("status").textContent = summary(matches.length);
  history.replaceState({ search: search.value, group: group?.value, order, limit }, "");
}

function showFromTop() {
  limit = data.page;
  show();
}

function sort() {
  const { column, ascending } = order;
  const place = (row) => Number(row.element.cells[column].dataset.place);
  headings.forEach((heading) => heading.removeAttribute("aria-sort"));
  headings[column].setAttribute("aria-sort", ascending ? "ascending" : "descending");
  // Empty cells have place 0, and come last either way.
  rows.sort((a, b) => !place(a) - !place(b) || (place(a) - place(b)) * (ascending ? 1 : -1) || a.rank - b.rank);
  table.tBodies[0].append(...rows.map((row) => row.element));
}

function onHeadingClick(column) {
  order = { column, ascending: column === order.column ? !order.ascending : column === 0 };
  sort();
  showFromTop();
}

function onRowClick({ target, type }) {
  if (target.matches(".rest")) {
    const opens = target.getAttribute("aria-expanded") === "false";
    target.dataset.closed ??= target.textContent;
    target.setAttribute("aria-expanded", opens);
    target.previousElementSibling.classList.toggle("open", opens);
    target.textContent = opens ? "show fewer" : target.dataset.closed;
  } else if (target.dataset.item && (type === "keydown" || getSelection().isCollapsed)) {
    const term = `“${items.get(target.dataset.item).caption}”`;
    const terms = termsIn(search.value);
    search.value = (terms.includes(term) ? terms.filter((one) => one !== term) : [...terms, term]).join(", ");
    showFromTop();
    target.scrollIntoView({ block: "nearest" });
  }
}

function onRowKey(event) {
  if (event.target.dataset.item && ["Enter", " "].includes(event.key)) {
    event.preventDefault();
    onRowClick(event);
  }
}

function onMore() {
  const firstNew = matching()[limit];
  limit += 4 * data.page;
  show();
  firstNew.element.querySelector("[data-item]").focus();
}

function onClear() {
  search.value = "";
  if (group) group.value = "";
  search.focus();
  showFromTop();
}

// Exporting. The cells come ready, with nothing in them that a spreadsheet would run.

function exported(separator) {
  const quoted = (cell) => (/[",;\t\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  const lines = [data.header, ...matching().flatMap((row) => data.lines[row.rank])];
  return lines.map((cells) => `${cells.map(quoted).join(separator)}\r\n`).join("");
}

function download() {
  const link = document.createElement("a");
  // Without the byte order mark, Excel garbles accents and currency signs.
  link.href = URL.createObjectURL(new Blob(["\ufeff", exported(",")], { type: "text/csv" }));
  link.download = `${byId("table").dataset.file}.csv`;
  link.click();
}

async function copy() {
  const outcome = await navigator.clipboard?.writeText(exported("\t")).then(() => "Copied. Paste it into a spreadsheet or a message.", () => null);
  byId("status").textContent = `${summary(matching().length)}. ${outcome ?? "This browser would not copy. Use Download CSV."}`;
}

headings.forEach((heading, column) => heading.querySelector("button")?.addEventListener("click", () => onHeadingClick(column)));
// A name acts as a button. A real one could not wrap as text does.
table.querySelectorAll("[data-item]").forEach((name) => Object.assign(name, { role: "button", tabIndex: 0 }));
table.tBodies[0].addEventListener("click", onRowClick);
table.tBodies[0].addEventListener("keydown", onRowKey);
search.addEventListener("input", showFromTop);
group?.addEventListener("change", showFromTop);
clear.addEventListener("click", onClear);
more.addEventListener("click", onMore);
byId("download").addEventListener("click", download);
byId("copy").addEventListener("click", copy);
byId("print").addEventListener("click", () => print());

// After Back or a reload, the page is as it was left.
if (history.state) {
  ({ search: search.value, order, limit } = history.state);
  if (group) group.value = history.state.group ?? "";
  if (order.column >= headings.length) order.column = 0;
  sort();
}
show();
