// The table is in the page already. This sorts and filters its rows, and draws the plots.
"use strict";

const PAGE = 25;
const WIDE_PIXELS = 620;

const byId = (id) => document.getElementById(id);
const [search, item, more, table] = ["search", "item", "more", "itemsets"].map(byId);
const headings = [...table.tHead.rows[0].cells];
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const wordsOf = new Map([...item.options].map((it) => [it.value, folded(`${it.text} ${it.dataset.label}`)]));
const rows = [...table.tBodies[0].rows].map((element) => {
  const items = [...element.querySelectorAll("[data-item]")].map((button) => button.dataset.item);
  const keys = [...element.cells].map((cell) => Number(cell.dataset.key));
  return { element, items, keys, words: items.map((code) => wordsOf.get(code)).join(" ") };
});

function show(limit = PAGE) {
  const words = folded(search.value).split(/\s+/);
  const matches = rows.filter(
    (row) => (!item.value || row.items.includes(item.value)) && words.every((word) => row.words.includes(word)),
  );
  const shown = matches.slice(0, limit);
  table.tBodies[0].replaceChildren(...shown.map((row) => row.element));
  more.hidden = shown.length === matches.length;
  byId("status").textContent = matches.length
    ? `Showing ${shown.length} of ${matches.length.toLocaleString("en")}`
    : "No itemset in this report matches";
}

function sortBy(column) {
  const before = headings[column].ariaSort;
  const ascending = before ? before === "descending" : column === 0;
  headings.forEach((heading) => heading.removeAttribute("aria-sort"));
  headings[column].ariaSort = ascending ? "ascending" : "descending";
  rows.sort((a, b) => (a.keys[column] - b.keys[column]) * (ascending ? 1 : -1) || a.keys[0] - b.keys[0]);
  show();
}

function onRowClick({ target }) {
  if (target.matches(".rest")) {
    target.remove();
  } else if (target.dataset.item) {
    item.value = item.value === target.dataset.item ? "" : target.dataset.item;
    show();
  }
}

const figures = JSON.parse(byId("figures").textContent);

function draw(plot) {
  const { data, layout } = figures[plot.clientWidth < WIDE_PIXELS ? "narrow" : "wide"][plot.id];
  Plotly.react(plot, data, { ...layout, width: plot.clientWidth }, { displayModeBar: false });
}

headings.forEach((heading, column) => heading.addEventListener("click", () => sortBy(column)));
search.addEventListener("input", () => show());
item.addEventListener("change", () => show());
more.addEventListener("click", () => show(table.tBodies[0].rows.length + 4 * PAGE));
table.tBodies[0].addEventListener("click", onRowClick);
show();

const drawAll = () => document.querySelectorAll(".plot").forEach(draw);
addEventListener("resize", drawAll);
drawAll();
